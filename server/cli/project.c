#include "server/cli/project.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the folder's real path, if the file lies below it; else 0. */
static size_t depth_in(const char *path, const char *folder)
{
    char real[PATH_MAX];
    size_t length = folder && realpath(folder, real) ? strlen(real) : 0;
    return length && strncmp(path, real, length) == 0 && path[length] == '/' ? length : 0;
}

bool project_find(struct project *project, const char *file, const char *library)
{
    const char *path = project->path;
    if (!realpath(file, project->path))
        return false;
    const char *assets = strstr(path, "/Assets/");
    size_t length = depth_in(path, library);
    if (!length && assets)
        length = (size_t)(assets - path);
    if (!length)
        length = depth_in(path, ".");
    if (!length)
        length = (size_t)(strrchr(path, '/') - path);
    snprintf(project->library, sizeof project->library, "%.*s/", (int)length, path);
    project->name = path + length + 1;
    return true;
}
