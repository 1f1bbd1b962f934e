/* The inside of a variant, and of one draw's use of it. */
#pragma once

#include "renderer/compiled/compiled.h"
#include "renderer/stages/stages.h"

/* As many as eight vectors, or a matrix row by row. They are 0 on entry. */
enum { ENGINE_VALUES = 32 };

struct engine_variable {
    const char *name;
    void (*get)(const struct uniforms *uniforms, int which, vec4 *out);
    int which;
};

/* NULL if there is none. */
const struct engine_variable *engine_variable_find(const char *name);

enum variable_origin { ORIGIN_FIXED, ORIGIN_ENGINE, ORIGIN_TEXEL_SIZE };

struct variable_link {
    enum variable_origin origin;
    const struct engine_variable *engine;
    int texture; /* whose size it is; -1 if that is not declared */
};

enum texture_origin {
    TEXTURE_OWN,
    TEXTURE_LIGHT,       /* _LightTexture0: one of the next three, by the light */
    TEXTURE_ATTENUATION, /* the light's curve, along u */
    TEXTURE_COOKIE,
    TEXTURE_CONE,
    TEXTURE_LIGHTMAP,
    TEXTURE_ENVIRONMENT,
    TEXTURE_LIGHT_BUFFER,
    TEXTURE_PICTURE,
    TEXTURE_DEPTH,
    TEXTURE_GEOMETRY,
};

struct texture_link {
    enum texture_origin origin;
    struct sampler sampler;
    bool given; /* by the material */
};

/* The input planes of four smooth varyings, by axis. What nothing reads goes to a spare plane, since storing
 * it costs less than asking. */
struct row_map {
    int16_t planes[4][3];
    bool read;
    uint8_t sloped; /* a bit for each varying with a derivative that is read */
};

/* For each varying and axis, its place among a routine's inputs, or -1. */
struct input_map {
    struct row_map rows[SSA_MAX_VARYINGS / 4];
    int16_t varyings[SSA_MAX_VARYINGS][3];
    bool locates; /* it reads where the fragment is, or which way it faces */
    int shadow;   /* its place, or -1 */
};

struct compiled_variant {
    const struct ssa_module *module;
    const struct executable *executable;
    uint32_t *words;
    struct variable_link *variables;
    struct texture_link *textures;
    struct input_map coverage_inputs, color_inputs;
    int most_inputs;
    int vertex_words; /* of the variables that the vertex stage reads */
    bool reads_lightmap;
};

struct compiled_binding {
    const struct compiled_variant *variant;
    const uint32_t *words;
    const struct texture_link *textures;
};

/* A routine's planes in a thread's scratch: outputs, then inputs, and then the executable's own. */
static inline size_t compiled_plane_count(const struct compiled_variant *variant)
{
    return SSA_FRAGMENT_OUTPUTS + (size_t)variant->most_inputs;
}

bool compiled_bind(const struct stages *stages, struct uniforms *uniforms, struct binder *binder);

/* The light that a pass is for: an added pass's own, and otherwise the main one. NULL if there is none. */
static inline const struct bound_light *pass_light(const struct uniforms *uniforms)
{
    return uniforms->base || !uniforms->light_count ? uniforms->main_light : uniforms->lights[0];
}
