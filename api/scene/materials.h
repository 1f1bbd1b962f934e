/* Materials: a shader's passes, given values, tags and a queue. */
#pragma once

#include "api/model/model.h"
#include "api/scene/shaders.h"

#define DEFAULT_SHADER "BlinnPhong"

/* A material, with what it was made from, so that it can be made again with a replacement shader. */
struct paint {
    struct material material; /* first, so that the renderer's pointer leads back here */
    const struct shader *shader;
    json_t *tags;
    const struct node *properties; /* or NULL */
    struct model_material preset;  /* the values come from here if it has a program */
    enum mode mode;
    enum cull cull;
    struct paint *next;
};

extern const struct shape material_shape;
extern const char *const mode_names[];

bool materials_read(struct scene_reading *reading);

/* These give NULL on failure. */

/* By name, or written in place. A node that was left out gives the default material. */
const struct material *material_find(struct scene_reading *reading, const struct node *node);
/* From a model's description, whose values are borrowed. */
const struct material *material_from_preset(struct scene_reading *reading,
                                            const struct model_material *preset);
/* What each material so far draws as under a replacement shader, by its index. `tag` may be NULL. */
const struct material *const *materials_replace(struct scene_reading *reading, const struct shader *shader,
                                                const char *tag);

const char *material_shader_name(const struct material *material);
