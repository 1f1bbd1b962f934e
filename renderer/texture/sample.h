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

/* The four texels around a place: two neighbours in each of two rows. */
struct footprint {
    vint upper, lower; /* the left texel's index */
    vint across, down; /* the right and lower weights, of 2^15 */
};

/* A filtered lookup whose texels are on their way into the cache. */
struct lookup {
    struct footprint fine, coarse;
    vint weight; /* of the coarser level, of 2^15 */
    bool between;
};

/* sample_filtered in two steps, for a sampler with a texture. Beginning several lookups before finishing any
 * lets their cache misses overlap. */
void sample_begin(const struct sampler *sampler, const struct texcoord *at, struct lookup *lookup)
    SIMD_SYMBOL(sample_begin);
void sample_finish(const struct texture *texture, const struct lookup *lookup, vcolor *out)
    SIMD_SYMBOL(sample_finish);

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
