/* A zip archive in memory. */
#pragma once

#include "api/importer/common/channel.h"

struct package;

struct package *package_open(struct content file);

/* One spelling for all the paths that name a member. */
void package_plain_path(char plain[IMPORT_NAME_BYTES], const char *path);

/* Passes a member to `take` piece by piece. The path may have a leading slash, percent escapes and any letter
 * case. False if there is no such member. `take` must not use the package. */
bool package_read(struct package *package, const char *path,
                  void (*take)(void *context, const char *bytes, size_t size), void *context);
