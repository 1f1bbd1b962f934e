#include "renderer/ssa/liveness.h"

#include <stdlib.h>

struct walk {
    const struct ssa_instruction *code;
    ssa_value *last, *open_loops;
    int depth;
};

static void use(const struct walk *walk, ssa_value value, ssa_value at)
{
    /* The outermost loop that began after the value was made needs it to the end. */
    int low = 0, high = ssa_is_leaf(walk->code[value].op) ? 0 : walk->depth;
    while (low < high) {
        int middle = (low + high) / 2;
        if (walk->open_loops[middle] > value)
            high = middle;
        else
            low = middle + 1;
    }
    if (low < walk->depth)
        at = (ssa_value)walk->code[walk->open_loops[low]].immediate;
    if (walk->last[value] < at)
        walk->last[value] = at;
}

ssa_value *ssa_last_uses(const struct ssa_routine *routine)
{
    struct ssa_code code = routine->code;
    ssa_value *last = calloc(2 * (size_t)code.count, sizeof *last);
    if (!last)
        return NULL;
    struct walk walk = {code.instructions, last, last + code.count, 0};
    for (ssa_value value = 0; value < code.count; value++) {
        const struct ssa_instruction *instruction = &code.instructions[value];
        if (last[value] < value)
            last[value] = value;
        if (instruction->op == SSA_LOOP) {
            FOR_EACH_PHI(phi, code, value)
                use(&walk, code.instructions[phi].operands[0], value);
            walk.open_loops[walk.depth++] = value;
        } else if (instruction->op == SSA_REPEAT) {
            FOR_EACH_PHI(phi, code, (ssa_value)instruction->immediate) {
                use(&walk, code.instructions[phi].operands[1], value);
                use(&walk, phi, value);
            }
            walk.depth--;
        } else if (instruction->op != SSA_PHI) {
            for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
                use(&walk, instruction->operands[k], value);
        }
    }
    for (int slot = 0; slot < routine->output_count; slot++)
        if (routine->outputs[slot] != SSA_NONE)
            last[routine->outputs[slot]] = code.count;
    return last;
}
