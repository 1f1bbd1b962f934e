/* File names as text. Nothing here touches the file system. */
#pragma once

#include <stdbool.h>

enum { PATH_BYTES = 1024 };

/* What follows the last slash or backslash. */
const char *path_base(const char *name);
/* Whether it starts with a slash, a backslash or a drive letter. */
bool path_is_absolute(const char *name);
bool path_is_url(const char *name);
/* In any letter case. */
bool path_ends_with(const char *name, const char *suffix);

/* `name` in the folder of the file `beside` (which may be ""), with single slashes and no "." or "..". A
 * leading slash is dropped. False if it is too long or climbs above the top. */
bool path_resolve(char path[PATH_BYTES], const char *beside, const char *name);
/* One spelling for all that differ only in letter case or Unicode form, for the caller to free; or NULL. */
char *path_caseless(const char *name);
