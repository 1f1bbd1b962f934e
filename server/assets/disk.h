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
/* Removes a folder's files but the one named `spared`; if that is NULL or absent, the folder goes too. */
void disk_clear_folder(const char *folder, const char *spared);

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
