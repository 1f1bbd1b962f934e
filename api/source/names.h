/* Finds a shader by its declared name, as UsePass and Fallback do. Only this folder includes this. */
#pragma once

#include "api/problem/suggest.h"
#include "api/source/source.h"

/* Looks among the scene's shaders, the request's files, those beside the asker and the stock ones, passing
 * over `except`, which may be NULL. What is found may not be linked yet, and is NULL if there is none. */
bool source_find(struct source_shader *asker, const char *name, const struct source_shader *except,
                 const struct shader **found);
/* The name that one which was not found was probably meant to be, or NULL. */
const char *source_nearest(struct source_shader *asker, const char *wrong);
