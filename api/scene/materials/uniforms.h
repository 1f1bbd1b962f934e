/* The values and keywords of shaders in source, as a scene writes them. */
#pragma once

#include "api/scene/reading/reading.h"
#include "api/shader/material.h"

/* Reads `settings.globals`, as far as that needs no shader. */
bool globals_read(struct scene_reading *reading, const struct node *node);
/* Reads the rest, which are textures and colours, where this shader declares them. */
bool globals_read_for(struct scene_reading *reading, const struct shader *shader);
/* Once all is drawn: names those that had no effect. */
void globals_warn(struct scene_reading *reading);

/* Whether the shader, which may be NULL, or a fallback of it is in source. */
bool shader_has_source(const struct shader *shader);

/* Sets the spec's `uniforms`, once its shader, tags and state are set. It refuses a name that neither its
 * shader nor the camera's replacement knows; `programs` are the built-in ones of both. */
bool uniforms_read(struct scene_reading *reading, const struct node *properties, const struct node *keywords,
                   const struct program_set *programs, struct material_spec *spec);
