/* Loops are unrolled if their rounds can be counted and are few for their size; the rest stay loops. */
#include "api/compiler/lower/lowering.h"
#include "api/compiler/lower/spelling.h"

/* In the type checker's rough instructions. Unrolling spares a local array its chains of selects, so a loop
 * that indexes one is worth more. */
enum {
    FEW_ROUNDS = 32,
    SMALL_LOOP = 1000,
    SMALL_NEST = 4000,
    LARGE_NEST = 16000,
    MOST_ROUNDS = 1024,
    UNCOUNTED = -1
};

enum { CHOICE_DEPTH = 6 };

static ssa_value lower_test(struct lowering *lowering, const struct statement *statement)
{
    return statement->expression ? *lower_expression(lowering, statement->expression)
                                 : ssa_truth(lowering->builder, true);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int most_unrolled_rounds(const struct lowering *lowering, const struct loop *loop)
{
    int64_t room = lowering->compilation->request->limits->max_shader_instructions,
            weight = loop->weight * lowering->copies;
    int64_t rounds =
        least(least(FEW_ROUNDS, SMALL_LOOP / loop->weight), least(SMALL_NEST, room / 8) / weight);
    if (loop->indexes_objects)
        rounds = MOST_ROUNDS;
    else if (loop->hint == HINT_LOOP)
        rounds = 0;
    else if (loop->hint == HINT_UNROLL || loop->indexes_locals)
        rounds = least(MOST_ROUNDS, least(LARGE_NEST, room / 8) / weight);
    return rounds > 1 ? (int)rounds : 1;
}

/* Runs the test and the step alone. They must give constants, and read nothing that the body writes. */
static int count_rounds(struct lowering *lowering, const struct statement *statement)
{
    const struct loop *loop = statement->loop;
    if (!statement->expression)
        return UNCOUNTED;
    struct cell_list written = list_cells(lowering, &loop->body_effects, 0);
    for (int i = 0; i < written.count; i++)
        written.cells[i]->watchers++;
    bool outer_read = lowering->read_watched;
    lowering->read_watched = false;
    struct region region = begin_region(lowering);

    int rounds = !loop->tests_first;
    for (int most = most_unrolled_rounds(lowering, loop);; rounds++) {
        uint32_t holds;
        if (loop->most_rounds && rounds == loop->most_rounds && rounds <= most)
            break;
        if (rounds > most || !ssa_is_constant(lowering->builder, lower_test(lowering, statement), &holds) ||
            lowering->read_watched) {
            rounds = UNCOUNTED;
            break;
        }
        if (!holds)
            break;
        if (statement->step)
            lower_expression(lowering, statement->step);
    }

    undo_region(lowering, region);
    lowering->read_watched |= outer_read;
    for (int i = 0; i < written.count; i++)
        written.cells[i]->watchers--;
    return rounds;
}

static void lower_body(struct lowering *lowering, const struct statement *statement)
{
    struct target end, *outer = lowering->frame.continue_to;
    open_target(lowering, &end,
                statement->loop->may_continue ? list_cells(lowering, &statement->loop->body_effects, 0)
                                              : (struct cell_list){0});
    lowering->frame.continue_to = &end;
    lower_statement(lowering, statement->body);
    lowering->frame.continue_to = outer;
    reach_target(lowering, &end);
}

/* The test and the step stay outside the branches, so that the counter stays a constant. */
static void unroll(struct lowering *lowering, const struct statement *statement, int rounds,
                   struct target *exit)
{
    int64_t outer_copies = lowering->copies;
    lowering->copies = least(outer_copies * (rounds ? rounds : 1), LARGE_NEST);
    open_target(lowering, exit,
                statement->loop->may_break ? list_cells(lowering, statement->effects, 0)
                                           : (struct cell_list){0});
    if (statement->loop->tests_first)
        lower_test(lowering, statement);
    for (int round = 0; round < rounds; round++) {
        struct memory_stack mark = lowering->compilation->scratch;
        if (lowering->active == exit->entry_active) {
            lower_body(lowering, statement);
        } else {
            struct branch branch;
            begin_branch(lowering, &branch, lowering->active);
            lower_body(lowering, statement);
            end_branch(lowering, &branch, NULL, true);
            commit_branch(lowering, &branch);
            lowering->active = branch.still_active;
        }
        if (never_holds(lowering, lowering->active))
            break;
        if (statement->step)
            lower_expression(lowering, statement->step);
        lower_test(lowering, statement);
        compilation_rewind(lowering->compilation, mark);
    }
    reach_target(lowering, exit);
    lowering->copies = outer_copies;
}

/* What goes from one round to the next: the variables, then what the lanes that have left have saved. */
static struct cell_list list_carried(struct lowering *lowering, const struct effects *effects,
                                     struct target *exit)
{
    struct target *returns = effects->returns ? lowering->frame.return_to : NULL;
    int count = exit->needed.count, room = 2 * count + (returns ? returns->needed.count : 0) + 2;
    struct cell_list carried = {SCRATCH(lowering, struct cell *, room), 0, ++lowering->list_count};
    for (int i = 0; i < count; i++) {
        add_cells(&carried, exit->needed.cells[i], 1);
        exit->saved[i].value = exit->needed.cells[i]->value;
    }
    add_cells(&carried, exit->saved, count);
    if (returns) {
        add_cells(&carried, returns->saved, returns->needed.count);
        add_cells(&carried, &returns->arrived, 1);
    }
    if (effects->discards)
        add_cells(&carried, &lowering->kept, 1);
    return carried;
}

static void leave_unless(struct lowering *lowering, struct target *exit, ssa_value condition)
{
    /* The lanes that stay will save again, so they need not be masked out. */
    if (!never_holds(lowering, without(lowering, lowering->active, condition)))
        save_for_target(lowering, exit, lowering->active);
    lowering->active = both(lowering, lowering->active, condition);
}

/* Whether a value is chosen only between a phi and one other value, which it gives. */
static bool chooses_one_value(struct ssa_code code, ssa_value value, ssa_value phi, ssa_value *other,
                              int depth)
{
    const struct ssa_instruction *made = &code.instructions[value];
    if (depth > 0 && value > phi && (made->op == SSA_SELECT || made->op == SSA_MERGE))
        return chooses_one_value(code, made->operands[1], phi, other, depth - 1) &&
               chooses_one_value(code, made->operands[2], phi, other, depth - 1);
    if (value != phi && *other == SSA_NONE)
        *other = value;
    return value == phi || value == *other;
}

/* If the function's first returns are in this loop and all give what was known before it, as in `return
 * true`, the loop need not carry that. */
static ssa_value saved_by_returns(const struct lowering *lowering, ssa_value phi, ssa_value first_in_loop)
{
    struct ssa_code code = ssa_builder_code(lowering->builder);
    ssa_value other = SSA_NONE;
    if (code.instructions[phi].op != SSA_PHI ||
        !chooses_one_value(code, code.instructions[phi].operands[1], phi, &other, CHOICE_DEPTH) ||
        other == SSA_NONE)
        return phi;
    return other < first_in_loop || ssa_is_constant(lowering->builder, other, NULL) ? other : phi;
}

/* `done` counts the rounds so far, where those are limited. */
static ssa_value goes_on(struct lowering *lowering, const struct statement *statement, ssa_value done)
{
    struct ssa_builder *builder = lowering->builder;
    ssa_value holds = lower_test(lowering, statement);
    return done == SSA_NONE ? holds
                            : both(lowering, holds, OP(INT_LESS, done, WORD(statement->loop->most_rounds)));
}

static void repeat(struct lowering *lowering, const struct statement *statement, struct target *exit)
{
    struct ssa_builder *builder = lowering->builder;
    open_target(lowering, exit, list_cells(lowering, statement->effects, 0));
    struct cell_list carried = list_carried(lowering, statement->effects, exit);
    ssa_value *phis = SCRATCH(lowering, ssa_value, carried.count),
              *last = SCRATCH(lowering, ssa_value, carried.count);
    for (int i = 0; i < carried.count; i++)
        phis[i] = carried.cells[i]->value == SSA_NONE ? zero_of(lowering, carried.cells[i]->scalar)
                                                      : carried.cells[i]->value;
    ssa_value entering = both(lowering, lowering->active, lowering->kept.value);
    ssa_value none_done = statement->loop->most_rounds ? WORD(0) : SSA_NONE;

    struct region region = begin_region(lowering);
    ssa_loop_begin(builder);
    ssa_value active = lowering->active = ssa_phi(builder, entering);
    ssa_value done = none_done == SSA_NONE ? SSA_NONE : ssa_phi(builder, none_done);
    for (int i = 0; i < carried.count; i++) {
        if (carried.cells[i]->scalar != SCALAR_OBJECT)
            phis[i] = ssa_phi(builder, phis[i]);
        write_cell(lowering, carried.cells[i], phis[i]);
    }
    if (statement->loop->tests_first)
        leave_unless(lowering, exit, goes_on(lowering, statement, done));
    for (int i = 0; i < carried.count; i++)
        last[i] = carried.cells[i]->value;
    ssa_while(builder, lowering->active);

    if (!never_holds(lowering, lowering->active))
        lower_body(lowering, statement);
    if (statement->step && !never_holds(lowering, lowering->active))
        lower_expression(lowering, statement->step);
    ssa_value next_done = done == SSA_NONE ? SSA_NONE : OP(INT_ADD, done, WORD(1));
    if (!statement->loop->tests_first && !never_holds(lowering, lowering->active))
        leave_unless(lowering, exit, goes_on(lowering, statement, next_done));
    if (done != SSA_NONE)
        ssa_phi_next(builder, done, next_done);
    ssa_phi_next(builder, active,
                 statement->effects->discards ? both(lowering, lowering->active, lowering->kept.value)
                                              : lowering->active);
    for (int i = 0; i < carried.count; i++) {
        if (carried.cells[i]->scalar != SCALAR_OBJECT)
            ssa_phi_next(builder, phis[i], carried.cells[i]->value);
        else if (carried.cells[i]->value != phis[i])
            fail_at(lowering->compilation, statement->token->site,
                    "this loop changes which texture a variable holds, so its rounds must be a constant");
    }
    ssa_loop_end(builder);
    undo_region(lowering, region);

    int count = exit->needed.count;
    for (int i = count; i < carried.count; i++) {
        struct cell *cell = carried.cells[i < 2 * count ? i - count : i];
        write_cell(lowering, cell,
                   cell->value == SSA_NONE ? saved_by_returns(lowering, last[i], active) : last[i]);
    }
    lowering->open_jumps -= exit->jump_count;
    lowering->active = lowering->open_jumps == exit->outer_jumps
                           ? exit->entry_active
                           : without(lowering, exit->entry_active, lowering->frame.return_to->arrived.value);
}

void lower_loop(struct lowering *lowering, const struct statement *statement)
{
    int rounds = count_rounds(lowering, statement);
    struct target exit, *outer = lowering->frame.break_to;
    lowering->frame.break_to = &exit;
    if (rounds == UNCOUNTED)
        repeat(lowering, statement, &exit);
    else
        unroll(lowering, statement, rounds, &exit);
    lowering->frame.break_to = outer;
}
