/* The files that came with a request, by name: its parts, and what its ZIP archives hold. */
#pragma once

#include "api/files/load_state.h"

/* As index_find. A loose search is for curl and browsers, which send no folders. */
enum file_result parts_find(struct load *load, const char *path, bool loosely, struct file_source **source);
