/* The language's own functions, but for those that read textures. */
#pragma once

#include <stdbool.h>

/* Each row: the name, a letter for each argument, one for the result, and roughly its instructions per word.
 *
 * Small letters share one shape, the largest that all the arguments can take: f is float, n is any number, i
 * is int, u is uint, b is bool, o is a float that is written, and k keeps its scalar type. F, N and B are
 * scalars, 3 and 4 are float vectors, v is void, and * has a rule of its own. */
/* clang-format off */
#define INTRINSICS(X)                \
    X(abs, "n", 'n', 1)              \
    X(acos, "f", 'f', 15)            \
    X(all, "b", 'B', 1)              \
    X(any, "b", 'B', 1)              \
    X(asfloat, "k", 'f', 0)          \
    X(asin, "f", 'f', 15)            \
    X(asint, "k", 'i', 0)            \
    X(asuint, "k", 'u', 0)           \
    X(atan, "f", 'f', 15)            \
    X(atan2, "ff", 'f', 20)          \
    X(ceil, "f", 'f', 2)             \
    X(clamp, "nnn", 'n', 2)          \
    X(clip, "f", 'v', 2)             \
    X(cos, "f", 'f', 12)             \
    X(cosh, "f", 'f', 15)            \
    X(countbits, "u", 'u', 12)       \
    X(cross, "33", '3', 3)           \
    X(D3DCOLORtoUBYTE4, "4", '*', 2) \
    X(ddx, "f", 'f', 4)              \
    X(ddx_coarse, "f", 'f', 4)       \
    X(ddx_fine, "f", 'f', 4)         \
    X(ddy, "f", 'f', 4)              \
    X(ddy_coarse, "f", 'f', 4)       \
    X(ddy_fine, "f", 'f', 4)         \
    X(degrees, "f", 'f', 1)          \
    X(determinant, "*", '*', 3)      \
    X(distance, "ff", 'F', 2)        \
    X(dot, "nn", 'N', 1)             \
    X(dst, "44", '4', 1)             \
    X(exp, "f", 'f', 12)             \
    X(exp2, "f", 'f', 12)            \
    X(f16tof32, "u", 'f', 12)        \
    X(f32tof16, "f", 'u', 20)        \
    X(faceforward, "fff", 'f', 3)    \
    X(firstbithigh, "k", 'n', 20)    \
    X(firstbitlow, "k", 'n', 20)     \
    X(floor, "f", 'f', 1)            \
    X(fma, "fff", 'f', 1)            \
    X(fmod, "ff", 'f', 5)            \
    X(frac, "f", 'f', 2)             \
    X(frexp, "fo", 'f', 10)          \
    X(fwidth, "f", 'f', 8)           \
    X(isfinite, "f", 'b', 2)         \
    X(isinf, "f", 'b', 2)            \
    X(isnan, "f", 'b', 2)            \
    X(ldexp, "ff", 'f', 12)          \
    X(length, "f", 'F', 1)           \
    X(lerp, "fff", 'f', 2)           \
    X(lit, "FFF", '4', 8)            \
    X(log, "f", 'f', 12)             \
    X(log10, "f", 'f', 12)           \
    X(log2, "f", 'f', 12)            \
    X(mad, "nnn", 'n', 1)            \
    X(max, "nn", 'n', 1)             \
    X(min, "nn", 'n', 1)             \
    X(modf, "fo", 'f', 4)            \
    X(mul, "**", '*', 2)             \
    X(normalize, "f", 'f', 3)        \
    X(pow, "ff", 'f', 25)            \
    X(radians, "f", 'f', 1)          \
    X(rasterd_openness, "", 'F', 0)  \
    X(rasterd_shadow, "", 'F', 0)    \
    X(rcp, "f", 'f', 1)              \
    X(reflect, "ff", 'f', 2)         \
    X(refract, "ffF", 'f', 5)        \
    X(reversebits, "u", 'u', 25)     \
    X(round, "f", 'f', 1)            \
    X(rsqrt, "f", 'f', 2)            \
    X(saturate, "f", 'f', 2)         \
    X(sign, "n", 'i', 4)             \
    X(sin, "f", 'f', 12)             \
    X(sincos, "foo", 'v', 24)        \
    X(sinh, "f", 'f', 15)            \
    X(smoothstep, "fff", 'f', 8)     \
    X(sqrt, "f", 'f', 1)             \
    X(step, "ff", 'f', 2)            \
    X(tan, "f", 'f', 25)             \
    X(tanh, "f", 'f', 15)            \
    X(transpose, "*", '*', 0)        \
    X(trunc, "f", 'f', 3)
/* clang-format on */

#define INTRINSIC_CONSTANT(name, arguments, result, cost) INTRINSIC_##name,
enum intrinsic { INTRINSICS(INTRINSIC_CONSTANT) INTRINSIC_COUNT };

enum { INTRINSIC_MAX_ARGUMENTS = 3 };

bool intrinsic_writes(enum intrinsic intrinsic, int argument);
