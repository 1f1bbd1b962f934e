/* Shading maths over lanes. Transcendentals are polynomials, so that every instruction set agrees. */
#pragma once

#include "renderer/base/linear.h"
#include "renderer/simd/lanes.h"

/* Points, directions and colours. */
typedef struct {
    vfloat x, y, z;
} vfloat3;

typedef struct {
    vfloat3 rgb;
    vfloat a;
} vcolor;

KERNEL vfloat saturate(vfloat x)
{
    return vclamp(x, 0.0f, 1.0f);
}

KERNEL vfloat positive(vfloat x)
{
    return vmax(x, 0.0f);
}

KERNEL vfloat fraction(vfloat x)
{
    return x - vfloor(x);
}

KERNEL vfloat vfloat_lerp(vfloat a, vfloat b, vfloat weight)
{
    return mad(b - a, weight, a);
}
#define lerp(a, b, weight) vfloat_lerp(vf(a), vf(b), vf(weight))

KERNEL vfloat smoothstep(vfloat low, vfloat high, vfloat x)
{
    vfloat t = saturate((x - low) / (high - low));
    return t * t * (3.0f - 2.0f * t);
}

/* For x > 0; within 3e-7, and exact at 1. */
KERNEL vfloat vlog2(vfloat x)
{
    vint exponent = (vint)((vuint)x - 0x3f3504f3) >> 23; /* leaves a mantissa between √½ and √2 */
    vfloat m = (vfloat)((vuint)x - ((vuint)exponent << 23)), t = (m - 1.0f) / (m + 1.0f), t2 = t * t;
    return to_float(exponent) + t * (2.88539008f + t2 * (0.96179669f + t2 * (0.5765845f + t2 * 0.4342559f)));
}

/* Relative error within 3e-6, and exact at whole numbers. */
KERNEL vfloat vexp2(vfloat x)
{
    x = vclamp(x, -127.0f, 127.0f);
    vint whole = vround_int(x);
    vfloat f = x - to_float(whole);
    vfloat p = 0.69314718f + f * (0.24022349f + f * (0.05550357f + f * (0.00966637f + f * 0.00133908f)));
    return (1.0f + f * p) * (vfloat)((whole + 127) << 23);
}

/* max(0, x)^y, which is 0 for x <= 0. */
KERNEL vfloat vpow(vfloat x, vfloat y)
{
    return pick(greater(x, 0.0f), vexp2(y * vlog2(x)), 0.0f);
}

/* Within 4e-6 for small arguments. */
KERNEL vfloat vsin(vfloat x)
{
    vfloat turns = fraction(x * (0.5f / PI_F) + 0.25f);
    vfloat t = (0.25f - vabs(turns - 0.5f)) * (2 * PI_F), t2 = t * t;
    return t * (1.0f + t2 * (-1 / 6.0f + t2 * (1 / 120.0f + t2 * (-1 / 5040.0f + t2 * (1 / 362880.0f)))));
}

KERNEL vfloat vcos(vfloat x)
{
    return vsin(x + PI_F / 2);
}

/* Within 2e-5. */
KERNEL vfloat vatan2(vfloat y, vfloat x)
{
    vfloat ax = vabs(x), ay = vabs(y), t = vmin(ax, ay) / vmax(vmax(ax, ay), 1e-30f), t2 = t * t;
    vfloat angle =
        t * (0.999866f + t2 * (-0.3302995f + t2 * (0.180141f + t2 * (-0.085133f + t2 * 0.0208351f))));
    angle = pick(greater(ay, ax), PI_F / 2 - angle, angle);
    angle = pick(less(x, 0.0f), PI_F - angle, angle);
    return pick(less(y, 0.0f), -angle, angle);
}

KERNEL vfloat3 splat3(vec3 a)
{
    return (vfloat3){vf(a.x), vf(a.y), vf(a.z)};
}

KERNEL vfloat3 gray3(vfloat a)
{
    return (vfloat3){a, a, a};
}

KERNEL vfloat3 add3(vfloat3 a, vfloat3 b)
{
    return (vfloat3){a.x + b.x, a.y + b.y, a.z + b.z};
}

KERNEL vfloat3 sub3(vfloat3 a, vfloat3 b)
{
    return (vfloat3){a.x - b.x, a.y - b.y, a.z - b.z};
}

KERNEL vfloat3 mul3(vfloat3 a, vfloat3 b)
{
    return (vfloat3){a.x * b.x, a.y * b.y, a.z * b.z};
}

KERNEL vfloat3 mad3(vfloat3 a, vfloat3 b, vfloat3 c)
{
    return (vfloat3){mad(a.x, b.x, c.x), mad(a.y, b.y, c.y), mad(a.z, b.z, c.z)};
}

KERNEL vfloat3 vfloat3_scale(vfloat3 a, vfloat k)
{
    return (vfloat3){a.x * k, a.y * k, a.z * k};
}
#define scale3(a, k) vfloat3_scale(a, vf(k))
#define lerp3(a, b, weight) vfloat3_lerp(a, b, vf(weight))

KERNEL vfloat3 vfloat3_lerp(vfloat3 a, vfloat3 b, vfloat weight)
{
    return mad3(sub3(b, a), gray3(weight), a);
}

KERNEL vfloat3 pick3(vmask mask, vfloat3 a, vfloat3 b)
{
    return (vfloat3){pick(mask, a.x, b.x), pick(mask, a.y, b.y), pick(mask, a.z, b.z)};
}

KERNEL vfloat3 saturate3(vfloat3 a)
{
    return (vfloat3){saturate(a.x), saturate(a.y), saturate(a.z)};
}

KERNEL vfloat dot3(vfloat3 a, vfloat3 b)
{
    return mad(a.z, b.z, mad(a.y, b.y, a.x * b.x));
}

KERNEL vfloat3 cross3(vfloat3 a, vfloat3 b)
{
    return (vfloat3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The zero vector stays zero. */
KERNEL vfloat3 normalize3(vfloat3 a)
{
    return scale3(a, 1.0f / vsqrt(vmax(dot3(a, a), 1e-36f)));
}

/* `outward`, which points away from the surface, mirrored about the unit normal. */
KERNEL vfloat3 mirror3(vfloat3 outward, vfloat3 normal)
{
    return sub3(scale3(normal, 2.0f * dot3(normal, outward)), outward);
}

KERNEL vfloat row_direction(const float row[4], vfloat3 d)
{
    return mad(d.z, row[2], mad(d.y, row[1], d.x * row[0]));
}

KERNEL vfloat row_point(const float row[4], vfloat3 p)
{
    return mad(p.z, row[2], mad(p.y, row[1], mad(p.x, row[0], row[3])));
}

KERNEL vfloat3 transform_direction(const mat4 *a, vfloat3 d)
{
    return (vfloat3){row_direction(a->m[0], d), row_direction(a->m[1], d), row_direction(a->m[2], d)};
}

KERNEL vfloat3 transform_point(const mat4 *a, vfloat3 p)
{
    return (vfloat3){row_point(a->m[0], p), row_point(a->m[1], p), row_point(a->m[2], p)};
}

KERNEL vfloat luminance(vfloat3 color)
{
    return color.x * 0.2125f + color.y * 0.7154f + color.z * 0.0721f;
}
