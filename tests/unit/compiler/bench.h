/* Compiles shader text, and runs it with no rasterizer: item k's varyings are vertex k's. */
#pragma once

#include "api/compiler/query.h"
#include "renderer/executor/executor.h"

/* Zero means the default. The text is "main.shader"; "mine.cginc" is the user's and "ours.cginc" built in. */
struct shader_source {
    const char *text, *mine, *ours;
    const char *define;
    const struct limits *limits;
    const struct workspace *work;
};

struct built_shader {
    struct unit *unit;
    struct ssa_module *module; /* NULL on failure */
    struct problem problem;
    struct warnings warnings;
    char pragmas[256];

    struct shader_source source;
    struct source_text text;
    struct limits limits;
    struct runner runner;
    struct workspace work;
};

/* The entry points are `vert` and `frag`. */
struct built_shader *shader_parse(struct shader_source source);
struct built_shader *shader_build(struct shader_source source);
void shader_release(struct built_shader *shader);

/* Passes the tangent on as TEXCOORD0, for a text that has only a fragment stage. */
#define PLAIN_VERTEX                                                                                         \
    "float4 vert(float4 p : POSITION, float4 t : TANGENT, out float4 v : TEXCOORD0) : SV_POSITION { v = t; " \
    "return p; }\n"

union word {
    float number;
    uint32_t bits;
    int32_t integer;
};

/* Every varying changes by this much over a pixel, to the right and upwards. */
#define CHANGE_X 0.25f
#define CHANGE_Y 0.5f

struct shader_run {
    union word vertex_inputs[SSA_VERTEX_INPUTS][EXECUTOR_GROUP];
    union word fragment_inputs[SSA_IN_VARYING][EXECUTOR_GROUP];
    union word outputs[SSA_FRAGMENT_OUTPUTS][EXECUTOR_GROUP];
    uint32_t words[4096];
    /* Optional: the four channels of a texture. */
    void (*read)(int texture, enum ssa_read_form form, const float *operands, float *channels);
};

/* The caller frees it. */
struct shader_run *run_create(const struct ssa_module *module);
const struct ssa_variable *find_uniform(const struct ssa_module *module, const char *name);
void run_set(struct shader_run *run, const struct ssa_module *module, const char *name, const void *words);
void run_shader(struct shader_run *run, const struct ssa_module *module);
int count_instructions(const struct ssa_module *module, enum ssa_routine_kind routine, enum ssa_op op);
