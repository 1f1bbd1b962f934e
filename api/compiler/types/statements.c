#include "api/compiler/types/checker.h"

#include <math.h>

enum { USUAL_ROUNDS = 4, MOST_GUESSED_ROUNDS = 64, MAX_WEIGHT = 1 << 24 };

/* A list of statements as it grows. */
struct sequence {
    struct statement **end;
};

static void check_statement(struct checker *checker, const struct node *node, struct sequence *sequence);

static struct statement *new_statement(struct checker *checker, enum statement_kind kind,
                                       const struct token *token)
{
    struct statement *statement = NEW(checker->compilation, struct statement);
    statement->kind = kind;
    statement->token = token;
    return statement;
}

static struct statement *add_statement(struct checker *checker, struct sequence *sequence,
                                       enum statement_kind kind, const struct token *token)
{
    struct statement *statement = *sequence->end = new_statement(checker, kind, token);
    sequence->end = &statement->next;
    return statement;
}

struct statement *check_block(struct checker *checker, const struct node *node)
{
    struct statement *block = new_statement(checker, STATEMENT_BLOCK, node->token);
    struct sequence sequence = {&block->body};
    struct scope scope;
    open_scope(checker, &scope);
    if (node->kind != NODE_BLOCK)
        check_statement(checker, node, &sequence);
    else
        for (const struct node *item = node->first; item; item = item->next)
            check_statement(checker, item, &sequence);
    close_scope(checker);
    return block;
}

/* A case may use what an earlier one declares, so a switch declares its variables before them all. */
static void declare_local(struct checker *checker, struct variable *variable, struct sequence *sequence)
{
    struct statement *owner = checker->at.scope->switch_statement;
    if (!owner) {
        struct statement *statement = add_statement(checker, sequence, STATEMENT_DECLARE, variable->name);
        statement->variable = variable;
        statement->expression = variable->initializer;
        return;
    }
    struct statement *hoisted = new_statement(checker, STATEMENT_DECLARE, variable->name);
    hoisted->variable = variable;
    hoisted->next = owner->otherwise;
    owner->otherwise = hoisted;
    if (variable->initializer) {
        bool is_const = variable->is_const;
        variable->is_const = false;
        add_statement(checker, sequence, STATEMENT_EXPRESSION, variable->name)->expression = new_assignment(
            checker, variable->name, use_variable(checker, variable->name, variable), variable->initializer);
        variable->is_const = is_const;
    }
}

static const struct expression *check_condition(struct checker *checker, const struct node *node)
{
    return convert(checker, check_expression(checker, node), scalar_type(SCALAR_BOOL), "a condition");
}

static struct effects effects_since(const struct checker *checker, const struct position *start,
                                    int first_inner)
{
    return (struct effects){checker->at.writes, start->writes, first_inner,
                            checker->at.return_count > start->return_count,
                            checker->at.discard_count > start->discard_count};
}

/* Only to weigh a loop within another: the N of `i < N`. */
static int64_t guess_rounds(struct checker *checker, const struct expression *condition)
{
    double bound;
    if (!condition || condition->kind != EXPRESSION_BINARY ||
        !evaluate_constant(checker, condition->operands[1], &bound) || fabs(bound) < 2)
        return USUAL_ROUNDS;
    return (int64_t)fmin(fabs(bound), MOST_GUESSED_ROUNDS);
}

static void mark_counters(const struct write *write, const struct write *end, struct statement *loop)
{
    for (; write != end; write = write->earlier)
        write->variable->counted_loop = loop;
}

static void check_rounds(struct checker *checker, const struct node *node, struct statement *statement)
{
    struct loop *loop = statement->loop = NEW(checker->compilation, struct loop);
    struct position start = checker->at;
    int first_inner = checker->program.variable_count;
    loop->hint = (enum loop_hint)node->code;
    double most;
    if (node->most_rounds &&
        evaluate_constant(checker, check_expression(checker, node->most_rounds), &most) && most >= 1)
        loop->most_rounds = (int)fmin(most, INT32_MAX);
    loop->tests_first = node->kind == NODE_FOR;
    statement->expression = node->first ? check_condition(checker, node->first) : NULL;
    statement->step = node->third ? check_expression(checker, node->third) : NULL;

    struct position body_start = checker->at;
    mark_counters(body_start.writes, start.writes, statement);
    checker->at.loop_depth++;
    statement->body = check_block(checker, node->second);
    checker->at.loop_depth--;
    mark_counters(body_start.writes, start.writes, NULL);

    loop->may_break = checker->at.break_count > start.break_count;
    loop->may_continue = checker->at.continue_count > start.continue_count;
    loop->body_effects = effects_since(checker, &body_start, first_inner);
    statement->effects = NEW(checker->compilation, struct effects);
    *statement->effects = effects_since(checker, &start, first_inner);
    loop->weight =
        checker->at.weight - start.weight < MAX_WEIGHT ? checker->at.weight - start.weight + 1 : MAX_WEIGHT;
    checker->at.weight = start.weight + loop->weight * guess_rounds(checker, statement->expression);
}

/* As in Unity's HLSL, a loop's variable lives on after it. Cg's did not, so it gives way to one of another
 * type. */
static void keep_counters(struct checker *checker, const struct symbol *counter)
{
    for (; counter; counter = counter->next_in_scope) {
        const struct symbol *outer = find_symbol(checker, counter->token, SYMBOL_VARIABLE);
        if (counter->kind != SYMBOL_VARIABLE ||
            (outer && !outer->is_counter &&
             !same_type(outer->variable->type, counter->variable->type, false)))
            continue;
        struct symbol *kept = add_symbol(checker, counter->token->name, counter->token, SYMBOL_VARIABLE);
        kept->variable = counter->variable;
        kept->is_counter = true;
    }
}

static void check_loop(struct checker *checker, const struct node *node, struct sequence *sequence)
{
    struct scope scope;
    open_scope(checker, &scope);
    scope.switch_statement = scope.outer->switch_statement;
    if (node->start)
        check_statement(checker, node->start, sequence);
    check_rounds(checker, node, add_statement(checker, sequence, STATEMENT_LOOP, node->token));
    close_scope(checker);
    keep_counters(checker, scope.symbols);
}

static const struct expression *check_label(struct checker *checker, const struct node *node,
                                            const struct statement *cases)
{
    const struct expression *label = NULL;
    if (node->first)
        label = new_constant(checker, node->token, SCALAR_INT,
                             (uint32_t)check_constant_integer(checker, node->first, "a case"));
    for (; cases; cases = cases->next) {
        spend(checker, node->token, 1);
        if (label && cases->expression ? cases->expression->bits == label->bits : cases->expression == label)
            FAIL(checker, node->token, "this switch already has this case, on line %d",
                 cases->token->site.line);
    }
    return label;
}

static void check_switch(struct checker *checker, const struct node *node, struct statement *statement)
{
    statement->expression =
        convert(checker, check_expression(checker, node->first), scalar_type(SCALAR_INT), "a switch");
    struct position start = checker->at;
    int first_inner = checker->program.variable_count;
    struct scope scope;
    open_scope(checker, &scope);
    scope.switch_statement = statement;
    checker->at.switch_depth++;
    struct statement *last_case = NULL, *unreached = NULL;
    struct sequence cases = {&statement->body}, sequence = {&unreached};
    for (const struct node *item = node->second; item; item = item->next) {
        if (item->kind == NODE_CASE) {
            const struct expression *label = check_label(checker, item, statement->body);
            last_case = add_statement(checker, &cases, STATEMENT_CASE, item->token);
            last_case->expression = label;
            continue;
        }
        if (last_case && !last_case->body) {
            last_case->body = new_statement(checker, STATEMENT_BLOCK, item->token);
            sequence.end = &last_case->body->body;
        }
        check_statement(checker, item, &sequence);
    }
    checker->at.switch_depth--;
    close_scope(checker);
    statement->effects = NEW(checker->compilation, struct effects);
    *statement->effects = effects_since(checker, &start, first_inner);
}

static void check_return(struct checker *checker, const struct node *node, struct sequence *sequence)
{
    const struct function *function = checker->at.function;
    const struct expression *value = node->first ? check_expression(checker, node->first) : NULL;
    bool is_void = function->result->kind == TYPE_VOID;
    if (is_void && value && value->type->kind != TYPE_VOID)
        FAIL(checker, node->token, "'%s' is void, so it cannot return a value", function->name->name->text);
    if (!is_void && !value)
        FAIL(checker, node->token, "'%s' must return a %s", function->name->name->text,
             NAME_OF(checker, function->result));
    add_statement(checker, sequence, STATEMENT_RETURN, node->token)->expression =
        is_void ? value : convert(checker, value, function->result, "the function's result");
    checker->at.return_count++;
}

static void check_statement(struct checker *checker, const struct node *node, struct sequence *sequence)
{
    compilation_check_stack(checker->compilation, node->token->site);
    struct statement *statement;
    switch (node->kind) {
    case NODE_BLOCK:
        statement = *sequence->end = check_block(checker, node);
        sequence->end = &statement->next;
        break;
    case NODE_DECLARATION:
        for (const struct declaration *declaration = node->declarations; declaration;
             declaration = declaration->next) {
            const struct symbol *symbol = declare(checker, declaration);
            if (symbol)
                declare_local(checker, symbol->variable, sequence);
        }
        break;
    case NODE_IF:
        statement = add_statement(checker, sequence, STATEMENT_IF, node->token);
        statement->expression = check_condition(checker, node->first);
        statement->body = check_block(checker, node->second);
        statement->otherwise = node->third ? check_block(checker, node->third) : NULL;
        break;
    case NODE_FOR:
    case NODE_DO:
        check_loop(checker, node, sequence);
        break;
    case NODE_SWITCH:
        check_switch(checker, node, add_statement(checker, sequence, STATEMENT_SWITCH, node->token));
        break;
    case NODE_CASE:
        FAIL(checker, node->token, "'%s' belongs directly inside a switch", node->token->name->text);
    case NODE_BREAK:
        if (!checker->at.loop_depth && !checker->at.switch_depth)
            FAIL(checker, node->token, "'break' belongs inside a loop or a switch");
        add_statement(checker, sequence, STATEMENT_BREAK, node->token);
        checker->at.break_count++;
        break;
    case NODE_CONTINUE:
        if (!checker->at.loop_depth)
            FAIL(checker, node->token, "'continue' belongs inside a loop");
        add_statement(checker, sequence, STATEMENT_CONTINUE, node->token);
        checker->at.continue_count++;
        break;
    case NODE_RETURN:
        check_return(checker, node, sequence);
        break;
    case NODE_DISCARD:
        add_statement(checker, sequence, STATEMENT_DISCARD, node->token);
        checker->at.discard_count++;
        break;
    default:
        add_statement(checker, sequence, STATEMENT_EXPRESSION, node->token)->expression =
            check_expression(checker, node->first);
    }
}
