/* Parses ShaderLab, and runs one vertex and then one fragment of a pass. */
#pragma once

#include "api/shaderlab/shaderlab.h"
#include "renderer/scene/keywords.h"

#include <criterion/criterion.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* A uniform's words, or the one texel of a texture. */
struct lab_binding {
    const char *name;
    float values[32];
};

/* Criterion runs each test in a process of its own. */
extern struct lab_bench {
    struct limits limits;
    struct problem problem;
    struct warnings warnings;
    struct lab_context context;
    struct lab_shader *shader;
    const char *files[8][2]; /* the user's includes: a name, and the text or NULL if it cannot be read */
    struct lab_keywords keywords;
    /* Other matrices are the identity, and other textures white. The vertex is at the origin and faces -z,
     * with its tangent along +x, at uv (0.25, 0.5), coloured (0.2, 0.4, 0.6, 0.8). */
    struct lab_binding bindings[16];
    float shadow;
    /* What the last run gave. */
    float outputs[SSA_TARGETS][4];
    bool kept;
    float read_at[3]; /* the first operands of the last texture read */
} lab;

void lab_open(void);
void lab_close(void);

/* These replace lab.shader, which is NULL after a failure. The file is "test.shader". */
const struct lab_shader *lab_try_bytes(const void *text, size_t size);
const struct lab_shader *lab_try(const char *text);
/* It must succeed. */
const struct lab_shader *lab_parse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Of the first SubShader; NULL if it has none. */
const struct lab_pass *lab_pass(enum light_mode mode);
/* With the properties' defaults. */
struct render_state lab_state(const struct lab_pass *pass);
void lab_bind(const char *name, int count, const float *values);
#define BIND(name, ...) lab_bind((name), COUNT(((float[]){__VA_ARGS__})), (float[]){__VA_ARGS__})

/* Gives the first target. */
const float *lab_run(enum light_mode mode);

#define EXPECT_COLOR(got, ...)                                                                         \
    do {                                                                                               \
        const float *got_ = (got);                                                                     \
        const double wanted_[] = {__VA_ARGS__};                                                        \
        for (int i_ = 0; i_ < COUNT(wanted_); i_++)                                                    \
            cr_expect_float_eq(got_[i_], wanted_[i_], 2e-4, "part %d is %.6f, not %.6f", i_, got_[i_], \
                               wanted_[i_]);                                                           \
    } while (0)

#define PROGRAM(code)                                                                                        \
    "CGPROGRAM\n#pragma vertex vert_img\n#pragma fragment frag\n#include \"UnityCG.cginc\"\n" code "\nENDCG" \
    "\n"
#define RETURNING(value) "float4 frag(v2f_img i) : SV_Target { return " value "; }"
#define IN_SUBSHADER(text) "Shader \"T\" { SubShader { " text " } }"
#define IN_PASS(text) IN_SUBSHADER("Pass { " text " }")
