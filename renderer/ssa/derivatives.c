/* Fragments are packed, not kept in quads, so each computes its own derivatives. Where a value is linear in
 * the inputs, its slope follows from theirs. Any other is computed again for the neighbouring pixel, whose
 * inputs are this one's plus their slopes. The three pixels go through loops and branches in step, and share
 * their derivatives, as those of a quad do, so the code grows at most threefold. */
#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/pass.h"

enum { AXES = 2, MAX_SWEEPS = 4 };

struct note {
    bool varies; /* between neighbouring pixels */
    bool linear; /* true also if it does not vary */
    bool needs_slope[AXES], needs_neighbour[AXES];
    ssa_value slope[AXES], neighbour[AXES];
    ssa_value branch;        /* the innermost IF around it, or 0 */
    ssa_value pending[AXES]; /* the next on the list of those to visit, or 0 */
};

static bool input_varies(uint32_t slot, const bool *flat)
{
    return flat && (slot < SSA_IN_FACE || (slot >= SSA_IN_VARYING && !flat[slot - SSA_IN_VARYING]));
}

static bool is_linear(const struct ssa_pass *pass, const struct ssa_instruction *instruction)
{
    const struct note *notes = pass->notes;
    const ssa_value *operands = instruction->operands;
    for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
        if (!notes[operands[k]].linear)
            return false;
    switch (instruction->op) {
    case SSA_INPUT:
    case SSA_ADD:
    case SSA_SUB:
    case SSA_SELECT: /* its mask is linear only if it does not vary */
        return true;
    case SSA_MUL:
    case SSA_MAD:
        return !notes[operands[0]].varies || !notes[operands[1]].varies;
    case SSA_DIV:
        return !notes[operands[1]].varies;
    case SSA_BIT_XOR:
        return pass->from[operands[1]].op == SSA_CONSTANT &&
               pass->from[operands[1]].immediate == SSA_SIGN_BIT;
    default:
        return false;
    }
}

/* Gives whether a PHI turned out to vary after all. */
static bool sweep(const struct ssa_pass *pass, const bool *flat, bool every_phi_varies)
{
    struct note *notes = pass->notes;
    for (ssa_value value = 0; value < pass->count; value++) {
        const struct ssa_instruction *instruction = &pass->from[value];
        bool varies = instruction->op == SSA_INPUT ? input_varies(instruction->immediate, flat)
                                                   : instruction->op == SSA_PHI && every_phi_varies;
        for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
            varies |= notes[instruction->operands[k]].varies && instruction->op != SSA_DERIVATIVE;
        notes[value].varies = varies;
        notes[value].linear = !varies || is_linear(pass, instruction);
    }
    for (ssa_value value = 0; value < pass->count; value++)
        if (pass->from[value].op == SSA_PHI && !notes[value].varies &&
            notes[pass->from[value].operands[1]].varies)
            return true;
    return false;
}

static void need_neighbour(struct note *notes, int axis, ssa_value *pending, ssa_value value)
{
    if (!notes[value].varies || notes[value].needs_neighbour[axis])
        return;
    notes[value].needs_neighbour[axis] = true;
    notes[value].pending[axis] = *pending;
    *pending = value;
}

static void find_needs(const struct ssa_pass *pass, int axis)
{
    struct note *notes = pass->notes;
    ssa_value pending = 0;
    for (ssa_value value = pass->count - 1; value > 0; value--) {
        const struct ssa_instruction *instruction = &pass->from[value];
        bool asks = instruction->op == SSA_DERIVATIVE && (int)instruction->extent == SSA_AXIS_X + axis;
        if (asks && !notes[instruction->operands[0]].linear)
            need_neighbour(notes, axis, &pending, instruction->operands[0]);
        else if (asks || notes[value].needs_slope[axis])
            for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
                notes[instruction->operands[k]].needs_slope[axis] = notes[instruction->operands[k]].varies;
    }
    while (pending) {
        const struct ssa_instruction *instruction = &pass->from[pending];
        pending = notes[pending].pending[axis];
        for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
            need_neighbour(notes, axis, &pending, instruction->operands[k]);
        if (instruction->op == SSA_PHI)
            need_neighbour(notes, axis, &pending, (ssa_value)pass->from[instruction->immediate].extent);
        if (instruction->op == SSA_MERGE)
            need_neighbour(notes, axis, &pending, notes[instruction->operands[1]].branch);
    }
}

static void find_branches(const struct ssa_pass *pass)
{
    struct note *notes = pass->notes;
    ssa_value branch = 0;
    for (ssa_value value = 0; value < pass->count; value++) {
        if (pass->from[value].op == SSA_END_IF)
            branch = notes[branch].branch;
        notes[value].branch = branch;
        if (pass->from[value].op == SSA_IF)
            branch = value;
    }
}

static ssa_value neighbour_of(struct ssa_pass *pass, ssa_value value, int axis)
{
    const struct note *note = (const struct note *)pass->notes + value;
    return note->varies ? note->neighbour[axis] : ssa_pass_value(pass, value);
}

static ssa_value slope_of(struct ssa_pass *pass, ssa_value value, int axis)
{
    const struct note *note = (const struct note *)pass->notes + value;
    return note->varies ? note->slope[axis] : ssa_word(pass->to, 0);
}

static ssa_value input_slope(struct ssa_pass *pass, struct ssa_instruction input, int axis)
{
    if (input.immediate < SSA_IN_PIXEL + AXES)
        return ssa_float(pass->to, (int)input.immediate == SSA_IN_PIXEL + axis ? 1 : 0);
    input.extent = SSA_AXIS_X + axis;
    return ssa_add(pass->to, &input);
}

static ssa_value add_slope(struct ssa_pass *pass, ssa_value value, int axis)
{
    const struct note *notes = pass->notes;
    struct ssa_instruction slope = pass->from[value];
    if (slope.op == SSA_INPUT)
        return input_slope(pass, slope, axis);
    /* One operand is a coefficient, unless this is a sum. */
    int kept = -1;
    if (slope.op == SSA_MUL || slope.op == SSA_MAD)
        kept = notes[slope.operands[0]].varies;
    else if (slope.op != SSA_ADD && slope.op != SSA_SUB)
        kept = slope.op != SSA_SELECT;
    for (int k = 0, count = ssa_operand_count(&slope); k < count; k++)
        slope.operands[k] =
            k == kept ? ssa_pass_value(pass, slope.operands[k]) : slope_of(pass, slope.operands[k], axis);
    return ssa_add(pass->to, &slope);
}

static ssa_value add_neighbour(struct ssa_pass *pass, ssa_value value, int axis)
{
    struct ssa_instruction copy = pass->from[value];
    if (copy.op == SSA_INPUT) {
        ssa_value here = ssa_pass_value(pass, value);
        return ssa_binary(pass->to, SSA_ADD, here, input_slope(pass, copy, axis));
    }
    for (int k = 0, count = copy.op == SSA_PHI ? 1 : ssa_operand_count(&copy); k < count; k++)
        copy.operands[k] = neighbour_of(pass, copy.operands[k], axis);
    return ssa_add(pass->to, &copy);
}

static void expand(struct ssa_pass *pass, ssa_value value)
{
    struct note *notes = pass->notes, *note = &notes[value];
    struct ssa_instruction instruction = pass->from[value];
    ssa_value operand = instruction.operands[0];
    if (instruction.op == SSA_DERIVATIVE) {
        int axis = (int)instruction.extent - SSA_AXIS_X;
        pass->copies[value] = notes[operand].linear
                                  ? slope_of(pass, operand, axis)
                                  : ssa_binary(pass->to, SSA_SUB, notes[operand].neighbour[axis],
                                               ssa_pass_value(pass, operand));
        return;
    }
    if (instruction.op == SSA_WHILE || instruction.op == SSA_IF) {
        ssa_value mask = ssa_pass_value(pass, operand);
        for (int axis = 0; axis < AXES; axis++)
            if (note->needs_neighbour[axis])
                mask = ssa_binary(pass->to, SSA_OR, mask, neighbour_of(pass, operand, axis));
        instruction.operands[0] = mask;
        ssa_add(pass->to, &instruction);
        return;
    }
    ssa_pass_copy(pass, value);
    for (int axis = 0; axis < AXES; axis++) {
        if (note->needs_slope[axis])
            note->slope[axis] = add_slope(pass, value, axis);
        if (note->needs_neighbour[axis])
            note->neighbour[axis] = add_neighbour(pass, value, axis);
    }
}

void ssa_expand_derivatives(struct ssa_body *body, const bool *flat)
{
    struct ssa_pass pass;
    if (!ssa_has_op(body->code, SSA_DERIVATIVE) || !ssa_pass_begin(&pass, body, sizeof(struct note)))
        return;
    for (int sweeps = 1; sweep(&pass, flat, sweeps == MAX_SWEEPS); sweeps++)
        continue;
    find_branches(&pass);
    for (int axis = 0; axis < AXES; axis++)
        find_needs(&pass, axis);
    /* Leaves come first, since their neighbours must be in scope everywhere too. */
    for (int leaves = 1; leaves >= 0; leaves--)
        for (ssa_value value = 0; value < pass.count; value++)
            if (ssa_is_leaf(pass.from[value].op) == leaves)
                expand(&pass, value);
    const struct note *notes = pass.notes;
    for (ssa_value value = 0; value < pass.count; value++)
        for (int axis = 0; axis < AXES; axis++)
            if (pass.from[value].op == SSA_PHI && notes[value].needs_neighbour[axis])
                ssa_phi_next(pass.to, notes[value].neighbour[axis],
                             neighbour_of(&pass, pass.from[value].operands[1], axis));
    ssa_pass_end(&pass);
}
