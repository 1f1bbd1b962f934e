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

/* log2 of the longer side of the pixel's footprint in texels, within 0.003. */
KERNEL vfloat level_of(const struct texture *texture, const struct texcoord *at)
{
    float width = (float)texture->width, height = (float)texture->height;
    vfloat ux = at->du_dx * width, vx = at->dv_dx * height, uy = at->du_dy * width, vy = at->dv_dy * height;
    vint bits = (vint)vmax(vmax(mad(ux, ux, vx * vx), mad(uy, uy, vy * vy)), 1.0f);
    vfloat rest = to_float(bits & 0x7fffff) * 0x1p-23f;
    vfloat log = mad(rest, mad(rest, -0.346f, 1.346f), to_float((bits >> 23) - 127));
    return vmin(0.5f * log, (float)(texture->levels - 1));
}

KERNEL vfloat level_for(const struct sampler *sampler, const struct texcoord *at)
{
    return sampler->filter == FILTER_TRILINEAR ? level_of(sampler->texture, at) : vf(0.0f);
}

enum { SAMPLE_MANY = 128 / LANES };

/* Where the first vector's red, green, blue and alpha go. The next vector's are `stride` bytes on. */
struct channels {
    void *first[4];
    size_t stride;
};

KERNEL struct channels channels_of(vcolor *first, size_t stride)
{
    return (struct channels){{&first->rgb.x, &first->rgb.y, &first->rgb.z, &first->a}, stride};
}

KERNEL void channels_store(const struct channels *channels, int vector, vcolor color)
{
    size_t offset = (size_t)vector * channels->stride;
    vstore((char *)channels->first[0] + offset, color.rgb.x);
    vstore((char *)channels->first[1] + offset, color.rgb.y);
    vstore((char *)channels->first[2] + offset, color.rgb.z);
    vstore((char *)channels->first[3] + offset, color.a);
}

/* Reads up to SAMPLE_MANY vectors, each between the levels around its own, which the texture must have. */
void sample_levels(const struct sampler *sampler, const vfloat *u, const vfloat *v, const vfloat *levels,
                   const struct channels *out, int count) SIMD_SYMBOL(sample_levels);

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
