/* Conversions, casts, constructors and lists of values. */
#include "api/compiler/types/checker.h"

/* One truncation outweighs any number of splats, and one splat any change of scalar type. */
enum { COST_SPLAT = COST_RESHAPE, COST_TRUNCATE = 32 * COST_RESHAPE };

struct expression *new_expression(struct checker *checker, enum expression_kind kind,
                                  const struct token *token, const struct type *type, int count)
{
    spend(checker, token, 1 + count);
    struct expression *expression = compilation_take(
        checker->compilation, 1, sizeof *expression + (size_t)count * sizeof *expression->operands);
    expression->kind = kind;
    expression->count = count;
    expression->type = type;
    expression->token = token;
    return expression;
}

const struct expression *new_constant(struct checker *checker, const struct token *token, enum scalar scalar,
                                      uint32_t bits)
{
    struct expression *constant = new_expression(checker, EXPRESSION_CONSTANT, token, scalar_type(scalar), 0);
    constant->bits = bits;
    return constant;
}

static int scalar_cost(enum scalar from, enum scalar to)
{
    static const uint8_t costs[SCALAR_OBJECT][SCALAR_OBJECT] = {[SCALAR_BOOL] = {0, 8, 9, 13, 12},
                                                                [SCALAR_INT] = {20, 0, 4, 9, 8},
                                                                [SCALAR_UINT] = {20, 4, 0, 9, 8},
                                                                [SCALAR_HALF] = {24, 16, 17, 0, 1},
                                                                [SCALAR_FLOAT] = {24, 16, 17, 2, 0}};
    return costs[from][to];
}

static bool is_line(const struct type *type)
{
    return type->rows == 1 || type->columns == 1;
}

static int shape_cost(const struct type *from, const struct type *to)
{
    if (from->rows == to->rows && from->columns == to->columns)
        return from->kind != to->kind;
    if (from->size == 1)
        return COST_SPLAT;
    int truncation = COST_TRUNCATE + COST_SPLAT * (from->size - to->size);
    if (from->kind == to->kind || to->size == 1)
        return from->rows >= to->rows && from->columns >= to->columns ? truncation : COST_IMPOSSIBLE;
    if (from->size == to->size)
        return COST_RESHAPE;
    return is_line(from) && is_line(to) && from->size > to->size ? truncation : COST_IMPOSSIBLE;
}

int conversion_cost(const struct type *from, const struct type *to)
{
    for (; from->kind == TYPE_ARRAY && to->kind == TYPE_ARRAY && from->length == to->length;
         to = to->element) {
        from = from->element;
        if (from->size != to->element->size)
            return COST_IMPOSSIBLE;
    }
    if (from != to && from->kind == TYPE_STRUCT && to->kind == TYPE_STRUCT)
        return from->size == to->size && !from->has_objects && !to->has_objects ? COST_TRUNCATE
                                                                                : COST_IMPOSSIBLE;
    if (!is_numeric(from) || !is_numeric(to))
        return from->kind != TYPE_VOID && same_type(from, to, false) ? 0 : COST_IMPOSSIBLE;
    int cost = shape_cost(from, to);
    return cost == COST_IMPOSSIBLE ? cost : cost + scalar_cost(from->scalar, to->scalar);
}

static const struct expression *new_conversion(struct checker *checker, const struct token *token,
                                               const struct expression *value, const struct type *type)
{
    struct expression *conversion = new_expression(checker, EXPRESSION_CONVERT, token, type, 1);
    conversion->operands[0] = value;
    return conversion;
}

static _Noreturn void fail_to_convert(struct checker *checker, const struct expression *value,
                                      const struct type *type, const char *role)
{
    const char *hint = "";
    if (type->kind == TYPE_STRUCT && value->type->kind == TYPE_SCALAR)
        hint = compilation_format(checker->compilation, "; to fill it, cast as in (%s)0", type->name);
    if (type->kind == TYPE_VECTOR && value->type->kind == TYPE_VECTOR)
        hint = compilation_format(checker->compilation, "; give the other components, as in %s(value, %s)",
                                  NAME_OF(checker, type), type->size - value->type->size == 1 ? "1" : "0, 1");
    FAIL(checker, start_of(value), "%s needs %s, but this is %s%s", role, NAME_OF(checker, type),
         NAME_OF(checker, value->type), hint);
}

const struct expression *convert(struct checker *checker, const struct expression *value,
                                 const struct type *type, const char *role)
{
    if (conversion_cost(value->type, type) == COST_IMPOSSIBLE)
        fail_to_convert(checker, value, type, role);
    return value->type == type ? value : new_conversion(checker, value->token, value, type);
}

const struct expression *cast(struct checker *checker, const struct token *token,
                              const struct expression *value, const struct type *type)
{
    const struct type *from = value->type;
    bool is_flat =
        !(is_numeric(from) && is_numeric(type)) && !from->has_objects &&
        (from->size == 1 || (from->size >= type->size && from->kind != TYPE_VOID && !type->has_objects));
    if (conversion_cost(from, type) == COST_IMPOSSIBLE && type->kind != TYPE_VOID &&
        (!is_flat || type->kind > TYPE_STRUCT))
        FAIL(checker, token, "cannot cast %s to %s", NAME_OF(checker, from), NAME_OF(checker, type));
    return new_conversion(checker, token, value, type);
}

const struct type *common_shape(const struct type *a, const struct type *b)
{
    if (a->size == 1 || b->size == 1)
        return a->size == 1 ? b : a;
    if (a->kind == b->kind)
        return numeric_type(a->kind, a->scalar, a->rows < b->rows ? a->rows : b->rows,
                            a->columns < b->columns ? a->columns : b->columns);
    return shape_cost(a, b) != COST_IMPOSSIBLE ? b : shape_cost(b, a) != COST_IMPOSSIBLE ? a : NULL;
}

/* A literal such as 0.5 takes the precision of what it meets. */
enum scalar common_scalar(const struct expression *a, const struct expression *b)
{
    enum scalar x = a->type->scalar, y = b->type->scalar;
    if ((x == SCALAR_HALF && b->kind == EXPRESSION_CONSTANT) ||
        (y == SCALAR_HALF && a->kind == EXPRESSION_CONSTANT))
        return SCALAR_HALF;
    return x > y ? x : y;
}

static int64_t count_words(const struct expression *const *values, int count)
{
    int64_t size = 0;
    for (int i = 0; i < count; i++)
        size += values[i]->type->size;
    return size;
}

static const struct expression *join(struct checker *checker, const struct token *token,
                                     const struct type *type, const struct expression *const *values,
                                     int count)
{
    struct expression *joined = new_expression(checker, EXPRESSION_CONSTRUCT, token, type, count);
    for (int i = 0; i < count; i++) {
        joined->operands[i] = values[i];
        if (values[i]->type->kind == TYPE_VOID || (values[i]->type->has_objects && !type->has_objects))
            FAIL(checker, start_of(values[i]), "%s is made of numbers, but this is %s",
                 NAME_OF(checker, type), NAME_OF(checker, values[i]->type));
    }
    int64_t size = count_words(values, count);
    if (size != type->size)
        FAIL(checker, token, "%s needs %d number%s, but is given %lld", NAME_OF(checker, type), type->size,
             type->size == 1 ? "" : "s", (long long)size);
    return joined;
}

/* With one argument it is a cast, as in Cg. */
const struct expression *construct(struct checker *checker, const struct token *token,
                                   const struct type *type, const struct expression *const *values, int count)
{
    if (count == 1 && conversion_cost(values[0]->type, type) != COST_IMPOSSIBLE)
        return new_conversion(checker, token, values[0], type);
    if (type->kind > TYPE_STRUCT || type->kind == TYPE_VOID)
        FAIL(checker, token, "%s cannot be made from values", NAME_OF(checker, type));
    return join(checker, token, type, values, count);
}

struct values {
    const struct expression **items;
    int count, capacity;
};

/* Inner braces mean nothing. */
static void gather_values(struct checker *checker, const struct node *node, struct values *values)
{
    if (node->kind != NODE_LIST) {
        const struct expression *value = check_expression(checker, node);
        LIST_ADD(checker->compilation, values, value);
        return;
    }
    for (node = node->first; node; node = node->next)
        gather_values(checker, node, values);
}

const struct expression *check_initializer(struct checker *checker, const struct node *node,
                                           const struct type *type, const struct node *dimensions,
                                           const char *role)
{
    if (node->kind != NODE_LIST) {
        const struct expression *value = check_expression(checker, node);
        type = add_dimensions(checker, type, dimensions, value->type->size);
        if (conversion_cost(value->type, type) == COST_IMPOSSIBLE)
            role = compilation_format(checker->compilation, "'%s'", role);
        return convert(checker, value, type, role);
    }
    struct values values = {0};
    gather_values(checker, node, &values);
    type = add_dimensions(checker, type, dimensions, count_words(values.items, values.count));
    return join(checker, node->token, type, values.items, values.count);
}
