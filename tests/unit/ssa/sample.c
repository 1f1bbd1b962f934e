#include "tests/unit/ssa/sample.h"

#include "tests/unit/ssa/denormals.h"
#include "tests/unit/ssa/reference.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

struct sample *sample_create(void)
{
    static const struct ssa_variable variables[] = {{"first", SSA_FLOAT, 1, 4, 0, 0, 0},
                                                    {"second", SSA_FLOAT, 1, 4, 0, 4, 0}};
    static const struct ssa_texture textures[] = {{.name = "albedo"}, {.name = "attenuation"}};
    static const uint32_t words[8];
    struct sample *sample = aligned_alloc(64, sizeof *sample);
    memset(sample, 0, sizeof *sample);
    sample->vertex = ssa_builder_create(1 << 20);
    sample->fragment = ssa_builder_create(1 << 20);
    for (int k = 0; k < SAMPLE_VARYINGS; k++) {
        sample->vertex_outputs[SSA_OUT_VARYING + k] = ssa_input(sample->vertex, k);
        sample->varyings[k] = ssa_input(sample->fragment, SSA_IN_VARYING + k);
    }
    sample->program = (struct ssa_program){.vertex_outputs = sample->vertex_outputs,
                                           .flat = sample->flat,
                                           .varying_count = SAMPLE_VARYINGS,
                                           .variables = variables,
                                           .initial_words = words,
                                           .variable_count = 2,
                                           .word_count = 8,
                                           .textures = textures,
                                           .texture_count = 2};
    for (int slot = 0; slot < SSA_FRAGMENT_OUTPUTS; slot++)
        sample->program.fragment_outputs[slot] = SSA_NONE;
    sample->execution = (struct execution){.words = sample->words,
                                           .inputs = sample->inputs[0],
                                           .outputs = sample->outputs[0],
                                           .count = EXECUTOR_GROUP,
                                           .max_steps = INT64_MAX,
                                           .read = reference_read};
    return sample;
}

const struct ssa_module *sample_link(struct sample *sample, ssa_value red)
{
    enum ssa_build_status status;
    if (red != SSA_NONE)
        sample->program.fragment_outputs[SSA_OUT_TARGET] = red;
    sample->program.vertex = ssa_builder_code(sample->vertex);
    sample->program.fragment = ssa_builder_code(sample->fragment);
    sample->module = ssa_link(&sample->program, 1 << 20, &status);
    cr_assert_eq(status, SSA_BUILD_OK);
    return sample->module;
}

enum execution_result sample_run(struct sample *sample, int way)
{
    flush_denormals_baseline();
    struct executable *executable = executable_create(sample->module, way / 2, way % 2);
    cr_assert(!posix_memalign(&sample->execution.scratch, 64, executable_scratch_bytes(executable) + 1));
    ssa_run_prologue(sample->module, sample->words);
    enum execution_result result = executable_run(executable, SSA_COLOR, &sample->execution);
    free(sample->execution.scratch);
    executable_destroy(executable);
    return result;
}

void sample_destroy(struct sample *sample)
{
    ssa_module_destroy(sample->module);
    ssa_builder_destroy(sample->vertex);
    ssa_builder_destroy(sample->fragment);
    free(sample);
}

int count_op(struct ssa_code code, enum ssa_op op)
{
    int count = 0;
    for (ssa_value value = 0; value < code.count; value++)
        count += code.instructions[value].op == op;
    return count;
}
