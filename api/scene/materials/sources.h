/* Shaders in ShaderLab source, as a scene names them. */
#pragma once

#include "api/scene/reading/reading.h"

void sources_start(struct scene_reading *reading);

/* These read a shader without linking it; NULL on failure. */

/* The file that a string names. */
struct source_shader *sources_open_file(struct scene_reading *reading, const struct node *node);
/* An entry of `shaders` that has `source` or `code`. */
struct source_shader *sources_open_entry(struct scene_reading *reading, const struct node *node);
