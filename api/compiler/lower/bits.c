/* The intrinsics that work on a word's bits. */
#include "api/compiler/lower/lowering.h"
#include "api/compiler/lower/spelling.h"

static ssa_value field(struct ssa_builder *builder, ssa_value x, uint32_t shift, uint32_t mask)
{
    return OP(BIT_AND, OP(UINT_SHIFT_RIGHT, x, WORD(shift)), WORD(mask));
}

/* For each width from 1 to 16, the low half of every group of twice that many bits. */
static const uint32_t low_halves[] = {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff};

ssa_value count_bits(struct ssa_builder *builder, ssa_value x)
{
    for (int k = 0; k < 3; k++)
        x = OP(INT_ADD, field(builder, x, 0, low_halves[k]), field(builder, x, 1U << k, low_halves[k]));
    return field(builder, OP(INT_MUL, x, WORD(0x01010101)), 24, 0xff);
}

ssa_value reverse_bits(struct ssa_builder *builder, ssa_value x)
{
    for (int k = 0; k < 5; k++)
        x = OP(BIT_OR, OP(SHIFT_LEFT, field(builder, x, 0, low_halves[k]), WORD(1U << k)),
               field(builder, x, 1U << k, low_halves[k]));
    return x;
}

/* This and the next give -1 for 0. */
ssa_value highest_bit(struct ssa_builder *builder, ssa_value x)
{
    for (int k = 0; k < 5; k++)
        x = OP(BIT_OR, x, OP(UINT_SHIFT_RIGHT, x, WORD(1U << k)));
    return OP(INT_SUB, count_bits(builder, x), WORD(1));
}

ssa_value lowest_bit(struct ssa_builder *builder, ssa_value x)
{
    return highest_bit(builder, OP(BIT_AND, x, OP(INT_SUB, WORD(0), x)));
}

enum {
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_LEAST_NORMAL = 0x400,
    BIAS_GAP = (127 - 15) << 23,
    MANTISSA_GAP = 13
};

ssa_value half_to_float(struct ssa_builder *builder, ssa_value x)
{
    ssa_value size = field(builder, x, 0, 0x7fff), sign = OP(SHIFT_LEFT, field(builder, x, 15, 1), WORD(31));
    ssa_value bias = SELECT(OP(INT_LESS, size, WORD(HALF_INFINITY)), WORD(BIAS_GAP), WORD(2 * BIAS_GAP));
    ssa_value normal = OP(INT_ADD, OP(SHIFT_LEFT, size, WORD(MANTISSA_GAP)), bias);
    ssa_value tiny = OP(MUL, ssa_unary(builder, SSA_INT_TO_FLOAT, size), NUMBER(0x1p-24f));
    return OP(BIT_OR, SELECT(OP(INT_LESS, size, WORD(HALF_LEAST_NORMAL)), tiny, normal), sign);
}

/* To the nearest, with ties to even. */
ssa_value float_to_half(struct ssa_builder *builder, ssa_value x)
{
    ssa_value size = ssa_abs(builder, x),
              nudge = OP(INT_ADD, field(builder, size, MANTISSA_GAP, 1), WORD(0xfffU - BIAS_GAP));
    ssa_value normal =
        OP(INT_MIN, OP(UINT_SHIFT_RIGHT, OP(INT_ADD, size, nudge), WORD(MANTISSA_GAP)), WORD(HALF_INFINITY));
    ssa_value tiny =
        ssa_unary(builder, SSA_FLOAT_TO_INT, ssa_unary(builder, SSA_ROUND, OP(MUL, size, NUMBER(0x1p24f))));
    ssa_value half =
        OP(BIT_OR, SELECT(OP(LESS, size, NUMBER(0x1p-14f)), tiny, normal), field(builder, x, 16, 0x8000));
    return SELECT(OP(NOT_EQUAL, x, x), WORD(HALF_NAN), half);
}
