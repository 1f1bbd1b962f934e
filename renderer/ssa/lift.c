#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/pass.h"

#include <stdlib.h>

/* What the lanes use in the place of the prologue's value. A mask travels as a word. */
static ssa_value read_back(struct ssa_builder *lanes, struct ssa_builder *prologue, ssa_value value,
                           int first)
{
    struct ssa_instruction made = ssa_builder_code(prologue).instructions[value];
    if (ssa_is_leaf(made.op))
        return ssa_add(lanes, &made);
    if (!made.is_mask)
        return ssa_uniform(lanes, first + value);
    ssa_value word = ssa_select(prologue, value, ssa_word(prologue, SSA_ALL_BITS), 0);
    return ssa_binary(lanes, SSA_INT_LESS, ssa_uniform(lanes, first + word), 0);
}

void ssa_lift_uniform(struct ssa_body *body, struct ssa_builder *prologue, int first)
{
    ssa_value *lifted = ssa_body_allocate(body, body->code.count, sizeof *lifted);
    struct ssa_pass pass;
    if (lifted && ssa_pass_begin(&pass, body, sizeof(bool))) {
        bool *uniform = pass.notes;
        ssa_find_uniform(body->code, uniform);
        for (ssa_value value = 0; value < pass.count; value++) {
            if (!uniform[value]) {
                ssa_pass_copy(&pass, value);
                continue;
            }
            struct ssa_instruction copy = pass.from[value];
            for (int k = 0, count = ssa_operand_count(&copy); k < count; k++)
                copy.operands[k] = lifted[copy.operands[k]];
            lifted[value] = ssa_add(prologue, &copy);
            pass.copies[value] = read_back(pass.to, prologue, lifted[value], first);
        }
        ssa_pass_end(&pass);
        if (!*body->status)
            *body->status = ssa_builder_status(prologue);
    }
    free(lifted);
}
