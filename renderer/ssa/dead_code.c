#include "renderer/ssa/pass.h"

/* Below this cost, running a body is quicker than testing whether to. */
enum { MIN_SKIPPED_COST = 16 };

struct note {
    bool live;
    ssa_value branch;  /* the innermost IF around it, or 0 */
    ssa_value pending; /* the next on the list of those to visit, or 0 */
    int64_t cost_before;
};

static void mark(struct note *notes, ssa_value *pending, ssa_value value)
{
    if (value <= 0 || notes[value].live)
        return;
    notes[value].live = true;
    notes[value].pending = *pending;
    *pending = value;
}

/* A loop that nothing can leave stays, so that it ends in an error and not in a picture. */
static bool is_endless(const struct ssa_instruction *code, const struct ssa_instruction *test)
{
    const struct ssa_instruction *mask = &code[test->operands[0]];
    if (mask->op == SSA_PHI && mask->operands[1] == test->operands[0])
        mask = &code[mask->operands[0]];
    return mask->op == SSA_TRUTH && mask->immediate;
}

static void find_live(const struct ssa_pass *pass)
{
    struct note *notes = pass->notes;
    ssa_value pending = 0, branch = 0;
    for (ssa_value value = 0; value < pass->count; value++) {
        const struct ssa_instruction *instruction = &pass->from[value];
        if (instruction->op == SSA_END_IF)
            branch = notes[branch].branch;
        notes[value].branch = ssa_is_leaf(instruction->op) ? 0 : branch;
        if (instruction->op == SSA_IF)
            branch = value;
        if (instruction->op == SSA_WHILE && is_endless(pass->from, instruction))
            mark(notes, &pending, (ssa_value)instruction->immediate);
    }
    for (int slot = 0; slot < pass->body->output_count; slot++)
        mark(notes, &pending, pass->body->outputs[slot]);
    while (pending) {
        const struct ssa_instruction *instruction = &pass->from[pending];
        branch = notes[pending].branch;
        pending = notes[pending].pending;
        mark(notes, &pending, branch);
        for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
            mark(notes, &pending, instruction->operands[k]);
        if (instruction->op == SSA_PHI || instruction->op == SSA_LOOP || instruction->op == SSA_IF)
            mark(notes, &pending, (ssa_value)instruction->immediate);
        if (instruction->op == SSA_LOOP)
            mark(notes, &pending, (ssa_value)instruction->extent);
    }
}

void ssa_remove_dead_code(struct ssa_body *body)
{
    struct ssa_pass pass;
    if (!ssa_pass_begin(&pass, body, sizeof(struct note)))
        return;
    struct note *notes = pass.notes;
    find_live(&pass);
    for (ssa_value value = 1; value < pass.count; value++)
        notes[value].cost_before =
            notes[value - 1].cost_before + (notes[value - 1].live ? ssa_cost(pass.from[value - 1].op) : 0);
    for (ssa_value value = 0; value < pass.count; value++) {
        const struct ssa_instruction *instruction = &pass.from[value];
        if (instruction->op == SSA_IF &&
            notes[instruction->immediate].cost_before - notes[value].cost_before < MIN_SKIPPED_COST)
            notes[value].live = notes[instruction->immediate].live = false;
        if (notes[value].live && !ssa_is_leaf(instruction->op))
            ssa_pass_copy(&pass, value);
    }
    ssa_pass_end(&pass);
}
