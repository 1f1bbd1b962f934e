/* How long a routine's values must be kept, for back ends that give them planes or registers. */
#pragma once

#include "renderer/ssa/module.h"

/* For each value, the last instruction that needs it: the routine's count for an output, a loop's REPEAT for
 * what that loop uses on every round, and the value itself if nothing uses it. The caller frees the array.
 * NULL if memory ran out. */
ssa_value *ssa_last_uses(const struct ssa_routine *routine);

/* The PHI after a LOOP or after one of its PHIs, or SSA_NONE. Only leaves may stand between them. */
static inline ssa_value ssa_next_phi(struct ssa_code code, ssa_value after)
{
    while (ssa_is_leaf(code.instructions[++after].op))
        continue;
    return code.instructions[after].op == SSA_PHI ? after : SSA_NONE;
}

#define FOR_EACH_PHI(phi, code, loop) \
    for (ssa_value(phi) = ssa_next_phi(code, loop); (phi) != SSA_NONE; (phi) = ssa_next_phi(code, phi))
