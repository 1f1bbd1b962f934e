#include "renderer/ssa/evaluate.h"
#include "tests/unit/ssa/reference.h"
#include "tests/unit/ssa/sample.h"

#include <criterion/criterion.h>

Test(ssa_builder, shares_equal_expressions_that_are_in_scope)
{
    struct ssa_builder *builder = ssa_builder_create(100);
    ssa_value x = ssa_input(builder, 0), y = ssa_input(builder, 1), sum = ssa_binary(builder, SSA_ADD, x, y);
    ssa_if_begin(builder, ssa_binary(builder, SSA_LESS, x, y));
    cr_assert_eq(ssa_binary(builder, SSA_ADD, y, x), sum);
    ssa_value inside = ssa_binary(builder, SSA_MUL, x, y);
    ssa_if_end(builder);
    cr_assert_neq(ssa_binary(builder, SSA_MUL, x, y), inside);
    cr_assert_eq(ssa_negate(builder, ssa_negate(builder, x)), x);
    cr_assert_eq(ssa_binary(builder, SSA_DIV, x, ssa_float(builder, 4)),
                 ssa_binary(builder, SSA_MUL, x, ssa_float(builder, 0.25f)));
    ssa_binary(builder, SSA_DIV, x, ssa_float(builder, 3));
    cr_assert_eq(count_op(ssa_builder_code(builder), SSA_DIV), 1);
    ssa_builder_destroy(builder);
}

Test(ssa_builder, stays_usable_past_its_limit)
{
    for (int limit = 1; limit < 40; limit++) {
        struct ssa_builder *builder = ssa_builder_create(limit);
        ssa_value x = ssa_input(builder, 0);
        ssa_loop_begin(builder);
        ssa_value phi = ssa_phi(builder, x), mask = ssa_binary(builder, SSA_LESS, phi, x);
        ssa_while(builder, mask);
        ssa_if_begin(builder, mask);
        ssa_value power = ssa_pow(builder, phi, x);
        ssa_if_end(builder);
        ssa_phi_next(builder, phi, ssa_merge(builder, mask, power, phi));
        ssa_loop_end(builder);
        cr_assert_eq(ssa_builder_status(builder), SSA_BUILD_TOO_LARGE);
        cr_assert_leq(ssa_builder_code(builder).count, limit);
        ssa_builder_destroy(builder);
    }
}

Test(ssa_link, refuses_what_grows_past_the_limit)
{
    struct sample *sample = sample_create();
    ssa_value wave = ssa_sin(sample->fragment, sample->varyings[0]);
    sample_link(sample, ssa_derivative(sample->fragment, wave, SSA_AXIS_X));
    for (int limit = 1; limit <= sample->program.fragment.count; limit++) {
        enum ssa_build_status status;
        cr_assert_null(ssa_link(&sample->program, limit, &status));
        cr_assert_eq(status, SSA_BUILD_TOO_LARGE);
    }
    sample_destroy(sample);
}

Test(ssa_link, lifts_uniform_work_and_packs_what_is_read)
{
    struct sample *sample = sample_create();
    struct ssa_builder *builder = sample->fragment;
    ssa_value root = ssa_unary(builder, SSA_SQRT, ssa_uniform(builder, 5));
    const struct ssa_module *module =
        sample_link(sample, ssa_binary(builder, SSA_MUL, root, sample->varyings[3]));
    cr_assert_eq(count_op(module->routines[SSA_COLOR].code, SSA_SQRT), 0);
    cr_assert(module->variables[0].offset == -1 && module->variables[0].stages == 0);
    cr_assert(module->variables[1].offset == 0 && module->variables[1].stages == SSA_FRAGMENT_STAGE);
    cr_assert(module->derived_offset == 4 && module->varying_count == 1 && module->target_count == 1);
    sample->words[1] = ssa_as_word(9);
    sample->inputs[0][0] = 2;
    sample_run(sample, 0);
    cr_assert_eq(sample->outputs[0][0], 6);
    sample_destroy(sample);
}

Test(ssa_link, keeps_only_varyings_that_differ)
{
    struct sample *sample = sample_create();
    ssa_value *written = sample->vertex_outputs + SSA_OUT_VARYING, sum = 0;
    written[1] = ssa_uniform(sample->vertex, 0);
    written[3] = written[2];
    sample->flat[0] = true;
    for (int k = 0; k < 5; k++)
        sum = ssa_binary(sample->fragment, SSA_ADD, sum, sample->varyings[k]);
    const struct ssa_module *module = sample_link(sample, sum);
    cr_assert(module->varying_count == 3 && module->smooth_count == 2);
    const struct ssa_routine *varyings = &module->routines[SSA_VARYINGS];
    const struct ssa_instruction *last = &varyings->code.instructions[varyings->outputs[SSA_OUT_VARYING + 2]];
    cr_assert_eq(varyings->inputs[last->immediate].slot, 0);
    sample_destroy(sample);
}

Test(ssa_link, takes_a_linear_derivative_from_the_inputs_own)
{
    struct sample *sample = sample_create();
    struct ssa_builder *builder = sample->fragment;
    ssa_value uv = ssa_mad(builder, sample->varyings[0], ssa_uniform(builder, 0), ssa_uniform(builder, 1));
    const struct ssa_routine *color =
        &sample_link(sample, ssa_derivative(builder, uv, SSA_AXIS_Y))->routines[SSA_COLOR];
    cr_assert(color->input_count == 1 && color->inputs[0].axis == SSA_AXIS_Y);
    cr_assert(count_op(color->code, SSA_MUL) == 1 && count_op(color->code, SSA_SUB) == 0);
    sample_destroy(sample);
}

Test(ssa_link, hoists_invariant_code_and_drops_idle_phis_and_cheap_branches)
{
    struct sample *sample = sample_create();
    struct ssa_builder *builder = sample->fragment;
    ssa_loop_begin(builder);
    ssa_value sum = ssa_phi(builder, 0), unused = ssa_phi(builder, 0);
    ssa_value going = ssa_binary(builder, SSA_LESS, sum, ssa_float(builder, 10));
    ssa_while(builder, going);
    ssa_if_begin(builder, going);
    ssa_value next = ssa_binary(builder, SSA_ADD, sum, ssa_unary(builder, SSA_SQRT, sample->varyings[0]));
    ssa_if_end(builder);
    ssa_phi_next(builder, sum, ssa_merge(builder, going, next, sum));
    ssa_phi_next(builder, unused, ssa_binary(builder, SSA_ADD, unused, sum));
    ssa_loop_end(builder);
    struct ssa_code code = sample_link(sample, sum)->routines[SSA_COLOR].code;
    cr_assert_eq(count_op(code, SSA_PHI), 2); /* the sum, and the condition */
    cr_assert(count_op(code, SSA_IF) == 0 && count_op(code, SSA_SQRT) == 1);
    while (code.instructions[--code.count].op != SSA_LOOP)
        cr_assert_neq(code.instructions[code.count].op, SSA_SQRT);
    sample_destroy(sample);
}

/* Texture 0 is 2 everywhere, and texture 1 is its first coordinate. */
static void count_albedo_reads(void *context, const struct texture_read *read)
{
    *(int *)context += read->texture ? 0 : read->count;
    for (int channel = 0; channel < SSA_READ_RESULTS; channel++)
        for (int item = 0; read->results[channel] && item < read->count; item++)
            read->results[channel][item] = read->texture ? read->operands[0][item] : 2;
}

Test(ssa_link, skips_the_light_where_its_attenuation_is_zero)
{
    struct sample *sample = sample_create();
    struct ssa_builder *builder = sample->fragment;
    ssa_value albedo[4], attenuation[4], light = ssa_pow(builder, sample->varyings[1], sample->varyings[2]);
    ssa_read(builder, 0, SSA_READ_LEVEL, sample->varyings + 1, albedo);
    ssa_read(builder, 1, SSA_READ_LEVEL, (ssa_value[]){sample->varyings[0], 0, 0}, attenuation);
    for (int k = 0; k < 3; k++)
        sample->program.fragment_outputs[k] =
            ssa_binary(builder, SSA_MUL, ssa_binary(builder, SSA_MUL, albedo[k], light), attenuation[0]);
    sample_link(sample, SSA_NONE);
    sample->inputs[0][70] = 0.5f;
    sample->inputs[1][70] = 4;
    sample->inputs[2][70] = 2;
    for (int way = 0; way < SAMPLE_WAYS; way++) {
        int reads = 0;
        sample->execution.context = &reads;
        sample->execution.read = count_albedo_reads;
        sample_run(sample, way);
        cr_assert(reads > 0 && reads <= 16, "%d", reads);
        for (int item = 0; item < EXECUTOR_GROUP; item++)
            cr_assert_eq(sample->outputs[2][item], item == 70 ? 16 : 0);
    }
    sample->execution.context = NULL;
    sample_destroy(sample);
}

Test(ssa_link, guards_a_side_that_is_costly_in_one_select_and_zero_in_another)
{
    struct sample *sample = sample_create();
    struct ssa_builder *builder = sample->fragment;
    ssa_value x = sample->varyings[0], small = ssa_binary(builder, SSA_LESS, x, ssa_float(builder, 2)),
              root = x;
    for (int k = 0; k < 16; k++)
        root = ssa_unary(builder, SSA_SQRT, root);
    ssa_value red = ssa_select(builder, small, x, root);
    sample->program.fragment_outputs[1] = ssa_select(builder, small, x, ssa_word(builder, 0));
    const struct ssa_routine *color = &sample_link(sample, red)->routines[SSA_COLOR];
    cr_assert_eq(count_op(color->code, SSA_IF), 1);
    cr_assert_eq(ssa_operand_count(&color->code.instructions[color->outputs[1]]), 3);
    sample->inputs[0][0] = 1;
    sample->inputs[0][1] = 3;
    for (int way = 0; way < SAMPLE_WAYS; way++) {
        sample_run(sample, way);
        cr_assert(sample->outputs[1][0] == 1 && sample->outputs[1][1] == 0);
    }
    sample_destroy(sample);
}
