/* The library folder. Only regular files inside it are ever opened; a symbolic link counts if it ends at one.
 * Paths here come from path_resolve. */
#pragma once

#include "api/files/load_state.h"
#include "api/files/path.h"

#include <dirent.h>

/* Opens and reads nothing. FILE_MISSING if the request has no library. */
enum file_result library_find(struct load *load, const char *path, struct file_source **source);
/* The same, but once in a load. */
enum file_result library_recall(struct load *load, const char *path, struct file_source **source);
/* `folder` is empty or ends in a slash. NULL if it cannot be listed. */
DIR *library_open_folder(struct load *load, const char *folder);
/* Respells the path in the letter case and Unicode form of what is on disk. False if nothing matches. */
bool library_respell(struct load *load, char path[PATH_BYTES]);
/* Opens a source's location for reading; -1, with errno, on failure. */
int library_open(struct load *load, const char *location);
