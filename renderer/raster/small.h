/* Small triangles in the usual state. Loops over one triangle's few blocks end unpredictably, so this takes
 * every triangle's first block, then every second one, and so on. Equal depths go to the later triangle, as
 * if they had come in order. */
#pragma once

#include "renderer/raster/block.h"

enum { SMALL_PIXELS = 12 }; /* across the blocks that a small triangle touches */

/* The same block of each lane's triangle. */
struct small_blocks {
    vint edge[3];  /* at its first pixel */
    vint steps[3]; /* step_x and step_y, in 16 bits each */
    vfloat x, y;   /* its first pixel, from that of the triangle's box */
    vint block, ids;
};

KERNEL void small_block(struct tile *tile, const struct setup *setup, const struct small_blocks *blocks,
                        unsigned lane, int samples, enum raster_kind kind)
{
    struct block_walk at = {.block = blocks->block[lane]};
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        at.edge[i] =
            blocks->edge[i][lane] + vdot_halves(lane_x() | lane_y() << 16, vi(blocks->steps[i][lane]));
    at.depth = mad(to_float(lane_x()) + blocks->x[lane], setup->depth_dx[lane],
                   mad(to_float(lane_y()) + blocks->y[lane], setup->depth_dy[lane], setup->depth[lane]));
    vfloat *depths = tile->depths + at.block * samples;
    vint *ids = tile->ids + at.block * samples, id = vi(blocks->ids[lane]);
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        vfloat depth = unless_negative(edges_at(setup, lane, &at, s, samples),
                                       depth_at(setup, lane, &at, s, samples)),
               stored = depths[s];
        vmask passed = less(depth, stored), tied = equal(depth, stored);
        depths[s] = vmin(depth, stored);
        if (kind != RASTER_OPAQUE)
            continue;
        /* Pending ids rise in drawing order. Adding 1 makes NOTHING_PENDING the lowest. */
        if (__builtin_expect(any(tied), 0))
            passed |= tied & int_equal(uint_min(ids[s] + 1, id + 1), ids[s] + 1);
        ids[s] = int_pick(passed, id, ids[s]);
    }
    if (kind == RASTER_OPAQUE)
        tile->pending_blocks[at.block >> tile->row_shift] |= 1u << (at.block & ((1 << tile->row_shift) - 1));
}

KERNEL unsigned small_lanes(const struct setup *setup)
{
    const struct pixel_box *box = &setup->box;
    vint steps = vi(0);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        steps |= (setup->step_x[i] + 0x8000) | (setup->step_y[i] + 0x8000);
    vint span = int_max(box->right - (box->left & -BLOCK_WIDTH), box->bottom - (box->top & -BLOCK_HEIGHT));
    return mask_bits(int_less(span, SMALL_PIXELS) & int_equal(steps >> 16, 0));
}

KERNEL vint ids_of(const struct tile *tile, const struct setup *setup)
{
    return (vint)((uint32_t)tile->slot << TRIANGLE_BITS | (vuint)setup->triangles);
}

KERNEL void pack_steps(const struct setup *setup, vmask chosen, vint steps[3])
{
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        steps[i] = int_pick(chosen, (setup->step_x[i] & 0xffff) | (vint)((vuint)setup->step_y[i] << 16), 0);
}

KERNEL void raster_small(struct tile *tile, const struct setup *setup, unsigned lanes, int samples,
                         enum raster_kind kind)
{
    const struct pixel_box *box = &setup->box;
    vmask chosen = mask_from_bits(lanes);
    struct small_blocks blocks;
    blocks.ids = ids_of(tile, setup);
    pack_steps(setup, chosen, blocks.steps);
    for (vint y = box->top & -BLOCK_HEIGHT; any(chosen &= ~int_less(box->bottom, y)); y += BLOCK_HEIGHT) {
        vmask in_row = chosen;
        for (vint x = box->left & -BLOCK_WIDTH; any(in_row &= ~int_less(box->right, x)); x += BLOCK_WIDTH) {
            vint offsets = ((x - box->left) & 0xffff) | (vint)((vuint)(y - box->top) << 16);
#pragma GCC unroll 3
            for (int i = 0; i < 3; i++)
                blocks.edge[i] = setup->edge[i] + vdot_halves(offsets, blocks.steps[i]);
            blocks.x = to_float(x - box->left);
            blocks.y = to_float(y - box->top);
            blocks.block = (y >> BLOCK_Y_SHIFT) * (1 << tile->row_shift) + (x >> BLOCK_X_SHIFT);
            FOR_EACH_BIT(lane, mask_bits(in_row))
                small_block(tile, setup, &blocks, lane, samples, kind);
        }
    }
}
