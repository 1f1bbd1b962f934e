#include "renderer/ssa/evaluate.h"

#include <math.h>

static float flushed(uint32_t bits)
{
    return ssa_as_float(bits & 0x7f800000 ? bits : bits & SSA_SIGN_BIT);
}

static uint32_t result(float number)
{
    return isnan(number) ? SSA_NAN_BITS : ssa_as_word(flushed(ssa_as_word(number)));
}

static uint32_t mask(bool holds)
{
    return holds ? SSA_ALL_BITS : 0;
}

static uint32_t float_to_int(float x)
{
    if (isnan(x))
        return 0;
    return x >= 0x1p31f ? INT32_MAX : x <= -0x1p31f ? SSA_SIGN_BIT : (uint32_t)(int32_t)x;
}

uint32_t ssa_evaluate(enum ssa_op op, uint32_t a, uint32_t b, uint32_t c)
{
    float x = flushed(a), y = flushed(b);
    int32_t i = (int32_t)a, j = (int32_t)b;
    switch (op) {
    case SSA_ADD:
        return result(x + y);
    case SSA_SUB:
        return result(x - y);
    case SSA_MUL:
        return result(x * y);
    case SSA_DIV:
        return result(x / y);
    case SSA_MAD:
        return result(fmaf(x, y, flushed(c)));
    case SSA_MIN:
        return result(x < y ? x : y);
    case SSA_MAX:
        return result(x > y ? x : y);
    case SSA_SQRT:
        return result(sqrtf(x));
    case SSA_FLOOR:
        return result(floorf(x));
    case SSA_ROUND:
        return result(nearbyintf(x));
    case SSA_LESS:
        return mask(x < y);
    case SSA_LESS_EQUAL:
        return mask(x <= y);
    case SSA_EQUAL:
        return mask(x == y);
    case SSA_NOT_EQUAL:
        return mask(x != y);
    case SSA_INT_ADD:
        return a + b;
    case SSA_INT_SUB:
        return a - b;
    case SSA_INT_MUL:
        return a * b;
    case SSA_INT_DIV:
        return b ? (uint32_t)((int64_t)i / j) : 0;
    case SSA_UINT_DIV:
        return b ? a / b : 0;
    case SSA_INT_MIN:
        return i < j ? a : b;
    case SSA_INT_MAX:
        return i > j ? a : b;
    case SSA_INT_LESS:
        return mask(i < j);
    case SSA_INT_EQUAL:
        return mask(a == b);
    case SSA_BIT_AND:
    case SSA_AND:
        return a & b;
    case SSA_BIT_OR:
    case SSA_OR:
        return a | b;
    case SSA_BIT_XOR:
        return a ^ b;
    case SSA_SHIFT_LEFT:
        return a << (b & 31);
    case SSA_INT_SHIFT_RIGHT:
        return (uint32_t)(i >> (b & 31));
    case SSA_UINT_SHIFT_RIGHT:
        return a >> (b & 31);
    case SSA_INT_TO_FLOAT:
        return ssa_as_word((float)i);
    case SSA_FLOAT_TO_INT:
        return float_to_int(x);
    case SSA_NOT:
        return ~a;
    case SSA_SELECT:
    case SSA_MERGE:
        return a ? b : c;
    default:
        return 0;
    }
}
