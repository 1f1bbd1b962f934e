#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/pass.h"

/* A guess at whether the lanes of a vector agree is worth making only for this much work. */
enum { MIN_GUARDED_COST = 48, MAX_FACTORS = 64, COLORS = 3 };

/* Each has a bit for each candidate factor. */
struct factor_note {
    uint64_t zeroed_by, feeds;
};

static uint64_t zeroed_by(const struct ssa_pass *pass, const struct ssa_instruction *instruction)
{
    const struct factor_note *notes = pass->notes;
    uint64_t of[3] = {0};
    for (int k = 0; k < 3 && instruction->operands[k] != SSA_NONE; k++)
        of[k] = notes[instruction->operands[k]].zeroed_by;
    switch (instruction->op) {
    case SSA_CONSTANT:
        return instruction->immediate & ~SSA_SIGN_BIT ? 0 : UINT64_MAX;
    case SSA_MUL:
        return of[0] | of[1];
    case SSA_DIV:
        return of[0];
    case SSA_MAD:
        return (of[0] | of[1]) & of[2];
    case SSA_ADD:
    case SSA_SUB:
        return of[0] & of[1];
    case SSA_SELECT:
        return of[1] & of[2];
    default:
        return 0;
    }
}

/* Lists the results of READs outside loops and branches, and gives those that scale all three colours. */
static uint64_t find_factors(const struct ssa_pass *pass, ssa_value factors[MAX_FACTORS])
{
    struct factor_note *notes = pass->notes;
    int count = 0, depth = 0;
    uint64_t common = 0;
    for (ssa_value value = 0; value < pass->count; value++) {
        enum ssa_op op = pass->from[value].op;
        depth += (op == SSA_LOOP || op == SSA_IF) - (op == SSA_REPEAT || op == SSA_END_IF);
        notes[value].zeroed_by = zeroed_by(pass, &pass->from[value]);
        if (op == SSA_RESULT && !depth && count < MAX_FACTORS) {
            common |= notes[value].zeroed_by = notes[value].feeds = (uint64_t)1 << count;
            factors[count++] = value;
        }
    }
    for (int slot = 0; slot < COLORS; slot++)
        common &= pass->body->outputs[slot] == SSA_NONE ? 0 : notes[pass->body->outputs[slot]].zeroed_by;
    return common;
}

/* Of the factors, those whose own code leaves most of the work to be skipped. */
static uint64_t cheap_factors(const struct ssa_pass *pass, uint64_t factors)
{
    struct factor_note *notes = pass->notes;
    int64_t costs[MAX_FACTORS] = {0}, total = 0;
    for (ssa_value value = pass->count - 1; factors && value > 0; value--) {
        const struct ssa_instruction *instruction = &pass->from[value];
        for (int k = 0, count = ssa_operand_count(instruction); k < count; k++)
            notes[instruction->operands[k]].feeds |= notes[value].feeds;
        total += ssa_cost(instruction->op);
        for (uint64_t rest = notes[value].feeds & factors; rest; rest &= rest - 1)
            costs[__builtin_ctzll(rest)] += ssa_cost(instruction->op);
    }
    for (int k = 0; k < MAX_FACTORS; k++)
        if (2 * costs[k] > total || total - costs[k] < 2 * (int64_t)MIN_GUARDED_COST)
            factors &= ~((uint64_t)1 << k);
    return factors;
}

/* Where the factor is 0 the colour was 0 or NaN, and a NaN colour is stored as 0. */
void ssa_select_on_factor(struct ssa_body *body)
{
    struct ssa_pass pass;
    if (!ssa_has_op(body->code, SSA_READ) || !ssa_pass_begin(&pass, body, sizeof(struct factor_note)))
        return;
    ssa_value factors[MAX_FACTORS] = {0};
    uint64_t chosen = cheap_factors(&pass, find_factors(&pass, factors));
    for (ssa_value value = 0; value < pass.count; value++)
        ssa_pass_copy(&pass, value);
    ssa_value lit = ssa_truth(pass.to, true), colors[COLORS];
    for (uint64_t rest = chosen; rest; rest &= rest - 1) {
        ssa_value factor = pass.copies[factors[__builtin_ctzll(rest)]];
        lit = ssa_binary(pass.to, SSA_AND, lit, ssa_binary(pass.to, SSA_NOT_EQUAL, factor, 0));
    }
    for (int slot = 0; chosen && slot < COLORS; slot++)
        colors[slot] = ssa_select(pass.to, lit, pass.copies[body->outputs[slot]], 0);
    ssa_pass_end(&pass);
    if (chosen)
        memcpy(body->outputs, colors, sizeof colors);
}

/* SELECTs on one mask in one scope form a group, named by the first. A side is twice that, plus 1 for the
 * side where the mask does not hold. */
enum { UNSEEN = 0, ALWAYS = -1 };

struct guard_note {
    ssa_value scope;
    ssa_value group;        /* of a SELECT */
    ssa_value latest_group; /* of a mask */
    int side;               /* the only one that needs it */
    ssa_value next;         /* of its side */
    struct {
        ssa_value first;
        int64_t cost;
    } sides[2]; /* of a group */
};

static void find_groups(const struct ssa_pass *pass)
{
    struct guard_note *notes = pass->notes;
    ssa_value scope = 0;
    for (ssa_value value = 0; value < pass->count; value++) {
        const struct ssa_instruction *instruction = &pass->from[value];
        notes[value].scope = scope;
        /* What follows a WHILE is a scope of its own: the code before it may be used after the loop. */
        if (instruction->op == SSA_LOOP || instruction->op == SSA_IF || instruction->op == SSA_WHILE)
            scope = value;
        else if (instruction->op == SSA_REPEAT || instruction->op == SSA_END_IF)
            scope = notes[instruction->immediate].scope;
        if (instruction->op == SSA_SELECT) {
            ssa_value *group = &notes[instruction->operands[0]].latest_group;
            if (!*group || notes[*group].scope != scope)
                *group = value;
            notes[value].group = *group;
        }
    }
}

static void need_on(struct guard_note *note, int side)
{
    note->side = note->side == UNSEEN || note->side == side ? side : ALWAYS;
}

static void find_sides(const struct ssa_pass *pass)
{
    struct guard_note *notes = pass->notes;
    for (int slot = 0; slot < pass->body->output_count; slot++)
        if (pass->body->outputs[slot] != SSA_NONE)
            notes[pass->body->outputs[slot]].side = ALWAYS;
    for (ssa_value value = 0; value < pass->count; value++)
        if (pass->from[value].op == SSA_PHI)
            notes[pass->from[value].operands[1]].side = ALWAYS;
    for (ssa_value value = pass->count - 1; value >= 0; value--) {
        const struct ssa_instruction *instruction = &pass->from[value];
        struct guard_note *note = &notes[value];
        ssa_value group = note->side / 2;
        bool movable =
            !ssa_is_leaf(instruction->op) && !ssa_is_control(instruction->op) && instruction->op != SSA_MERGE;
        if (note->side <= UNSEEN || !movable || value >= group || note->scope != notes[group].scope ||
            notes[group].side != ALWAYS) {
            note->side = ALWAYS;
        } else {
            note->next = notes[group].sides[note->side % 2].first;
            notes[group].sides[note->side % 2].first = value;
            notes[group].sides[note->side % 2].cost += ssa_cost(instruction->op);
        }
        for (int k = 0, count = ssa_operand_count(instruction); k < count; k++) {
            bool chooses = instruction->op == SSA_SELECT && note->side == ALWAYS && k > 0;
            need_on(&notes[instruction->operands[k]], chooses ? 2 * note->group + k - 1 : note->side);
        }
    }
}

static bool is_guarded(const struct ssa_pass *pass, ssa_value value)
{
    const struct guard_note *notes = pass->notes;
    int side = notes[value].side;
    /* A READ's results stay with it. */
    if (pass->from[value].op == SSA_RESULT && notes[pass->from[value].operands[0]].side != side)
        return false;
    return side > UNSEEN && notes[side / 2].sides[side % 2].cost >= MIN_GUARDED_COST;
}

static ssa_value mask_of_side(struct ssa_pass *pass, ssa_value select, int side)
{
    ssa_value mask = ssa_pass_value(pass, pass->from[select].operands[0]);
    return side ? ssa_unary(pass->to, SSA_NOT, mask) : mask;
}

static void copy_select(struct ssa_pass *pass, ssa_value value)
{
    const struct guard_note *notes = pass->notes, *note = &notes[value];
    const ssa_value *operands = pass->from[value].operands;
    for (int side = 0; side < 2; side++) {
        if (note->sides[side].cost < MIN_GUARDED_COST)
            continue;
        ssa_if_begin(pass->to, mask_of_side(pass, value, side));
        for (ssa_value moved = note->sides[side].first; moved; moved = notes[moved].next)
            if (is_guarded(pass, moved))
                ssa_pass_copy(pass, moved);
        ssa_if_end(pass->to);
    }
    bool guarded[2] = {is_guarded(pass, operands[1]), is_guarded(pass, operands[2])};
    if (!guarded[0] && !guarded[1]) {
        ssa_pass_copy(pass, value);
        return;
    }
    ssa_value result = guarded[0] && guarded[1] ? 0 : ssa_pass_value(pass, operands[guarded[0] ? 2 : 1]);
    for (int side = 0; side < 2; side++)
        if (guarded[side]) {
            ssa_value inside = pass->copies[operands[1 + side]];
            result = ssa_merge(pass->to, mask_of_side(pass, value, side), inside, result);
        }
    pass->copies[value] = result;
}

void ssa_guard_selects(struct ssa_body *body)
{
    struct ssa_pass pass;
    if (!ssa_has_op(body->code, SSA_SELECT) || !ssa_pass_begin(&pass, body, sizeof(struct guard_note)))
        return;
    find_groups(&pass);
    find_sides(&pass);
    for (ssa_value value = 0; value < pass.count; value++) {
        if (is_guarded(&pass, value))
            continue;
        if (pass.from[value].op == SSA_SELECT)
            copy_select(&pass, value);
        else
            ssa_pass_copy(&pass, value);
    }
    ssa_pass_end(&pass);
}
