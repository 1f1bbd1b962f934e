/* Files in the data folder. What these functions write is on the disk when they return, and a file appears
 * whole or not at all. They block. Those that return bool leave the reason for a failure in errno. */
#pragma once

#include "api/api.h"

#include <limits.h>

struct path {
    char text[PATH_MAX];
};

/* Empty, and so unusable, if the result is too long. */
struct path path_join(const char *folder, const char *name);

/* Creates the folder and its parents, where they are missing. */
bool disk_make_folder(const char *folder);
/* Makes the creation and removal of the folder's entries durable. */
bool disk_sync_folder(const char *folder);
/* Removes a folder's files but those that `spare`, which may be NULL, picks. An empty folder goes too. */
bool disk_clear_folder(const char *folder, bool (*spare)(const char *name));

/* Whether the system says that a file of `size` bytes can be made in the folder, or where that is missing, in
 * its nearest parent. Writes nothing. */
bool disk_has_room(const char *folder, uint64_t size);
/* The same by making the file `temporary` there for a moment, which also meets users' quotas. */
bool disk_try_room(const char *folder, const char *temporary, uint64_t size);

/* Files count in whole blocks, so that many tiny ones cannot slip past a quota. */
enum { DISK_BLOCK_BYTES = 4096 };
uint64_t disk_in_blocks(uint64_t size);

/* Writes the pieces to `temporary`, which no other writer may be using, and renames it to `folder`/`name`. */
bool disk_write(const char *temporary, const char *folder, const char *name, const struct bytes *pieces,
                size_t piece_count);

/* Fills `buffer` from `offset` on. A file that ends too soon gives EBADMSG. */
bool disk_read(int file, uint64_t offset, void *buffer, size_t size);

/* Records errno as a full disk or an unusable folder; `action` is such as "store the asset". Returns false.
 */
bool disk_problem(struct problem *problem, const char *action);

/* Whether `text` is exactly `digits` lower-case hex digits, which makes it safe as a file name. */
bool is_hex_name(const char *text, size_t digits);
