/* Short forms for formulas, where a `builder` is in scope. C leaves the order of arguments open, so two
 * compilers may number the instructions differently; their values are the same. */
#pragma once

#include "renderer/ssa/maths.h"

#define NUMBER(x) ssa_float(builder, (x))
#define WORD(x) ssa_word(builder, (x))
#define OP(op, a, b) ssa_binary(builder, SSA_##op, (a), (b))
#define MAD(a, b, c) ssa_mad(builder, (a), (b), (c))
#define SELECT(mask, a, b) ssa_select(builder, (mask), (a), (b))
