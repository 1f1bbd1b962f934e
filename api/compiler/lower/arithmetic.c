/* Conversions and operators, a word at a time. A bool is a mask. */
#include "api/compiler/lower/lowering.h"

ssa_value convert_word(struct lowering *lowering, ssa_value word, enum scalar from, enum scalar to)
{
    struct ssa_builder *builder = lowering->builder;
    if (from == to || (is_float(from) && is_float(to)))
        return word;
    ssa_value zero = ssa_word(builder, 0);
    if (from == SCALAR_OBJECT || to == SCALAR_OBJECT)
        return zero_of(lowering, to);
    if (from == SCALAR_BOOL)
        return ssa_select(builder, word, is_float(to) ? ssa_float(builder, 1) : ssa_word(builder, 1), zero);
    if (to == SCALAR_BOOL)
        return apply_binary(lowering, CODE_NOT_EQUAL, from, word, zero);
    if (is_float(to))
        return from == SCALAR_INT ? ssa_unary(builder, SSA_INT_TO_FLOAT, word)
                                  : ssa_uint_to_float(builder, word);
    if (is_float(from))
        return to == SCALAR_INT ? ssa_unary(builder, SSA_FLOAT_TO_INT, word)
                                : ssa_float_to_uint(builder, word);
    return word;
}

const ssa_value *convert_value(struct lowering *lowering, const ssa_value *value, const struct type *from,
                               const struct type *to)
{
    if (same_type(from, to, false))
        return value;
    ssa_value *result = SCRATCH(lowering, ssa_value, to->size);
    const uint8_t *given = scalars_of(lowering, from), *wanted = scalars_of(lowering, to);
    bool keeps_corner = from->kind == TYPE_MATRIX && to->kind == TYPE_MATRIX;
    for (int i = 0; i < to->size; i++) {
        int word = from->size == 1 ? 0 : keeps_corner ? i / to->columns * from->columns + i % to->columns : i;
        result[i] = convert_word(lowering, value[word], given[word], wanted[i]);
    }
    return result;
}

ssa_value apply_unary(struct lowering *lowering, int code, enum scalar scalar, ssa_value a)
{
    struct ssa_builder *builder = lowering->builder;
    if (code == '!')
        return ssa_unary(builder, SSA_NOT, a);
    if (code == '~')
        return ssa_binary(builder, SSA_BIT_XOR, a, ssa_word(builder, UINT32_MAX));
    return is_float(scalar) ? ssa_negate(builder, a)
                            : ssa_binary(builder, SSA_INT_SUB, ssa_word(builder, 0), a);
}

static ssa_value apply_to_floats(struct ssa_builder *builder, int code, ssa_value a, ssa_value b)
{
    static const uint8_t ops[CODE_FIRST_KEYWORD] = {
        ['+'] = SSA_ADD,          ['-'] = SSA_SUB,
        ['*'] = SSA_MUL,          ['/'] = SSA_DIV,
        ['<'] = SSA_LESS,         [CODE_LESS_EQUAL] = SSA_LESS_EQUAL,
        [CODE_EQUAL] = SSA_EQUAL, [CODE_NOT_EQUAL] = SSA_NOT_EQUAL};
    return code == '%' ? ssa_fmod(builder, a, b) : ssa_binary(builder, ops[code], a, b);
}

static ssa_value apply_to_integers(struct ssa_builder *builder, int code, bool is_signed, ssa_value a,
                                   ssa_value b)
{
    static const uint8_t ops[CODE_FIRST_KEYWORD] = {['+'] = SSA_INT_ADD,
                                                    ['-'] = SSA_INT_SUB,
                                                    ['*'] = SSA_INT_MUL,
                                                    ['&'] = SSA_BIT_AND,
                                                    ['|'] = SSA_BIT_OR,
                                                    ['^'] = SSA_BIT_XOR,
                                                    [CODE_SHIFT_LEFT] = SSA_SHIFT_LEFT,
                                                    [CODE_EQUAL] = SSA_INT_EQUAL,
                                                    [CODE_AND] = SSA_AND,
                                                    [CODE_OR] = SSA_OR};
    switch (code) {
    case '/':
        return ssa_binary(builder, is_signed ? SSA_INT_DIV : SSA_UINT_DIV, a, b);
    case '%': {
        ssa_value whole =
            ssa_binary(builder, SSA_INT_MUL, apply_to_integers(builder, '/', is_signed, a, b), b);
        ssa_value zero = ssa_word(builder, 0), rest = ssa_binary(builder, SSA_INT_SUB, a, whole);
        return ssa_select(builder, ssa_binary(builder, SSA_INT_EQUAL, b, zero), zero, rest);
    }
    case CODE_SHIFT_RIGHT:
        return ssa_binary(builder, is_signed ? SSA_INT_SHIFT_RIGHT : SSA_UINT_SHIFT_RIGHT, a, b);
    case '<':
        return is_signed ? ssa_binary(builder, SSA_INT_LESS, a, b) : ssa_uint_less(builder, a, b);
    case CODE_LESS_EQUAL:
        return ssa_unary(builder, SSA_NOT, apply_to_integers(builder, '<', is_signed, b, a));
    case CODE_NOT_EQUAL:
        return ssa_unary(builder, SSA_NOT, ssa_binary(builder, SSA_INT_EQUAL, a, b));
    default:
        return ssa_binary(builder, ops[code], a, b);
    }
}

ssa_value apply_binary(struct lowering *lowering, int code, enum scalar scalar, ssa_value a, ssa_value b)
{
    if (code == '>' || code == CODE_GREATER_EQUAL)
        return apply_binary(lowering, code == '>' ? '<' : CODE_LESS_EQUAL, scalar, b, a);
    return is_float(scalar) ? apply_to_floats(lowering->builder, code, a, b)
                            : apply_to_integers(lowering->builder, code, scalar == SCALAR_INT, a, b);
}
