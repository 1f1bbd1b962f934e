#include "tests/unit/compiler/values.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const float given[4] = {0.5f, 2, -3, 7};

static void check_value(const struct value_case *example, const char *source_of_v)
{
    char text[4096];
    snprintf(text, sizeof text,
             "%s\n" PLAIN_VERTEX
             "float4 _Given;\nfloat4 frag(float4 varying_v : TEXCOORD0) : SV_Target { float4 v = %s;\n%s\n}",
             example->before, source_of_v, example->body);
    struct built_shader *shader = shader_build((struct shader_source){.text = text});
    cr_expect(shader->module, "%s\n%d:%d: %s", text, shader->problem.line, shader->problem.column,
              shader->problem.detail);
    if (shader->module) {
        struct shader_run *run = run_create(shader->module);
        run_set(run, shader->module, "_Given", given);
        for (int k = 0; k < 4; k++)
            for (int item = 0; item < EXECUTOR_GROUP; item++)
                run->vertex_inputs[SSA_IN_TANGENT + k][item].number = given[k];
        run_shader(run, shader->module);
        for (int k = 0; k < 4; k++)
            cr_expect(fabsf(run->outputs[k][0].number - example->expected[k]) <=
                          2e-5f * fmaxf(1, fabsf(example->expected[k])),
                      "%s\nwith v = %s, component %d is %.9g, not %.9g", example->body, source_of_v, k,
                      run->outputs[k][0].number, example->expected[k]);
        free(run);
    }
    shader_release(shader);
}

void check_values(const struct value_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        check_value(&cases[i], "varying_v");
        check_value(&cases[i], "_Given");
        check_value(&cases[i], "float4(0.5, 2, -3, 7)");
    }
}
