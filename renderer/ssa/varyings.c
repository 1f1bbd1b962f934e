#include "renderer/ssa/pass.h"

/* Puts, for each varying, a value in the place of the fragment stage's input: a uniform one's value as
 * `source` has copied it, or the first equal varying. */
static void replace_inputs(struct ssa_pass *pass, struct ssa_pass *source, const bool *flat)
{
    const ssa_value *varyings = source->body->outputs + SSA_OUT_VARYING;
    const bool *uniform = source->notes;
    for (ssa_value value = 0; value < source->count; value++)
        if (uniform[value])
            ssa_pass_copy(source, value);
    for (ssa_value value = 0; value < pass->count; value++) {
        if (pass->from[value].op != SSA_INPUT || pass->from[value].immediate < SSA_IN_VARYING)
            continue;
        int varying = (int)pass->from[value].immediate - SSA_IN_VARYING, first = 0;
        ssa_value written = varyings[varying];
        while (varyings[first] != written || flat[first] != flat[varying])
            first++;
        pass->copies[value] = written == SSA_NONE ? ssa_word(pass->to, 0)
                              : uniform[written]  ? source->copies[written]
                                                  : ssa_input(pass->to, SSA_IN_VARYING + first);
    }
}

void ssa_forward_varyings(const struct ssa_body *vertex, struct ssa_body *fragment, const bool *flat)
{
    /* Only the varyings' slices, so that the fragment stage's limit is not spent on the position's. */
    struct ssa_body slices = *vertex;
    slices.owner = NULL;
    for (int slot = 0; slot < SSA_OUT_VARYING; slot++)
        slices.outputs[slot] = SSA_NONE;
    ssa_remove_dead_code(&slices);
    struct ssa_pass source, pass;
    if (ssa_pass_begin(&source, &slices, sizeof(bool))) {
        if (ssa_pass_begin(&pass, fragment, 0)) {
            struct ssa_pass into_fragment = source;
            into_fragment.to = pass.to;
            ssa_find_uniform(slices.code, source.notes);
            replace_inputs(&pass, &into_fragment, flat);
            for (ssa_value value = 0; value < pass.count; value++)
                if (!ssa_is_leaf(pass.from[value].op))
                    ssa_pass_copy(&pass, value);
            ssa_pass_end(&pass);
        }
        slices.output_count = 0;
        ssa_pass_end(&source);
    }
    ssa_builder_destroy(slices.owner);
}

int ssa_pack_varyings(struct ssa_body *vertex, struct ssa_body *fragment, const bool *flat)
{
    struct ssa_pass pass;
    if (!ssa_pass_begin(&pass, fragment, 0))
        return 0;
    bool read[SSA_MAX_VARYINGS] = {false};
    for (ssa_value value = 0; value < pass.count; value++)
        if (pass.from[value].op == SSA_INPUT && pass.from[value].immediate >= SSA_IN_VARYING)
            read[pass.from[value].immediate - SSA_IN_VARYING] = true;

    const struct ssa_body before = *vertex;
    int numbers[SSA_MAX_VARYINGS] = {0}, count = 0, smooth_count = 0;
    for (int is_flat = 0; is_flat < 2; is_flat++) {
        smooth_count = count;
        for (int varying = 0; varying < before.output_count - SSA_OUT_VARYING; varying++)
            if (read[varying] && flat[varying] == is_flat) {
                vertex->outputs[SSA_OUT_VARYING + count] = before.outputs[SSA_OUT_VARYING + varying];
                numbers[varying] = count++;
            }
    }
    vertex->output_count = SSA_OUT_VARYING + count;

    for (ssa_value value = 0; value < pass.count; value++) {
        struct ssa_instruction input = pass.from[value];
        if (input.op == SSA_INPUT && input.immediate >= SSA_IN_VARYING) {
            input.immediate = SSA_IN_VARYING + numbers[input.immediate - SSA_IN_VARYING];
            pass.copies[value] = ssa_add(pass.to, &input);
        } else {
            ssa_pass_copy(&pass, value);
        }
    }
    ssa_pass_end(&pass);
    return smooth_count;
}
