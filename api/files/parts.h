/* The files of a multipart request, by name. */
#pragma once

#include "api/files/load_state.h"

/* Finds the part at `path`, a result of path_resolve. If `loosely`, one with the same last name in any letter
 * case will do, the likeliest first: curl and browsers send no folders. Two equally good parts are an error.
 */
enum file_result parts_find(struct load *load, const char *path, bool loosely, struct file_source **source);
