/* The four-lane back end of lanes.h: SSE2 or NEON. */
#pragma once

#include "renderer/simd/vector_masks.h"

KERNEL vfloat vfloat_pick(vmask mask, vfloat a, vfloat b)
{
    return (vfloat)((mask & (vint)a) | (~mask & (vint)b));
}

#ifdef __x86_64__
#include <emmintrin.h>

#define mask_bits(mask) ((unsigned)_mm_movemask_ps((__m128)(mask)))
#define vfloat_min(a, b) ((vfloat)_mm_min_ps(a, b))
#define vfloat_max(a, b) ((vfloat)_mm_max_ps(a, b))
#define vdot_halves(a, b) ((vint)_mm_madd_epi16((__m128i)(a), (__m128i)(b)))
#define vsqrt(x) ((vfloat)_mm_sqrt_ps(x))
#define vround_int(x) ((vint)_mm_cvtps_epi32(x))

/* In doubles the product is exact. Rounding the sum twice is wrong only if it first lands halfway between two
 * floats, and those few cases go to the C library. */
static __attribute__((noinline, const, unused)) vfloat vfloat_mad(vfloat a, vfloat b, vfloat c)
{
    __m128d low = _mm_cvtps_pd(a) * _mm_cvtps_pd(b) + _mm_cvtps_pd(c);
    __m128d high = _mm_cvtps_pd(_mm_movehl_ps(a, a)) * _mm_cvtps_pd(_mm_movehl_ps(b, b)) +
                   _mm_cvtps_pd(_mm_movehl_ps(c, c));
    vint dropped = (vint)_mm_shuffle_ps((__m128)low, (__m128)high, 0x88) & 0x1fffffff;
    vfloat result = _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
    for (int lane = 0; mask_bits(dropped == 0x10000000) && lane < LANES; lane++)
        result[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
    return result;
}

KERNEL vfloat vfloor(vfloat x)
{
    vfloat whole = _mm_cvtepi32_ps(_mm_cvttps_epi32(x));
    whole -= (vfloat)((whole > x) & (vint)vf(1.0f));
    return vfloat_pick((vfloat)((vint)x & INT32_MAX) < 0x1p23f, whole, x);
}

KERNEL vshort vscale_q15(vshort a, vshort b)
{
    __m128i high = _mm_mulhi_epi16((__m128i)a, (__m128i)b), low = _mm_mullo_epi16((__m128i)a, (__m128i)b);
    return (vshort)_mm_add_epi16(_mm_slli_epi16(high, 1),
                                 _mm_avg_epu16(_mm_srli_epi16(low, 14), _mm_setzero_si128()));
}
#else
#include <arm_neon.h>

#define mask_bits(mask) vaddvq_u32((uint32x4_t)((mask) & (vint){1, 2, 4, 8}))
#define vsqrt(x) ((vfloat)vsqrtq_f32((float32x4_t)(x)))
#define vfloat_mad(a, b, c) ((vfloat)vfmaq_f32((float32x4_t)(c), (float32x4_t)(a), (float32x4_t)(b)))
#define vfloor(x) ((vfloat)vrndmq_f32((float32x4_t)(x)))
#define vround_int(x) ((vint)vcvtnq_s32_f32((float32x4_t)(x)))
#define vscale_q15(a, b) ((vshort)vqrdmulhq_s16((int16x8_t)(a), (int16x8_t)(b)))

KERNEL vint vdot_halves(vint a, vint b)
{
    int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    return (vint)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y));
}

/* NEON's own minimum and maximum treat NaN differently from x86's. */
KERNEL vfloat vfloat_min(vfloat a, vfloat b)
{
    return vfloat_pick(a < b, a, b);
}

KERNEL vfloat vfloat_max(vfloat a, vfloat b)
{
    return vfloat_pick(a > b, a, b);
}
#endif

KERNEL vint vint_min(vint a, vint b)
{
    return (vint)vfloat_pick(a < b, (vfloat)a, (vfloat)b);
}

KERNEL vint vint_max(vint a, vint b)
{
    return (vint)vfloat_pick(a > b, (vfloat)a, (vfloat)b);
}

KERNEL vint uint_min(vint a, vint b)
{
    return (vint)vfloat_pick((vuint)a < (vuint)b, (vfloat)a, (vfloat)b);
}

KERNEL vfloat lowest_lane(vfloat x)
{
    x = vfloat_min(x, ((vfloat){x[2], x[3], x[0], x[1]}));
    return vfloat_min(x, ((vfloat){x[1], x[0], x[3], x[2]}));
}

KERNEL vfloat vpermute(vfloat x, vint index)
{
    return (vfloat){x[index[0]], x[index[1]], x[index[2]], x[index[3]]};
}

KERNEL vint lookup16(const int32_t table[16], vint index)
{
    return (vint){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

KERNEL vfloat load_quads(const char *base, const volatile uint32_t *at, size_t unit)
{
    vfloat quad;
    memcpy(&quad, base + *at * unit, sizeof quad);
    return quad;
}

KERNEL void pack_lanes(void *to, unsigned bits, vint v)
{
    int32_t packed[LANES] = {0};
    for (unsigned lane = 0, count = 0; lane < LANES; count += bits >> lane++ & 1)
        packed[count] = v[lane];
    memcpy(to, packed, sizeof packed);
}

KERNEL vfloat unpack_lanes(const void *from, unsigned bits)
{
    float packed[LANES];
    memcpy(packed, from, sizeof packed);
    unsigned second = bits & 1, third = second + (bits >> 1 & 1), fourth = third + (bits >> 2 & 1);
    return (vfloat){packed[0], packed[second], packed[third], packed[fourth]};
}
