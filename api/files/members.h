/* The files in a ZIP archive, by name. */
#pragma once

#include "api/files/load_state.h"

/* As index_find, in one archive. FILE_MISSING too if the file is none. */
enum file_result members_find(struct load *load, struct file_source *archive, const char *path, bool loosely,
                              struct file_source **source);
