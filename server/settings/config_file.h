/* The config file's syntax. */
#pragma once

#include "api/problem/problem.h"

typedef bool config_visitor(void *context, const char *name, const char *value, struct problem *problem);

/* Calls `visit` for each NAME = VALUE until it fails. A problem names the file and the line. Not thread-safe.
 */
bool config_file_read(const char *path, config_visitor *visit, void *context, struct problem *problem);
