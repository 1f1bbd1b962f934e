/* As in HLSL, &&, || and ?: work on each word, and evaluate all their operands. */
#include "api/compiler/lower/lowering.h"

static const ssa_value *lower_constant(struct lowering *lowering, const struct expression *constant)
{
    ssa_value *value = SCRATCH(lowering, ssa_value, 1);
    *value = constant->type->scalar == SCALAR_BOOL ? ssa_truth(lowering->builder, constant->bits)
                                                   : ssa_word(lowering->builder, constant->bits);
    return value;
}

static const ssa_value *lower_construction(struct lowering *lowering, const struct expression *expression)
{
    ssa_value *result = SCRATCH(lowering, ssa_value, expression->type->size);
    const uint8_t *wanted = scalars_of(lowering, expression->type);
    for (int k = 0, word = 0; k < expression->count; k++) {
        const struct expression *part = expression->operands[k];
        const ssa_value *value = lower_expression(lowering, part);
        const uint8_t *given = scalars_of(lowering, part->type);
        for (int i = 0; i < part->type->size; i++, word++)
            result[word] = convert_word(lowering, value[i], given[i], wanted[word]);
    }
    return result;
}

static const ssa_value *lower_unary(struct lowering *lowering, const struct expression *expression)
{
    const ssa_value *a = lower_expression(lowering, expression->operands[0]);
    ssa_value *result = SCRATCH(lowering, ssa_value, expression->type->size);
    for (int i = 0; i < expression->type->size; i++)
        result[i] = apply_unary(lowering, expression->code, expression->type->scalar, a[i]);
    return result;
}

/* An operand, or the two factors of a product that a sum may fuse with. */
struct term {
    const ssa_value *value, *factor;
};

/* Only what one expression spells is fused, so a value rounds alike wherever it is computed. */
static struct term lower_term(struct lowering *lowering, const struct expression *expression, bool may_fuse)
{
    while (expression->kind == EXPRESSION_CONVERT &&
           same_type(expression->type, expression->operands[0]->type, false))
        expression = expression->operands[0];
    if (!may_fuse || expression->kind != EXPRESSION_BINARY || expression->code != '*' ||
        !is_float(expression->type->scalar))
        return (struct term){lower_expression(lowering, expression), NULL};
    const ssa_value *value = lower_expression(lowering, expression->operands[0]);
    return (struct term){value, lower_expression(lowering, expression->operands[1])};
}

static const ssa_value *combine(struct lowering *lowering, int code, const struct type *type, struct term a,
                                struct term b)
{
    ssa_value *result = SCRATCH(lowering, ssa_value, type->size);
    for (int i = 0; i < type->size; i++) {
        if (b.factor)
            result[i] = ssa_mad(lowering->builder, b.value[i], b.factor[i],
                                a.factor ? ssa_binary(lowering->builder, SSA_MUL, a.value[i], a.factor[i])
                                         : a.value[i]);
        else if (a.factor)
            result[i] = ssa_mad(lowering->builder, a.value[i], a.factor[i], b.value[i]);
        else
            result[i] = apply_binary(lowering, code, type->scalar, a.value[i], b.value[i]);
    }
    return result;
}

static const ssa_value *lower_binary(struct lowering *lowering, const struct expression *expression)
{
    struct term a = lower_term(lowering, expression->operands[0], expression->code == '+');
    struct term b = lower_term(lowering, expression->operands[1], expression->code == '+');
    return combine(lowering, expression->code, expression->operands[0]->type, a, b);
}

static const ssa_value *lower_conditional(struct lowering *lowering, const struct expression *expression)
{
    const ssa_value *test = lower_expression(lowering, expression->operands[0]);
    const ssa_value *a = lower_expression(lowering, expression->operands[1]);
    const ssa_value *b = lower_expression(lowering, expression->operands[2]);
    ssa_value *result = SCRATCH(lowering, ssa_value, expression->type->size);
    for (int i = 0; i < expression->type->size; i++)
        result[i] =
            ssa_select(lowering->builder, test[expression->operands[0]->type->size == 1 ? 0 : i], a[i], b[i]);
    return result;
}

static const ssa_value *lower_assignment(struct lowering *lowering, const struct expression *expression)
{
    struct reference target = lower_reference(lowering, expression->operands[0]);
    const struct type *type = expression->operands[1]->type;
    struct term given = lower_term(lowering, expression->operands[1], expression->code == '+');
    const ssa_value *value = given.value, *old = NULL;
    if (expression->code != '=') {
        old = load(lowering, &target);
        value = combine(lowering, expression->code, type,
                        (struct term){convert_value(lowering, old, target.type, type), NULL}, given);
        value = convert_value(lowering, value, type, target.type);
    }
    store(lowering, &target, value);
    return expression->kind == EXPRESSION_POSTFIX ? old : value;
}

static const ssa_value *lower_place(struct lowering *lowering, const struct expression *expression)
{
    struct reference reference = lower_reference(lowering, expression);
    return load(lowering, &reference);
}

const ssa_value *lower_expression(struct lowering *lowering, const struct expression *expression)
{
    compilation_check_stack(lowering->compilation, lowering->site);
    spend(lowering, 1);
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
        return lower_constant(lowering, expression);
    case EXPRESSION_CONVERT:
        return convert_value(lowering, lower_expression(lowering, expression->operands[0]),
                             expression->operands[0]->type, expression->type);
    case EXPRESSION_CONSTRUCT:
        return lower_construction(lowering, expression);
    case EXPRESSION_UNARY:
        return lower_unary(lowering, expression);
    case EXPRESSION_BINARY:
        return lower_binary(lowering, expression);
    case EXPRESSION_CONDITIONAL:
        return lower_conditional(lowering, expression);
    case EXPRESSION_ASSIGN:
    case EXPRESSION_POSTFIX:
        return lower_assignment(lowering, expression);
    case EXPRESSION_COMMA:
        lower_expression(lowering, expression->operands[0]);
        return lower_expression(lowering, expression->operands[1]);
    case EXPRESSION_CALL:
        return lower_call(lowering, expression);
    case EXPRESSION_INTRINSIC:
        return lower_intrinsic(lowering, expression);
    case EXPRESSION_SAMPLE:
        return lower_sample(lowering, expression);
    default:
        return lower_place(lowering, expression);
    }
}
