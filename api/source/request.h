/* The shader that a request with no scene is about. */
#pragma once

#include "api/source/source.h"

/* Whether a file with this name, which may be NULL, and content is a shader. */
bool source_is_shader(const char *name, struct bytes content);
/* Finds the shader of this name, or with none the first among the uploads. FILE_MISSING records nothing. */
enum file_result source_find_sent(struct load *load, const char *name, struct file *file);
