/* Texture lookups over lanes. Any coordinates are safe, NaN included. A sampler without a texture gives its
 * constant. None of these applies the sampler's transform. */
#pragma once

#include "renderer/simd/maths.h"
#include "renderer/texture/texture.h"

/* Coordinates, with their change over one pixel to the right (x) and down (y). */
struct texcoord {
    vfloat u, v;
    vfloat du_dx, dv_dx, du_dy, dv_dy;
};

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
