/* The code between a loop's PHIs and its WHILE runs once before the loop and again at the end of each round,
 * and reaches the body through PHIs. A round is then one stretch of code instead of two. */
#include "renderer/ssa/liveness.h"
#include "renderer/ssa/pass.h"

enum { MAX_CONDITION_COST = 24 };

struct note {
    bool rotates;    /* of a LOOP */
    ssa_value phi;   /* what stands for a value inside its loop */
    ssa_value given; /* to a PHI, for the condition's copy in hand */
};

static bool has_short_condition(const struct ssa_pass *pass, ssa_value loop)
{
    int cost = 0;
    for (ssa_value value = loop + 1; value < (ssa_value)pass->from[loop].extent; value++) {
        enum ssa_op op = pass->from[value].op;
        if (!ssa_is_arithmetic(op) && !ssa_is_leaf(op) && op != SSA_PHI)
            return false;
        cost += ssa_cost(op);
    }
    return cost <= MAX_CONDITION_COST;
}

/* Copies the condition, with each PHI's first or second operand in its place. */
static void copy_condition(struct ssa_pass *pass, ssa_value loop, int operand)
{
    struct note *notes = pass->notes;
    FOR_EACH_PHI(phi, pass->body->code, loop)
        notes[phi].given = ssa_pass_value(pass, pass->from[phi].operands[operand]);
    for (ssa_value value = loop + 1; value < (ssa_value)pass->from[loop].extent; value++)
        if (pass->from[value].op == SSA_PHI)
            pass->copies[value] = notes[value].given;
        else
            ssa_pass_copy(pass, value);
}

static void begin_loop(struct ssa_pass *pass, ssa_value loop)
{
    struct note *notes = pass->notes;
    copy_condition(pass, loop, 0);
    ssa_loop_begin(pass->to);
    for (ssa_value value = loop + 1; value < (ssa_value)pass->from[loop].extent; value++) {
        if (ssa_is_arithmetic(pass->from[value].op))
            pass->copies[value] = ssa_phi(pass->to, pass->copies[value]);
        else
            ssa_pass_copy(pass, value);
        notes[value].phi = pass->copies[value];
    }
}

static void end_round(struct ssa_pass *pass, ssa_value loop)
{
    const struct note *notes = pass->notes;
    copy_condition(pass, loop, 1);
    for (ssa_value value = loop + 1; value < (ssa_value)pass->from[loop].extent; value++) {
        if (ssa_is_arithmetic(pass->from[value].op))
            ssa_phi_next(pass->to, notes[value].phi, pass->copies[value]);
        pass->copies[value] = notes[value].phi;
    }
}

void ssa_rotate_loops(struct ssa_body *body)
{
    struct ssa_pass pass;
    if (!ssa_has_op(body->code, SSA_LOOP) || !ssa_pass_begin(&pass, body, sizeof(struct note)))
        return;
    struct note *notes = pass.notes;
    for (ssa_value value = 0; value < pass.count; value++) {
        const struct ssa_instruction *instruction = &pass.from[value];
        if (instruction->op == SSA_LOOP && has_short_condition(&pass, value)) {
            notes[value].rotates = true;
            begin_loop(&pass, value);
            value = (ssa_value)instruction->extent;
        } else if (instruction->op == SSA_REPEAT && notes[instruction->immediate].rotates) {
            end_round(&pass, (ssa_value)instruction->immediate);
        }
        ssa_pass_copy(&pass, value);
    }
    ssa_pass_end(&pass);
}
