/* Shaders by name: the built-in ones and the scene's own, before a material gives them values. */
#pragma once

#include "api/scene/reading/reading.h"
#include "api/shader/shader.h"

extern const struct key_table shader_table, subshader_table, pass_table;

bool shaders_read(struct scene_reading *reading);
/* The shader that a string names; the scene's own come first. NULL on failure. */
const struct shader *shader_find(struct scene_reading *reading, const struct node *node);
/* The built-in shader of this name, which must exist. NULL after load_failed. */
const struct shader *shader_builtin(struct scene_reading *reading, const char *name);
