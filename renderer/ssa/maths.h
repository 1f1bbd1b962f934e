/* Functions that are not instructions, spelt out in those that are. Every back end then agrees on them, and
 * they fold and lift like any other code. */
#pragma once

#include "renderer/ssa/builder.h"

typedef ssa_value ssa_function1(struct ssa_builder *builder, ssa_value x);
typedef ssa_value ssa_function2(struct ssa_builder *builder, ssa_value a, ssa_value b);

ssa_function1 ssa_negate, ssa_abs, ssa_saturate, ssa_ceil, ssa_trunc, ssa_frac, ssa_rsqrt;
ssa_function1 ssa_exp2, ssa_log2, ssa_sin, ssa_cos, ssa_tan, ssa_asin, ssa_acos, ssa_atan;
ssa_function1 ssa_uint_to_float, ssa_float_to_uint;
ssa_function2 ssa_pow, ssa_atan2, ssa_fmod, ssa_uint_less;

/* A float as an integer, as asuint gives it: every NaN that arithmetic made has the same bits. */
ssa_function1 ssa_float_bits;
