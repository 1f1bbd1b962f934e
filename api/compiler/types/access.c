/* What a function may do to a part of one of its parameters. */
#include "api/compiler/types/check.h"

struct search {
    struct compilation *compilation;
    bool *is_searched; /* for each variable */
    const struct variable *variable;
    int first, count, access;
};

static void search_statements(struct search *search, const struct statement *statement);

static void search_parameter(struct search *search, const struct function *function, int parameter)
{
    const struct variable *outer = search->variable;
    search->variable = function->parameters[parameter].variable;
    if (!search->is_searched[search->variable->index]) {
        search->is_searched[search->variable->index] = true;
        search_statements(search, function->body);
    }
    search->variable = outer;
}

static bool is_sought(const struct search *search, const struct expression *expression)
{
    return expression->kind == EXPRESSION_VARIABLE && expression->variable == search->variable;
}

static void search_expression(struct search *search, const struct expression *expression, int access)
{
    if (!expression)
        return;
    compilation_check_stack(search->compilation, expression->token->site);
    compilation_spend(search->compilation, expression->token->site, 1);
    if (is_sought(search, expression))
        search->access |= access & ACCESS_READ;
    for (int i = 0; i < expression->count; i++) {
        const struct expression *operand = expression->operands[i];
        int use = ACCESS_READ;
        switch (expression->kind) {
        case EXPRESSION_MEMBER:
            if (is_sought(search, operand)) {
                if (expression->offset < search->first + search->count &&
                    search->first < expression->offset + expression->type->size)
                    search->access |= access;
                continue;
            }
            /* fall through */
        case EXPRESSION_SWIZZLE:
        case EXPRESSION_INDEX:
            use = i ? use : access;
            break;
        case EXPRESSION_ASSIGN:
        case EXPRESSION_POSTFIX:
            use = i ? use : ACCESS_WRITE | (expression->code == '=' ? 0 : ACCESS_READ);
            break;
        case EXPRESSION_CALL: {
            unsigned modifiers = expression->function->parameters[i].modifiers;
            if (is_sought(search, operand)) {
                search_parameter(search, expression->function, i);
                continue;
            }
            use = (modifiers & MODIFIER_IN ? ACCESS_READ : 0) | (modifiers & MODIFIER_OUT ? ACCESS_WRITE : 0);
            break;
        }
        case EXPRESSION_INTRINSIC:
            use = intrinsic_writes(expression->intrinsic, i) ? ACCESS_WRITE : use;
            break;
        default:
            break;
        }
        search_expression(search, operand, use);
    }
}

static void search_statements(struct search *search, const struct statement *statement)
{
    for (; statement; statement = statement->next) {
        compilation_check_stack(search->compilation, statement->token->site);
        compilation_spend(search->compilation, statement->token->site, 1);
        search_expression(search, statement->expression, ACCESS_READ);
        search_expression(search, statement->step, ACCESS_READ);
        search_statements(search, statement->body);
        search_statements(search, statement->otherwise);
    }
}

int parameter_access(struct compilation *compilation, const struct program *program,
                     const struct function *function, int parameter, int first, int count)
{
    struct search search = {compilation, NEW_ARRAY(compilation, bool, program->variable_count),
                            .first = first, .count = count};
    search_parameter(&search, function, parameter);
    return search.access;
}
