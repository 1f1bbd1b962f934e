/* The scene's materials: written in it, or described by a model. */
#pragma once

#include "api/model/model.h"
#include "api/scene/materials/shaders.h"

#define DEFAULT_SHADER "BlinnPhong"

extern const struct key_table material_table;

/* Reads those that are not read yet, but not one that needs a post buffer that is still to be written. */
bool materials_read(struct scene_reading *reading);

/* These give NULL on failure. */

/* By name, or written in place. A node that was left out gives the default material. */
const struct material *material_find(struct scene_reading *reading, const struct node *node);
/* From a model's description, whose values are borrowed. */
const struct material *material_from_preset(struct scene_reading *reading,
                                            const struct model_material *preset);
/* The same, with the changes that a material without a `shader` gives. */
const struct material *material_adjust_preset(struct scene_reading *reading,
                                              const struct model_material *preset, const struct node *node);
/* The same material for a model's part that shows both of its sides. */
const struct material *material_two_sided(struct scene_reading *reading, const struct material *material);
/* What each material so far draws as under a replacement shader, by its index. `tag` may be NULL. */
const struct material *const *materials_replace(struct scene_reading *reading, const struct shader *shader,
                                                const char *tag);

const char *material_shader_name(const struct material *material);
bool material_has_source(const struct material *material);
