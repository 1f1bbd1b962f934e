/* Shaders by name: the built-in ones and the scene's own, before a material gives them values. */
#pragma once

#include "api/scene/reading.h"

enum { MODE_UNSET = -1 };

struct scene_pass {
    struct pass pass;              /* without values */
    const struct node *properties; /* its overrides, or NULL */
    bool cutout_given;
};

struct subshader {
    json_t *tags;
    int queue; /* or QUEUE_UNSET */
    struct scene_pass *passes;
    int pass_count;
};

struct shader {
    const char *name;
    const struct program *program; /* a built-in shader has this, and perhaps a mode of its own */
    int mode;
    json_t *tags; /* for all of its subshaders */
    struct subshader *subshaders;
    int subshader_count;
    const struct shader *fallback;
};

extern const struct shape shader_shape, subshader_shape, pass_shape;

bool shaders_read(struct scene_reading *reading);
/* The shader that a string names; the scene's own come first. NULL on failure. */
const struct shader *shader_find(struct scene_reading *reading, const struct node *node);
/* The built-in shader of this name, which must exist. NULL after load_failed. */
const struct shader *shader_builtin(struct scene_reading *reading, const char *name);
/* A subshader's tag, or its shader's, or NULL. */
const char *shader_tag(const struct shader *shader, const struct subshader *subshader, const char *name);
