/* Masks for instruction sets without mask registers: a lane is all ones or all zeros. */
#pragma once

typedef vint vmask;

#define vfloat_less(a, b) ((a) < (b))
#define vfloat_less_equal(a, b) ((a) <= (b))
#define vfloat_equal(a, b) ((a) == (b))
#define vint_less(a, b) ((a) < (b))
#define vint_equal(a, b) ((a) == (b))

KERNEL vmask mask_from_bits(unsigned bits)
{
    static const int32_t lane_bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    vint own;
    memcpy(&own, lane_bits, sizeof own);
    return (own & (int32_t)bits) == own;
}
