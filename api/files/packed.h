/* Files that stand for others. load_read undoes gzip by itself; a ZIP archive is a list of files, each
 * unpacked when it is read. */
#pragma once

#include "api/files/load.h"

/* Valid until the load ends. */
struct file_list {
    const struct file *files;
    size_t count;
};

/* Whether the bytes begin as gzip or a ZIP archive does. */
bool bytes_are_packed(struct bytes bytes);

/* The start of what gzip holds, written into `room`; any other bytes as they are. */
struct bytes bytes_peek(struct bytes bytes, uint8_t *room, size_t room_bytes);

/* A ZIP archive's files, without hidden ones. FILE_MISSING for any other file, and for a package such as 3MF,
 * which is one file. */
enum file_result load_members(struct load *load, const struct file *file, struct file_list *members);
/* The same, but reads only an upload that begins as an archive does. */
enum file_result load_upload_members(struct load *load, const struct file *file, struct file_list *members);

/* A file in an archive, by its path or failing that its last name. */
enum file_result load_find_member(struct load *load, const struct file *archive, const char *name,
                                  struct file *file);

/* The request's body as a file, which has no name. */
bool load_body(struct load *load, struct file *body);
/* True too for one that is broken, which then fails whatever looks into it. */
bool load_body_is_archive(struct load *load);
/* The request's parts as they were sent, or with each ZIP archive's files in its place. */
bool load_parts(struct load *load, struct file_list *parts);
bool load_uploads(struct load *load, struct file_list *files);

/* The file of a ZIP body that the request is about: the topmost named `usual`, which may be NULL, or else the
 * only one whose name ends in `suffix`. The scene's names are then relative to it. FILE_MISSING if the body
 * is no archive. */
enum file_result load_main_member(struct load *load, const char *usual, const char *suffix,
                                  struct file *file);
/* The same for a scene, but any other body stands for itself. */
bool load_scene_file(struct load *load, struct file *scene);

/* The file under its name without ".gz", so that the suffix tells its format. */
bool load_without_gz(struct load *load, const struct file *file, struct file *plain);

/* Whether the two lie in one archive, or in archives within one. */
bool files_share_archive(const struct file *one, const struct file *other);

/* Records FAULT_BAD_FILE as `before`, as many of the names as fit, and `after`. Returns false. */
bool refuse_listing(struct load *load, const char *before, struct file_list list, const char *after);
