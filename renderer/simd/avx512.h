/* The AVX-512 back end of lanes.h. */
#pragma once

#include <immintrin.h>

typedef __mmask16 vmask;

#define mask_bits(mask) ((unsigned)(vmask)(mask))
#define mask_from_bits(bits) ((vmask)(bits))
#define vfloat_less(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ)
#define vfloat_less_equal(a, b) _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ)
#define vfloat_equal(a, b) _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ)
#define vint_less(a, b) _mm512_cmplt_epi32_mask((__m512i)(a), (__m512i)(b))
#define vint_equal(a, b) _mm512_cmpeq_epi32_mask((__m512i)(a), (__m512i)(b))
#define vfloat_pick(mask, a, b) ((vfloat)_mm512_mask_blend_ps((vmask)(mask), b, a))
#define vfloat_min(a, b) ((vfloat)_mm512_min_ps(a, b))
#define vfloat_max(a, b) ((vfloat)_mm512_max_ps(a, b))
#define vint_min(a, b) ((vint)_mm512_min_epi32((__m512i)(a), (__m512i)(b)))
#define vint_max(a, b) ((vint)_mm512_max_epi32((__m512i)(a), (__m512i)(b)))
#define uint_min(a, b) ((vint)_mm512_min_epu32((__m512i)(a), (__m512i)(b)))
#define lowest_lane(x) vf(_mm512_reduce_min_ps(x))
#define vfloat_mad(a, b, c) ((vfloat)_mm512_fmadd_ps(a, b, c))
#define vsqrt(x) ((vfloat)_mm512_sqrt_ps(x))
#define vfloor(x) ((vfloat)_mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC))
#define vround_int(x) ((vint)_mm512_cvtps_epi32(x))
#define vpermute(x, index) ((vfloat)_mm512_permutexvar_ps((__m512i)(index), x))
#define vdot_halves(a, b) ((vint)_mm512_madd_epi16((__m512i)(a), (__m512i)(b)))
#define vscale_q15(a, b) ((vshort)_mm512_mulhrs_epi16((__m512i)(a), (__m512i)(b)))

KERNEL vint lookup16(const int32_t table[16], vint index)
{
    return (vint)_mm512_permutexvar_epi32((__m512i)index, _mm512_loadu_si512(table));
}

KERNEL vfloat load_quads(const char *base, const volatile uint32_t *at, size_t unit)
{
#define QUAD(lane) _mm_loadu_ps((const float *)(base + at[lane] * unit))
    __m512 half = _mm512_insertf32x4(_mm512_castps128_ps512(QUAD(0)), QUAD(4), 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(half, QUAD(8), 2), QUAD(12), 3);
#undef QUAD
}

/* In a register first: compressing straight to memory is microcoded on Zen 4. */
KERNEL void pack_lanes(void *to, unsigned bits, vint v)
{
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi32((vmask)bits, (__m512i)v));
}

KERNEL vfloat unpack_lanes(const void *from, unsigned bits)
{
    return _mm512_maskz_expand_ps((vmask)bits, _mm512_loadu_ps(from));
}
