#include "api/compiler/lower/lowering.h"

/* Skipping the rest of a block is only for speed, so it need not nest without end. */
enum { MAX_SKIP_DEPTH = 32 };

struct rest_of_block {
    struct branch branch;
    struct rest_of_block *outer;
};

/* What the builder and the linker's passes hold at once, roughly. */
enum { BYTES_PER_INSTRUCTION = 256, CHARGED_TOGETHER = 1024 };

void check_builder(struct lowering *lowering)
{
    for (; lowering->charged_instructions < ssa_builder_code(lowering->builder).count;
         lowering->charged_instructions += CHARGED_TOGETHER)
        compilation_charge(lowering->compilation, (size_t)CHARGED_TOGETHER * BYTES_PER_INSTRUCTION);
    enum ssa_build_status status = ssa_builder_status(lowering->builder);
    if (status == SSA_BUILD_TOO_LARGE)
        fail_over_limit(lowering->compilation, lowering->site, LIMIT_OF(max_shader_instructions));
    if (status == SSA_BUILD_OUT_OF_MEMORY)
        fail_for_resources(lowering->compilation);
}

static void lower_block(struct lowering *lowering, const struct statement *block)
{
    struct rest_of_block *rest = NULL;
    for (const struct statement *statement = block->body; statement; statement = statement->next) {
        ssa_value before = lowering->active;
        lower_statement(lowering, statement);
        if (never_holds(lowering, lowering->active))
            break;
        if (lowering->active != before && statement->next && lowering->branch_depth < MAX_SKIP_DEPTH) {
            struct rest_of_block *outer = rest;
            rest = SCRATCH(lowering, struct rest_of_block, 1);
            rest->outer = outer;
            begin_branch(lowering, &rest->branch, lowering->active);
        }
    }
    for (; rest; rest = rest->outer) {
        end_branch(lowering, &rest->branch, NULL, true);
        commit_branch(lowering, &rest->branch);
        lowering->active = rest->branch.still_active;
    }
}

static void lower_if(struct lowering *lowering, const struct statement *statement)
{
    ssa_value condition = *lower_expression(lowering, statement->expression), entry = lowering->active;
    ssa_value taken = both(lowering, entry, condition), passed = without(lowering, entry, condition);
    if (never_holds(lowering, taken) || never_holds(lowering, passed)) {
        const struct statement *side = never_holds(lowering, taken) ? statement->otherwise : statement->body;
        if (side)
            lower_statement(lowering, side);
        return;
    }
    struct branch first, second = {.still_active = passed};
    begin_branch(lowering, &first, taken);
    lower_statement(lowering, statement->body);
    end_branch(lowering, &first, NULL, false);
    if (statement->otherwise) {
        begin_branch(lowering, &second, passed);
        lower_statement(lowering, statement->otherwise);
        end_branch(lowering, &second, &first, never_holds(lowering, first.still_active));
    }
    commit_branch(lowering, statement->otherwise ? &second : &first);
    bool none_left = first.still_active == taken && second.still_active == passed;
    lowering->active = none_left ? entry : either(lowering, first.still_active, second.still_active);
}

/* Gives the lanes that fall out of its end. */
static ssa_value lower_case(struct lowering *lowering, const struct statement *body, ssa_value mask,
                            ssa_value entry)
{
    if (never_holds(lowering, mask))
        return mask;
    if (mask == entry) {
        lowering->active = entry;
        lower_statement(lowering, body);
        return lowering->active;
    }
    struct branch branch;
    begin_branch(lowering, &branch, mask);
    lower_statement(lowering, body);
    end_branch(lowering, &branch, NULL, false);
    commit_branch(lowering, &branch);
    return branch.still_active;
}

static ssa_value matches(struct lowering *lowering, ssa_value selector, const struct statement *label)
{
    spend(lowering, 1);
    return ssa_binary(lowering->builder, SSA_INT_EQUAL, selector,
                      ssa_word(lowering->builder, label->expression->bits));
}

static void lower_switch(struct lowering *lowering, const struct statement *statement)
{
    ssa_value selector = *lower_expression(lowering, statement->expression), entry = lowering->active;
    ssa_value none = ssa_truth(lowering->builder, false), unmatched = ssa_truth(lowering->builder, true);
    for (const struct statement *hoisted = statement->otherwise; hoisted; hoisted = hoisted->next)
        lower_statement(lowering, hoisted);
    for (const struct statement *label = statement->body; label; label = label->next)
        if (label->expression)
            unmatched = without(lowering, unmatched, matches(lowering, selector, label));

    struct target end, *outer = lowering->frame.break_to;
    open_target(lowering, &end, list_cells(lowering, statement->effects, 0));
    lowering->frame.break_to = &end;
    ssa_value falling = none, entering = none;
    for (const struct statement *label = statement->body; label; label = label->next) {
        entering =
            either(lowering, entering, label->expression ? matches(lowering, selector, label) : unmatched);
        unmatched = label->expression ? unmatched : none;
        if (label->body) {
            falling = lower_case(lowering, label->body,
                                 either(lowering, falling, both(lowering, entry, entering)), entry);
            entering = none;
        }
    }
    lowering->frame.break_to = outer;
    lowering->active =
        lowering->open_jumps == end.outer_jumps
            ? entry
            : either(lowering, falling, both(lowering, entry, either(lowering, entering, unmatched)));
    reach_target(lowering, &end);
}

static void lower_return(struct lowering *lowering, const struct statement *statement)
{
    if (statement->expression) {
        const ssa_value *value = lower_expression(lowering, statement->expression);
        for (int i = 0; i < statement->expression->type->size; i++)
            write_cell(lowering, &lowering->frame.result[i], value[i]);
    }
    if (lowering->frame.return_to)
        jump_to(lowering, lowering->frame.return_to);
}

void lower_statement(struct lowering *lowering, const struct statement *statement)
{
    struct memory_stack mark = lowering->compilation->scratch;
    lowering->site = statement->token->site;
    compilation_check_stack(lowering->compilation, lowering->site);
    spend(lowering, 1);
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        lower_block(lowering, statement);
        break;
    case STATEMENT_DECLARE:
        declare_cells(lowering, statement->variable,
                      statement->expression ? lower_expression(lowering, statement->expression) : NULL);
        break;
    case STATEMENT_IF:
        lower_if(lowering, statement);
        break;
    case STATEMENT_LOOP:
        lower_loop(lowering, statement);
        break;
    case STATEMENT_SWITCH:
        lower_switch(lowering, statement);
        break;
    case STATEMENT_BREAK:
        jump_to(lowering, lowering->frame.break_to);
        break;
    case STATEMENT_CONTINUE:
        jump_to(lowering, lowering->frame.continue_to);
        break;
    case STATEMENT_RETURN:
        lower_return(lowering, statement);
        break;
    case STATEMENT_DISCARD:
        discard_lanes(lowering, lowering->active);
        break;
    default:
        lower_expression(lowering, statement->expression);
    }
    check_builder(lowering);
    compilation_rewind(lowering->compilation, mark);
}
