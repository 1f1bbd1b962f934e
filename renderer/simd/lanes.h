/* Vectors of LANES values, and the few operations that C's operators do not give. Only for *.simd.c files.
 *
 * Every operation gives the same bits in each lane on every instruction set: there are no estimates, and a
 * multiply-add is fused only where mad() says so, and then everywhere. Intrinsics appear only in the back
 * ends included here. */
#pragma once

#include "renderer/simd/level.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Inlining specializes a kernel for its constant arguments. With a sanitizer's checks in every copy, that
 * takes minutes to compile. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define KERNEL static inline __attribute__((unused))
#else
#define KERNEL static inline __attribute__((always_inline, unused))
#endif

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * LANES)));
typedef int16_t vshort __attribute__((vector_size(4 * LANES)));

#define ALL_LANES ((1u << LANES) - 1)

/* A scalar in every lane. Vectors pass through, so the macros below take either. */
#define vf(x) ((x) - (vfloat){0})
#define vi(x) ((x) - (vint){0})

/* Each back end defines `vmask`, which supports &, |, ^ and ~, and the following.
 *
 *   mask_bits(m), mask_from_bits(bits)      lane i is bit i
 *   vfloat_mad(a, b, c)                     a * b + c, rounded once
 *   vsqrt(x), vfloor(x)
 *   uint_min(a, b)                          of two vints, taken as unsigned
 *   vround_int(x)                           to nearest, ties to even; x must fit
 *   vscale_q15(a, b)                        (a * b + 0x4000) >> 15 on 16-bit halves
 *   vdot_halves(a, b)                       the sum of the products of a lane's two signed 16-bit halves
 *   load_quads(base, at, unit)              in quad q, the four floats at base + at[4 q] * unit
 *   lowest_lane(x)                          the least lane, in every lane
 *   vpermute(x, index)                      x[index], for indices below LANES
 *   lookup16(table, index)                  table[index], for 16 integers
 *   pack_lanes(to, bits, v)                 stores the chosen lanes side by side; may write LANES values
 *   unpack_lanes(from, bits)                the reverse; may read LANES values; other lanes are arbitrary
 */
#if LANES == 16
#include "renderer/simd/avx512.h"
#elif LANES == 8
#include "renderer/simd/avx2.h"
#else
#include "renderer/simd/baseline.h"
#endif

/* Float comparisons, false for NaN. */
#define less(a, b) vfloat_less(vf(a), vf(b))
#define less_equal(a, b) vfloat_less_equal(vf(a), vf(b))
#define greater(a, b) less(b, a)
#define greater_equal(a, b) less_equal(b, a)
#define equal(a, b) vfloat_equal(vf(a), vf(b))
#define int_less(a, b) vint_less(vi(a), vi(b))
#define int_equal(a, b) vint_equal(vi(a), vi(b))

#define mad(a, b, c) vfloat_mad(vf(a), vf(b), vf(c))

/* mask ? a : b */
#define pick(mask, a, b) vfloat_pick((mask), vf(a), vf(b))
#define int_pick(mask, a, b) ((vint)vfloat_pick((mask), (vfloat)vi(a), (vfloat)vi(b)))

/* These give `b` if either is NaN, so vclamp turns NaN into `low`. */
#define vmin(a, b) vfloat_min(vf(a), vf(b))
#define vmax(a, b) vfloat_max(vf(a), vf(b))
#define vclamp(x, low, high) vmin(vmax(x, low), high)
#define int_min(a, b) vint_min(vi(a), vi(b))
#define int_max(a, b) vint_max(vi(a), vi(b))

/* Visits the index of each set bit, lowest first. */
#define FOR_EACH_BIT(index, bits)                                              \
    for (unsigned index##_rest = (bits), (index);                              \
         index##_rest && ((index) = (unsigned)__builtin_ctz(index##_rest), 1); \
         index##_rest &= index##_rest - 1)

KERNEL bool any(vmask mask)
{
    return mask_bits(mask) != 0;
}

KERNEL bool all(vmask mask)
{
    return mask_bits(mask) == ALL_LANES;
}

/* The first `count` lanes, or all of them. */
KERNEL unsigned first_lanes(size_t count)
{
    return count < LANES ? (1u << count) - 1 : ALL_LANES;
}

/* Loads and stores need no alignment. */
KERNEL vfloat vload(const void *from)
{
    vfloat v;
    memcpy(&v, from, sizeof v);
    return v;
}

KERNEL void vstore(void *to, vfloat v)
{
    memcpy(to, &v, sizeof v);
}

KERNEL vint lane_numbers(void)
{
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (vint)vload(numbers);
}

KERNEL vfloat to_float(vint x)
{
    return __builtin_convertvector(x, vfloat);
}

/* Truncates. Instruction sets disagree on NaN and overflow, so clamp first. */
KERNEL vint to_int(vfloat x)
{
    return __builtin_convertvector(x, vint);
}

KERNEL vfloat vabs(vfloat x)
{
    return (vfloat)((vint)x & INT32_MAX);
}

/* x in the mask's lanes, and 0 in the others. */
KERNEL vfloat where(vmask mask, vfloat x)
{
#if LANES == 16
    return pick(mask, x, 0.0f);
#else
    return (vfloat)((vint)x & mask);
#endif
}

/* base[index] in each lane. */
KERNEL vfloat gather(const float *base, vint index)
{
    vfloat v = {0};
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = base[(uint32_t)index[lane]];
    return v;
}

/* A quad is four neighbouring lanes. This fills each from the same quad of x, or past LANES, of y. */
#define QUAD_FROM(first, a, b, c, d) (first) + (a), (first) + (b), (first) + (c), (first) + (d)
#if LANES == 16
#define EACH_QUAD(...)                                                               \
    QUAD_FROM(0, __VA_ARGS__), QUAD_FROM(4, __VA_ARGS__), QUAD_FROM(8, __VA_ARGS__), \
        QUAD_FROM(12, __VA_ARGS__)
#elif LANES == 8
#define EACH_QUAD(...) QUAD_FROM(0, __VA_ARGS__), QUAD_FROM(4, __VA_ARGS__)
#else
#define EACH_QUAD(...) QUAD_FROM(0, __VA_ARGS__)
#endif
#ifdef __clang__
#define shuffle_quads(x, y, ...) __builtin_shufflevector(x, y, EACH_QUAD(__VA_ARGS__))
#else
#define shuffle_quads(x, y, ...) __builtin_shuffle(x, y, (vint){EACH_QUAD(__VA_ARGS__)})
#endif

KERNEL void transpose_quads(const vfloat in[4], vfloat out[4])
{
    vfloat a = shuffle_quads(in[0], in[1], 0, LANES, 1, LANES + 1),
           b = shuffle_quads(in[2], in[3], 0, LANES, 1, LANES + 1);
    vfloat c = shuffle_quads(in[0], in[1], 2, LANES + 2, 3, LANES + 3),
           d = shuffle_quads(in[2], in[3], 2, LANES + 2, 3, LANES + 3);
    out[0] = shuffle_quads(a, b, 0, 1, LANES, LANES + 1);
    out[1] = shuffle_quads(a, b, 2, 3, LANES + 2, LANES + 3);
    out[2] = shuffle_quads(c, d, 0, 1, LANES, LANES + 1);
    out[3] = shuffle_quads(c, d, 2, 3, LANES + 2, LANES + 3);
}

/* In each quad of out[k], the four floats at base + index * unit, for the unsigned index in that quad's k-th
 * lane. Reading indices from memory beats extracting them from a register. */
KERNEL void load_items(const void *base, const vint *index, size_t unit, vfloat out[4])
{
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        out[k] = load_quads(base, (const volatile uint32_t *)index + k, unit);
}

/* out[k] is the k-th float of each lane's item. This is several times faster than four gather instructions.
 */
KERNEL void gather4_at(const void *base, const vint *index, size_t unit, vfloat out[4])
{
    vfloat items[4];
    load_items(base, index, unit, items);
    transpose_quads(items, out);
}

/* For indices that are not in memory yet. */
KERNEL void gather4(const void *base, vint index, size_t unit, vfloat out[4])
{
    __asm__("" : "+m"(index)); /* or GCC extracts them after all */
    gather4_at(base, &index, unit, out);
}

/* The reverse, for consecutive items: lane i of all four goes to `to` + i × `stride` bytes. */
KERNEL void store_rows(void *to, size_t stride, const vfloat in[4])
{
    vfloat rows[4];
    transpose_quads(in, rows);
#pragma GCC unroll 16
    for (size_t lane = 0; lane < LANES; lane++)
        memcpy((char *)to + lane * stride, (const float *)&rows[lane % 4] + lane / 4 * 4, sizeof(float[4]));
}

/* Starts loading what gather4 would read in every step-th lane. */
KERNEL void prefetch_lanes(const void *base, const vint *index, size_t unit, int first, int step)
{
    const volatile uint32_t *at = (const volatile uint32_t *)index; /* from memory, as in gather4_at */
#pragma GCC unroll 16
    for (int lane = first; lane < LANES; lane += step)
        __builtin_prefetch((const char *)base + at[lane] * unit);
}

/* Denormals are slow, and a task must not depend on its thread's mode. Call this at the start of a task, and
 * give the result to denormals_restore at its end. */
KERNEL uint64_t denormals_flush(void)
{
#ifdef __x86_64__
    uint64_t mode = _mm_getcsr();
    _mm_setcsr((unsigned)mode | 0x8040);
#else
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    __asm__ volatile("msr fpcr, %0" : : "r"(mode | 1u << 24) : "memory");
#endif
    return mode;
}

KERNEL void denormals_restore(uint64_t mode)
{
#ifdef __x86_64__
    _mm_setcsr((unsigned)mode);
#else
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
#endif
}
