/* Where a shader on the command line finds its includes and the shaders beside it. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct project {
    char library[PATH_MAX], path[PATH_MAX];
    const char *name; /* the shader's path from the library */
};

/* The library is the one that is given, which may be NULL, if the file is in it; else the Unity project that
 * holds the file; else the current folder, if that does; else the file's own. False, with errno, if there is
 * no such file. */
bool project_find(struct project *project, const char *file, const char *library);
