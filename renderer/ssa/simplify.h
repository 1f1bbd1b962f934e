/* The builder's algebra. No rule changes a finite result, though one may change the sign of a zero. */
#pragma once

#include "renderer/ssa/builder.h"

/* A cheaper value equal to the arithmetic instruction, or SSA_NONE. Of two operands that commute, a constant
 * is the second. */
ssa_value ssa_simplify(struct ssa_builder *builder, enum ssa_op op, ssa_value a, ssa_value b, ssa_value c);
