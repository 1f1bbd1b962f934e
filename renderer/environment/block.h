/* A cube block as vectors of texels, in reading order. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/environment/prefilter.h"

enum { BLOCK_TEXELS = BLOCK_SIDE * BLOCK_SIDE };

/* The unit directions of the texels from `first` on. */
KERNEL vfloat3 block_directions(const struct cube_block *block, int first)
{
    const struct cube_face *axes = &cube_faces[block->face];
    float span = (float)((block->cube->width >> block->level) - 1);
    vint index = lane_numbers() + first;
    vfloat s = (2.0f * to_float(block->x + index % BLOCK_SIDE) - span) / span;
    vfloat t = (2.0f * to_float(block->y + index / BLOCK_SIDE) - span) / span;
    return normalize3(
        add3(splat3(axes->normal), add3(scale3(splat3(axes->right), s), scale3(splat3(axes->down), t))));
}

KERNEL void block_store(const struct cube_block *block, int first, vfloat3 light)
{
    vec4 *corner = cube_texel(block->cube, block->level, block->face, block->x, block->y);
    unsigned stride = (unsigned)(block->cube->width >> block->level) + 1;
    for (unsigned lane = 0, i = (unsigned)first; lane < LANES; lane++, i++)
        corner[i / BLOCK_SIDE * stride + i % BLOCK_SIDE] =
            (vec4){light.x[lane], light.y[lane], light.z[lane], 1};
}
