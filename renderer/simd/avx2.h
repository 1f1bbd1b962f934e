/* The AVX2 back end of lanes.h. */
#pragma once

#include "renderer/simd/vector_masks.h"

#include <immintrin.h>

#define mask_bits(mask) ((unsigned)_mm256_movemask_ps((__m256)(mask)))
#define vfloat_pick(mask, a, b) ((vfloat)_mm256_blendv_ps(b, a, (__m256)(mask)))
#define vfloat_min(a, b) ((vfloat)_mm256_min_ps(a, b))
#define vfloat_max(a, b) ((vfloat)_mm256_max_ps(a, b))
#define vint_min(a, b) ((vint)_mm256_min_epi32((__m256i)(a), (__m256i)(b)))
#define vint_max(a, b) ((vint)_mm256_max_epi32((__m256i)(a), (__m256i)(b)))
#define uint_min(a, b) ((vint)_mm256_min_epu32((__m256i)(a), (__m256i)(b)))
#define vfloat_mad(a, b, c) ((vfloat)_mm256_fmadd_ps(a, b, c))
#define vsqrt(x) ((vfloat)_mm256_sqrt_ps(x))
#define vfloor(x) ((vfloat)_mm256_floor_ps(x))
#define vround_int(x) ((vint)_mm256_cvtps_epi32(x))
#define vpermute(x, index) ((vfloat)_mm256_permutevar8x32_ps(x, (__m256i)(index)))
#define vdot_halves(a, b) ((vint)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#define vscale_q15(a, b) ((vshort)_mm256_mulhrs_epi16((__m256i)(a), (__m256i)(b)))

KERNEL vfloat lowest_lane(vfloat x)
{
    x = _mm256_min_ps(x, _mm256_permute2f128_ps(x, x, 1));
    x = _mm256_min_ps(x, _mm256_permute_ps(x, 0x4e));
    return _mm256_min_ps(x, _mm256_permute_ps(x, 0xb1));
}

KERNEL vint lookup16(const int32_t table[16], vint index)
{
    __m256 low = _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *)table), (__m256i)index);
    __m256 high = _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *)table + 8), (__m256i)index);
    return (vint)vfloat_pick(index > 7, high, low);
}

KERNEL vfloat load_quads(const char *base, const volatile uint32_t *at, size_t unit)
{
    return _mm256_loadu2_m128((const float *)(base + at[4] * unit), (const float *)(base + at[0] * unit));
}

/* Tables by a mask's bits, with a nibble for each lane, since pdep and pext are microcoded on Zen 1 and 2. */
#define BITS_BELOW(bits, lane) __builtin_popcount((bits) & ((1u << (lane)) - 1))
#define PACKED_FROM(bits, lane) (((bits) >> (lane)&1u) * (lane) << 4 * BITS_BELOW(bits, lane))
#define UNPACKED_FROM(bits, lane) ((unsigned)BITS_BELOW(bits, lane) << 4 * (lane))
#define ORDER(of, n) (of(n, 1) | of(n, 2) | of(n, 3) | of(n, 4) | of(n, 5) | of(n, 6) | of(n, 7))
#define ORDERS_4(of, n) ORDER(of, n), ORDER(of, (n) + 1), ORDER(of, (n) + 2), ORDER(of, (n) + 3)
#define ORDERS_16(of, n) ORDERS_4(of, n), ORDERS_4(of, (n) + 4), ORDERS_4(of, (n) + 8), ORDERS_4(of, (n) + 12)
#define ORDERS_64(of, n) \
    ORDERS_16(of, n), ORDERS_16(of, (n) + 16), ORDERS_16(of, (n) + 32), ORDERS_16(of, (n) + 48)
#define ORDERS(of) ORDERS_64(of, 0), ORDERS_64(of, 64), ORDERS_64(of, 128), ORDERS_64(of, 192)

/* A permutation reads only the low three bits of each lane. */
KERNEL __m256i nibbles_to_lanes(uint32_t nibbles)
{
    return _mm256_srlv_epi32(_mm256_set1_epi32((int)nibbles), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}

KERNEL void pack_lanes(void *to, unsigned bits, vint v)
{
    static const uint32_t orders[256] = {ORDERS(PACKED_FROM)};
    _mm256_storeu_si256(to, _mm256_permutevar8x32_epi32((__m256i)v, nibbles_to_lanes(orders[bits])));
}

KERNEL vfloat unpack_lanes(const void *from, unsigned bits)
{
    static const uint32_t orders[256] = {ORDERS(UNPACKED_FROM)};
    return _mm256_permutevar8x32_ps(_mm256_loadu_ps(from), nibbles_to_lanes(orders[bits]));
}
