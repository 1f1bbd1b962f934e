/* The format of a job's stored request and of its result: a body, then named entries, then a trailer. The
 * body comes first so that a result can be sent straight from its file.
 *
 *     entry:   kind (1 byte), content size (8), name, NUL, content, NUL
 *     trailer: body size (8), "rasterd", format version (1)
 *
 * Sizes are little-endian. Functions that return bool leave the reason for a failure in errno. */
#pragma once

#include "server/jobs/store/record.h"

enum entry_kind {
    ENTRY_PART = 'p',
    ENTRY_OPTION = 'o',
    ENTRY_ACTION = 'a', /* by its name; a request without one is a render */
    ENTRY_CONTENT_TYPE = 't',
    ENTRY_TAG = 'e',
    ENTRY_HEADER = 'h',
    ENTRY_PHASE_MS = 's',
    ENTRY_RECORD = 'r', /* the last, if it is there; see record_file.h */
};

struct archive_entry {
    enum entry_kind kind;
    const char *name;
    struct bytes content; /* when read, a NUL follows it */
};

/* A NULL text is empty. */
struct archive_entry archive_text_entry(enum entry_kind kind, const char *name, const char *text);

/* Replaces `folder`/`name` atomically and durably. */
bool archive_write(const char *folder, const char *name, struct bytes body,
                   const struct archive_entry *entries, size_t entry_count);

/* The size of the file that archive_write would make. */
size_t archive_size(struct bytes body, const struct archive_entry *entries, size_t entry_count);

struct archive {
    int file; /* the body is its first `body_size` bytes */
    size_t size, body_size;
    struct bytes body;
    struct archive_entry *entries;
    size_t entry_count;
    uint8_t *memory;
};

/* Reads the sizes only. Close the archive even after a failure. */
bool archive_open(struct archive *archive, const char *path);
/* Reads the entries, and the body if asked, into memory. */
bool archive_load(struct archive *archive, bool with_body);
/* Reads only the last entry, if it has this kind, name and size. If not, errno is ENODATA. */
bool archive_read_last(const struct archive *archive, enum entry_kind kind, const char *name, void *content,
                       size_t size);
/* Writes over the content of such an entry, which takes no new room on most file systems. */
bool archive_overwrite_last(const char *path, const struct archive_entry *entry);
void archive_close(struct archive *archive);
