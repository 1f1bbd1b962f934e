/* Depth comparisons and stencil operations, over lanes. */
#pragma once

#include "renderer/scene/shader.h"
#include "renderer/simd/lanes.h"

KERNEL vmask compare_passes(enum compare compare, vfloat incoming, vfloat stored)
{
    if (compare == COMPARE_LESS_EQUAL)
        return less_equal(incoming, stored);
    vmask passes = mask_from_bits(0);
    if (compare & COMPARE_LESS)
        passes |= less(incoming, stored);
    if (compare & COMPARE_EQUAL)
        passes |= equal(incoming, stored);
    if (compare & COMPARE_GREATER)
        passes |= greater(incoming, stored);
    return passes;
}

KERNEL vmask stencil_passes(const struct stencil *stencil, vint stored)
{
    return compare_passes(stencil->compare, vf((float)(stencil->reference & stencil->read_mask)),
                          to_float(stored & stencil->read_mask));
}

KERNEL vint stencil_apply(enum stencil_op op, vint stored, int reference)
{
    switch (op) {
    case STENCIL_ZERO:
        return vi(0);
    case STENCIL_REPLACE:
        return vi(reference);
    case STENCIL_INCR_SAT:
        return int_min(stored + 1, 255);
    case STENCIL_DECR_SAT:
        return int_max(stored - 1, 0);
    case STENCIL_INVERT:
        return ~stored;
    case STENCIL_INCR_WRAP:
        return stored + 1;
    case STENCIL_DECR_WRAP:
        return stored - 1;
    default:
        return stored;
    }
}

KERNEL vint stencil_update(const struct stencil *stencil, vint stored, vmask covered, vmask stencil_ok,
                           vmask depth_ok)
{
    vint next = int_pick(depth_ok, stencil_apply(stencil->pass, stored, stencil->reference),
                         stencil_apply(stencil->depth_fail, stored, stencil->reference));
    next = int_pick(stencil_ok, next, stencil_apply(stencil->fail, stored, stencil->reference));
    return int_pick(covered, (next & stencil->write_mask) | (stored & ~stencil->write_mask), stored);
}
