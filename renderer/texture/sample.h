/* Texture lookups over lanes. Any coordinates are safe, NaN included. A sampler without a texture gives its
 * constant. Only sample_many applies the sampler's transform. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/texture/texture.h"

/* Coordinates, with their change over one pixel to the right (x) and down (y). */
struct texcoord {
    vfloat u, v;
    vfloat du_dx, dv_dx, du_dy, dv_dy;
};

KERNEL struct texcoord texcoord_transform(const struct sampler *sampler, const struct texcoord *t)
{
    const float *u = sampler->transform[0], *v = sampler->transform[1];
    return (struct texcoord){
        mad(t->u, u[0], mad(t->v, u[1], u[2])), mad(t->u, v[0], mad(t->v, v[1], v[2])),
        mad(t->du_dx, u[0], t->dv_dx * u[1]),   mad(t->du_dx, v[0], t->dv_dx * v[1]),
        mad(t->du_dy, u[0], t->dv_dy * u[1]),   mad(t->du_dy, v[0], t->dv_dy * v[1]),
    };
}

enum { SAMPLE_MANY = 128 / LANES };

/* texcoord_transform and sample_filtered for up to SAMPLE_MANY vectors, whose cache misses then overlap. The
 * sampler has a texture. In both arrays, items are `stride` bytes apart. */
void sample_many(const struct sampler *sampler, const struct texcoord *at, vcolor *out, size_t stride,
                 int count) SIMD_SYMBOL(sample_many);

/* Filters as the sampler says, choosing levels from the derivatives. */
void sample_filtered(const struct sampler *sampler, const struct texcoord *at, vcolor *out)
    SIMD_SYMBOL(sample_filtered);
/* Reads level 0. */
vcolor sample_base(const struct sampler *sampler, vfloat u, vfloat v) SIMD_SYMBOL(sample_base);
/* Reads level 0 as a table: clamped at its edges, whatever the sampler's wrap. */
vcolor sample_table(const struct sampler *sampler, vfloat u, vfloat v) SIMD_SYMBOL(sample_table);
/* Reads a cube along a direction of any length, between the levels around `level` if it is trilinear. Each
 * face is clamped at its edges. */
vcolor sample_cube(const struct sampler *sampler, vfloat3 direction, vfloat level) SIMD_SYMBOL(sample_cube);
