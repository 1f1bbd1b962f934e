/* The result of a command, in a file or, for "-", on standard output. */
#pragma once

#include "api/api.h"

/* Catches what would waste a render or destroy something: a missing folder, the input itself, a terminal. */
bool output_check(const char *path, const char *input_path, bool is_picture, struct problem *problem);
/* A regular file is replaced whole or not at all. */
bool output_write(const char *path, struct bytes content, struct problem *problem);
/* The format that a path's extension names, or NULL. */
const char *output_format(const char *path);
