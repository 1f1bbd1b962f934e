/* From a shader and a material's values, tags and state to the renderer's passes. */
#pragma once

#include "api/shader/shader.h"
#include "api/shader/state.h"
#include "renderer/scene/scene.h"

struct built_material;
struct uniform_values;

/* What a material asks for. All pointers are borrowed for as long as the material is used. */
struct material_spec {
    const char *name;
    const struct shader *shader;
    struct tags tags;            /* win over the shader's */
    int queue;                   /* or QUEUE_UNSET */
    int mode;                    /* for a built-in shader: an enum mode, or MODE_UNSET */
    const char *grab;            /* names a built-in shader's GrabPass, or is NULL */
    struct state_override state; /* of the main passes */
    /* Shows and lights back faces too, unless the shader or `state` says what to cull. */
    bool two_sided;
    /* A pass's values are its program's defaults, then the preset's, `properties` and its own.
     */
    const struct program *preset_program; /* or NULL */
    const union value *preset_values;
    const struct value_source *properties; /* or NULL */
    const struct uniform_values *uniforms; /* for passes in source; or NULL */
    const struct built_material *original; /* what a replacement stands for; or NULL */
};

struct material_context {
    struct arena *arena;
    bool linear;      /* the colour space */
    bool keeps_alpha; /* the picture's background is not opaque */
};

/* A material with what it was made from, so that it can be made again with a replacement shader. */
struct built_material {
    struct material material; /* first, so that the renderer's pointer leads back here */
    struct material_spec spec;
    enum mode mode;
    bool culls_nothing;    /* with a built-in shader */
    bool dropped_blend_op; /* as state_override_apply does */
};

/* Both return false if the arena is full, or if a value source or a pass has recorded a failure. */

/* Fills in all but the material's index. */
bool material_build(const struct material_context *context, const struct material_spec *spec,
                    struct built_material *built);
/* What a material draws as under a replacement shader, with its own values and queue: nothing, so no passes,
 * if no subshader has its value of `tag`. With a NULL tag every material matches. */
bool material_replace(const struct material_context *context, const struct built_material *original,
                      const struct shader *shader, const char *tag, struct built_material *replaced);
