/* Operators. */
#include "api/compiler/types/checker.h"

static const struct expression *check_operand(struct checker *checker, const struct node *node,
                                              const struct token *sign)
{
    const struct expression *value = check_expression(checker, node);
    if (!is_numeric(value->type))
        FAIL(checker, sign, "'%s' works on numbers, vectors and matrices, but not on %s", sign->name->text,
             NAME_OF(checker, value->type));
    return value;
}

static bool is_comparison(int code)
{
    return binary_precedence(code) == binary_precedence('<') || code == CODE_EQUAL || code == CODE_NOT_EQUAL;
}

static void require_integers(struct checker *checker, const struct token *sign, const struct type *type)
{
    if (is_float(type->scalar))
        FAIL(checker, sign, "'%s' works on int and uint, but not on %s", sign->name->text,
             NAME_OF(checker, type));
}

static const struct type *meet(struct checker *checker, const struct token *sign, const struct type *a,
                               const struct type *b)
{
    const struct type *shape = common_shape(a, b);
    if (!shape)
        FAIL(checker, sign, "'%s' cannot combine %s with %s%s", sign->name->text, NAME_OF(checker, a),
             NAME_OF(checker, b), sign->name->text[0] == '*' ? "; for a matrix product, use mul()" : "");
    return shape;
}

/* The type that both operands are converted to. */
static const struct type *operation_type(struct checker *checker, const struct node *node,
                                         const struct expression *a, const struct expression *b)
{
    int code = node->code;
    bool shifts = code == CODE_SHIFT_LEFT || code == CODE_SHIFT_RIGHT;
    if (shifts || code == '&' || code == '|' || code == '^') {
        require_integers(checker, node->token, a->type);
        require_integers(checker, node->token, b->type);
    }
    enum scalar scalar = shifts ? a->type->scalar : common_scalar(a, b);
    scalar = code == CODE_AND || code == CODE_OR ? SCALAR_BOOL : scalar == SCALAR_BOOL ? SCALAR_INT : scalar;
    return with_scalar(meet(checker, node->token, a->type, b->type), scalar);
}

static struct expression *new_pair(struct checker *checker, enum expression_kind kind,
                                   const struct token *token, const struct type *type,
                                   const struct expression *a, const struct expression *b)
{
    struct expression *pair = new_expression(checker, kind, token, type, 2);
    pair->operands[0] = a;
    pair->operands[1] = b;
    return pair;
}

static const struct expression *check_binary(struct checker *checker, const struct node *node)
{
    if (node->code == ',') {
        const struct expression *a = check_expression(checker, node->first),
                                *b = check_expression(checker, node->second);
        return new_pair(checker, EXPRESSION_COMMA, node->token, b->type, a, b);
    }
    const struct expression *a = check_operand(checker, node->first, node->token);
    const struct expression *b = check_operand(checker, node->second, node->token);
    const struct type *type = operation_type(checker, node, a, b);
    a = convert(checker, a, type, "the operator");
    b = convert(checker, b, type, "the operator");
    struct expression *result =
        new_pair(checker, EXPRESSION_BINARY, node->token,
                 is_comparison(node->code) ? with_scalar(type, SCALAR_BOOL) : type, a, b);
    result->code = node->code;
    checker->at.weight += type->size;
    return result;
}

static const struct expression *check_unary(struct checker *checker, const struct node *node)
{
    const struct expression *value = check_operand(checker, node->first, node->token);
    enum scalar scalar = value->type->scalar;
    if (node->code == '~')
        require_integers(checker, node->token, value->type);
    const struct type *type = with_scalar(value->type, node->code == '!'       ? SCALAR_BOOL
                                                       : scalar == SCALAR_BOOL ? SCALAR_INT
                                                                               : scalar);
    if (node->code == '+')
        return cast(checker, node->token, value, type);
    struct expression *result = new_expression(checker, EXPRESSION_UNARY, node->token, type, 1);
    result->operands[0] = convert(checker, value, type, "the operator");
    result->code = node->code;
    return result;
}

const struct expression *new_assignment(struct checker *checker, const struct token *token,
                                        const struct expression *target, const struct expression *value)
{
    record_write(checker, target);
    struct expression *result = new_pair(checker, EXPRESSION_ASSIGN, token, target->type, target,
                                         convert(checker, value, target->type, "the left side of '='"));
    result->code = '=';
    return result;
}

/* Also ++ and --, with no second operand. */
static const struct expression *check_update(struct checker *checker, const struct node *node)
{
    const struct expression *target = check_operand(checker, node->first, node->token);
    const struct expression *value = node->second ? check_operand(checker, node->second, node->token)
                                                  : new_constant(checker, node->token, SCALAR_INT, 1);
    const struct type *type = operation_type(checker, node, target, value);
    if (conversion_cost(type, target->type) == COST_IMPOSSIBLE)
        convert(checker, value, target->type,
                compilation_format(checker->compilation, "the left side of '%s'", node->token->name->text));
    record_write(checker, target);
    struct expression *result =
        new_pair(checker, node->kind == NODE_POSTFIX ? EXPRESSION_POSTFIX : EXPRESSION_ASSIGN, node->token,
                 target->type, target, convert(checker, value, type, "the operator"));
    result->code = node->second ? node->code : node->code == CODE_INCREMENT ? '+' : '-';
    checker->at.weight += type->size;
    return result;
}

static const struct expression *check_assignment(struct checker *checker, const struct node *node)
{
    const struct expression *target = check_expression(checker, node->first);
    return new_assignment(checker, node->token, target, check_expression(checker, node->second));
}

static const struct expression *check_conditional(struct checker *checker, const struct node *node)
{
    const struct expression *test = check_operand(checker, node->first, node->token);
    const struct expression *a = check_expression(checker, node->second),
                            *b = check_expression(checker, node->third);
    const struct type *type = a->type, *test_type = scalar_type(SCALAR_BOOL);
    if (is_numeric(a->type) && is_numeric(b->type)) {
        type = meet(checker, node->token, test->type, meet(checker, node->token, a->type, b->type));
        type = with_scalar(type, common_scalar(a, b));
        test_type = test->type->size == 1 ? test_type : with_scalar(type, SCALAR_BOOL);
    } else if (!same_type(a->type, b->type, false)) {
        FAIL(checker, node->token, "the two values after '?' are of different types, %s and %s",
             NAME_OF(checker, a->type), NAME_OF(checker, b->type));
    }
    struct expression *result = new_expression(checker, EXPRESSION_CONDITIONAL, node->token, type, 3);
    result->operands[0] = convert(checker, test, test_type, "the condition");
    result->operands[1] = is_numeric(type) ? convert(checker, a, type, "'?'") : a;
    result->operands[2] = is_numeric(type) ? convert(checker, b, type, "'?'") : b;
    checker->at.weight += type->size;
    return result;
}

static const struct expression *check_cast(struct checker *checker, const struct node *node)
{
    const struct type *type = resolve_type(checker, node->type);
    if (node->first->kind == NODE_LIST)
        return check_initializer(checker, node->first, type, node->second, "");
    const struct expression *value = check_expression(checker, node->first);
    return cast(checker, node->token, value, add_dimensions(checker, type, node->second, value->type->size));
}

static const struct expression *check_construction(struct checker *checker, const struct node *node)
{
    struct arguments arguments = check_arguments(checker, node->token, node->first);
    return construct(checker, node->token, resolve_type(checker, node->type), arguments.values,
                     arguments.count);
}

const struct expression *check_expression(struct checker *checker, const struct node *node)
{
    compilation_check_stack(checker->compilation, node->token->site);
    switch (node->kind) {
    case NODE_NUMBER:
        return check_number(checker, node->token);
    case NODE_TRUTH:
        return new_constant(checker, node->token, SCALAR_BOOL, (uint32_t)node->code);
    case NODE_NAME:
        return check_name(checker, node);
    case NODE_UNARY:
        return check_unary(checker, node);
    case NODE_BINARY:
        return check_binary(checker, node);
    case NODE_INCREMENT:
    case NODE_POSTFIX:
        return check_update(checker, node);
    case NODE_ASSIGN:
        return node->code == '=' ? check_assignment(checker, node) : check_update(checker, node);
    case NODE_CONDITIONAL:
        return check_conditional(checker, node);
    case NODE_CAST:
        return check_cast(checker, node);
    case NODE_CONSTRUCT:
        return check_construction(checker, node);
    case NODE_CALL:
        return check_call(checker, node);
    case NODE_MEMBER:
        return check_member(checker, node);
    case NODE_INDEX:
        return check_index(checker, node);
    default:
        FAIL(checker, node->token, "a string cannot be used as a value");
    }
}
