/* Tiny triangles in the usual state, with one sample. They would fill a lane or two of each block, so
 * coverage is found with a triangle in each lane instead, and the few covered pixels are written one by one.
 */
#pragma once

#include "renderer/raster/small.h"

enum { TINY_PIXELS = 64 }; /* in a tiny triangle's box */

KERNEL vint box_area(const struct pixel_box *box)
{
    return vdot_halves(box->right - box->left + 1, (box->bottom - box->top + 1) & 0xffff);
}

/* Lists each covered pixel as x | lane << 8 | y << 16, with x and y from the corner of that lane's box. */
KERNEL int list_covered(const struct setup *setup, unsigned lanes, int32_t *covered)
{
    vmask chosen = mask_from_bits(lanes);
    vint width = int_pick(chosen, setup->box.right - setup->box.left + 1, 1);
    vint area = int_pick(chosen, box_area(&setup->box), 0), steps[3];
    /* Pixel i is in row i / width: a sum of reciprocals, which is ready sooner than a test for the row's end.
     */
    vint reciprocal = to_int(65536.0f / to_float(width)) + 1, rows = vi(0);
    pack_steps(setup, chosen, steps);
    int count = 0, most = (int)-lowest_lane(to_float(-area))[0];
    for (int i = 0; i < most; i++, rows += reciprocal) {
        vint offsets = (rows & ~0xffff) + (i - vdot_halves(rows >> 16, width)), outside = area - (i + 1);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            outside |= setup->edge[k] + vdot_halves(offsets, steps[k]);
        unsigned inside = mask_bits(int_less(-1, outside));
        pack_lanes(covered + count, inside, offsets | lane_numbers() << 8);
        count += __builtin_popcount(inside);
    }
    return count;
}

KERNEL void raster_tiny(struct tile *tile, const struct setup *setup, unsigned lanes, enum raster_kind kind)
{
    enum { ROOM = (TINY_PIXELS + 1) * LANES };
    int32_t places[ROOM] __attribute__((aligned(64))), ids[ROOM] __attribute__((aligned(64)));
    float depths[ROOM] __attribute__((aligned(64)));
    int count = list_covered(setup, lanes, places);
    INVARIANT(count <= TINY_PIXELS * LANES);
    vstore(places + count, vf(0.0f)); /* the last vector's spare lanes */
    for (int i = 0; i < count; i += LANES) {
        vint covered = (vint)vload(places + i), lane = covered >> 8 & (LANES - 1);
        vint x = covered & 0xff, y = covered >> 16 & 0xff;
        vfloat row_depth = mad(to_float(y), vpermute(setup->depth_dy, lane), vpermute(setup->depth, lane));
        vstore(depths + i, mad(to_float(x), vpermute(setup->depth_dx, lane), row_depth));
        vstore(ids + i, vpermute((vfloat)ids_of(tile, setup), lane));
        x += (vint)vpermute((vfloat)setup->box.left, lane) & 0xff;
        y += (vint)vpermute((vfloat)setup->box.top, lane) & 0xff;
        vint block = (y >> BLOCK_Y_SHIFT << tile->row_shift) + (x >> BLOCK_X_SHIFT);
        vstore(places + i,
               (vfloat)(block * LANES + (y & (BLOCK_HEIGHT - 1)) * BLOCK_WIDTH + (x & (BLOCK_WIDTH - 1))));
    }
    float *tile_depths = (float *)tile->depths;
    uint32_t *tile_ids = (uint32_t *)tile->ids;
    for (int i = 0; i < count; i++) {
        int place = places[i];
        float depth = depths[i], stored = tile_depths[place];
        tile_depths[place] = depth < stored ? depth : stored;
        if (kind != RASTER_OPAQUE)
            continue;
        uint32_t id = (uint32_t)ids[i], pending = tile_ids[place];
        uint32_t passed = -(uint32_t)(depth < stored);
        if (__builtin_expect(depth == stored, 0)) /* the later triangle wins, as in small_block */
            passed = -(uint32_t)(id + 1 > pending + 1);
        tile_ids[place] = pending ^ ((pending ^ id) & passed);
    }
    /* Marking every block costs less than marking one for each pixel. */
    if (kind == RASTER_OPAQUE)
        for (int row = 0; row < tile->block_count >> tile->row_shift; row++)
            tile->pending_blocks[row] = UINT32_MAX >> (32 - (1 << tile->row_shift));
}
