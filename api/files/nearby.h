/* Files that shader source leads to: its includes, and the shaders beside it. */
#pragma once

#include "api/files/load.h"

/* Looks beside `from`, which may be NULL, then from the top of the request and the library, and then from
 * each folder above `from`, since "Assets/..." starts at a project's top. If `forgiving`, it goes on to look
 * as for a model's side file. */
enum file_result load_find_include(struct load *load, const char *name, const struct file *from,
                                   bool forgiving, struct file *file);

/* Paths in the library, in order. They live as long as the load. */
struct listing {
    char **paths;
    size_t count;
    uint8_t identity[32]; /* changes with any of the files */
};

/* The files in the folder of a library file whose names end so, in any letter case. Other files have none. */
bool load_list_beside(struct load *load, const struct file *file, const char *suffix,
                      struct listing *listing);
