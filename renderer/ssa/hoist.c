#include "renderer/ssa/pass.h"

/* Instructions in order, linked through their notes. 0 ends it. */
struct list {
    ssa_value first, last;
};

struct note {
    int position; /* twice its index, or next to that of the LOOP it moves to */
    ssa_value next;
    struct list before, phis; /* of a LOOP */
    ssa_value open_loop;      /* in the k-th note: the open LOOP at depth k */
};

static void push(struct note *notes, struct list *list, ssa_value value)
{
    *(list->first ? &notes[list->last].next : &list->first) = value;
    list->last = value;
}

/* The depth of the outermost open loop that begins after a position. */
static int first_loop_after(const struct note *notes, int depth, int position)
{
    int low = 0;
    while (low < depth) {
        int middle = (low + depth) / 2;
        if (2 * notes[middle].open_loop > position)
            depth = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void place(const struct ssa_pass *pass)
{
    struct note *notes = pass->notes;
    int depth = 0;
    for (ssa_value value = 0; value < pass->count; value++) {
        const struct ssa_instruction *instruction = &pass->from[value];
        notes[value].position = ssa_is_leaf(instruction->op) ? -1 : 2 * value;
        if (instruction->op == SSA_LOOP) {
            notes[depth++].open_loop = value;
        } else if (instruction->op == SSA_REPEAT) {
            depth--;
        } else if (instruction->op == SSA_PHI) {
            notes[value].position = 2 * (int)instruction->immediate + 1;
            push(notes, &notes[instruction->immediate].phis, value);
        } else if (!ssa_is_leaf(instruction->op) && !ssa_is_control(instruction->op)) {
            int latest = -1;
            for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
                if (notes[instruction->operands[k]].position > latest)
                    latest = notes[instruction->operands[k]].position;
            int left = first_loop_after(notes, depth, latest);
            if (left < depth) {
                notes[value].position = 2 * notes[left].open_loop - 1;
                push(notes, &notes[notes[left].open_loop].before, value);
            }
        }
    }
}

void ssa_hoist_invariant(struct ssa_body *body)
{
    struct ssa_pass pass;
    if (!ssa_has_op(body->code, SSA_LOOP) || !ssa_pass_begin(&pass, body, sizeof(struct note)))
        return;
    place(&pass);
    const struct note *notes = pass.notes;
    for (ssa_value value = 0; value < pass.count; value++) {
        for (ssa_value moved = notes[value].before.first; moved; moved = notes[moved].next)
            ssa_pass_copy(&pass, moved);
        if (notes[value].position == 2 * value)
            ssa_pass_copy(&pass, value);
        for (ssa_value phi = notes[value].phis.first; phi; phi = notes[phi].next)
            ssa_pass_copy(&pass, phi);
    }
    ssa_pass_end(&pass);
}
