/* One triangle over one block: coverage, depth and stencil for every sample. */
#pragma once

#include "renderer/raster/setup.h"
#include "renderer/raster/tests.h"
#include "renderer/shade/shade.h"

/* The first two are the usual state (LEqual, depth written, no stencil, nothing dropped), without its tests.
 */
enum raster_kind { RASTER_DEPTH, RASTER_OPAQUE, RASTER_GENERAL };

/* One triangle over one block, at the pixels' centres. */
struct block_walk {
    vint edge[3];
    vfloat depth;
    int block, x, y;
};

KERNEL vmask covers(const struct setup *setup, unsigned lane, const struct block_walk *at, int sample,
                    int samples)
{
    if (samples == 1)
        return int_less(-1, at->edge[0] | at->edge[1] | at->edge[2]);
    const vint *offset = setup->sample_edge[sample];
    return int_less(-1, (at->edge[0] + offset[0][lane]) | (at->edge[1] + offset[1][lane]) |
                            (at->edge[2] + offset[2][lane]));
}

KERNEL vfloat depth_at(const struct setup *setup, unsigned lane, const struct block_walk *at, int sample,
                       int samples)
{
    return samples == 1 ? at->depth : at->depth + setup->sample_depth[sample][lane];
}

/* Infinite where the sample is not covered. Neighbouring triangles wait on each other's depth writes, and
 * with this a write is a single minimum. */
KERNEL vfloat covered_depth(const struct setup *setup, unsigned lane, const struct block_walk *at, int sample,
                            int samples)
{
    return pick(covers(setup, lane, at, sample, samples), depth_at(setup, lane, at, sample, samples),
                INFINITY);
}

KERNEL vint id_of(const struct tile *tile, const struct setup *setup, unsigned lane)
{
    return vi((int32_t)((uint32_t)tile->slot << TRIANGLE_BITS | (uint32_t)setup->triangles[lane]));
}

KERNEL void usual_block(vfloat *depths, vint *ids, const struct setup *setup, unsigned lane,
                        const struct block_walk *at, vint id, int samples, enum raster_kind kind)
{
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        vfloat depth = covered_depth(setup, lane, at, s, samples), stored = depths[s];
        depths[s] = vmin(depth, stored);
        if (kind == RASTER_OPAQUE)
            ids[s] = int_pick(less_equal(depth, stored), id, ids[s]);
    }
}

/* One triangle's samples in a block, before they are written. */
struct block_test {
    vfloat depth;
    vmask covered[MAX_SAMPLES], depth_ok[MAX_SAMPLES];
};

/* Blocks wait here so that their alpha tests run together. They are all of one triangle, so none changes what
 * another has read. */
struct waiting_blocks {
    int count;
    int corners[GROUP_VECTORS]; /* x | y << 8 */
    struct block_test tests[GROUP_VECTORS];
};

KERNEL void test_block(const struct tile *tile, const struct setup *setup, unsigned lane,
                       const struct block_walk *at, struct waiting_blocks *waiting, int samples)
{
    const struct render_state *state = &tile->draw->state;
    struct block_test *test = &waiting->tests[waiting->count];
    vmask touched = mask_from_bits(0), passed = mask_from_bits(0);
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        vfloat depth = depth_at(setup, lane, at, s, samples), stored = tile->depths[at->block * samples + s];
        vmask covered = covers(setup, lane, at, s, samples) & less_equal(depth, 0.0f); /* the far plane */
        vmask depth_ok = compare_passes(state->depth_test, depth, stored);
        test->covered[s] = covered;
        test->depth_ok[s] = depth_ok;
        touched |= covered;
        passed |= covered & depth_ok;
    }
    if (!any(tile->stenciled ? touched : passed))
        return;
    test->depth = at->depth;
    waiting->corners[waiting->count++] = at->x | at->y << 8;
}

KERNEL void write_block(struct tile *tile, const struct setup *setup, unsigned lane,
                        const struct block_test *test, int corner, vmask kept, vint id, int samples)
{
    const struct draw *draw = tile->draw;
    const struct render_state *state = &draw->state;
    int column = (corner & 0xff) >> BLOCK_X_SHIFT, row = corner >> (8 + BLOCK_Y_SHIFT);
    int first = ((row << tile->row_shift) + column) * samples;
    bool colored = draw->role != ROLE_DEPTH;
    if (colored && !draw->overwrites) {
        vmask occupied = mask_from_bits(0);
#pragma GCC unroll 8
        for (int s = 0; s < samples; s++)
            occupied |=
                test->covered[s] & test->depth_ok[s] & ~int_equal(tile->ids[first + s], NOTHING_PENDING);
        if (any(occupied & kept) && draw->literal)
            tile->overlapped = true;
        else if (any(occupied & kept))
            tile_flush(tile);
    }
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        vmask covered = test->covered[s] & kept, passed = covered & test->depth_ok[s];
        if (tile->stenciled) {
            vint stored = tile->stencils[first + s];
            vmask stencil_ok = stencil_passes(&state->stencil, stored);
            tile->stencils[first + s] =
                stencil_update(&state->stencil, stored, covered, stencil_ok, test->depth_ok[s]);
            passed &= stencil_ok;
        }
        vfloat depth = depth_at(setup, lane, &(struct block_walk){.depth = test->depth}, s, samples);
        if (state->depth_write)
            tile->depths[first + s] = pick(passed, depth, tile->depths[first + s]);
        if (colored)
            tile->ids[first + s] = int_pick(passed, id, tile->ids[first + s]);
    }
    tile->pending_blocks[row] |= (uint32_t)colored << column;
}

KERNEL void write_blocks_with(struct tile *tile, const struct setup *setup, unsigned lane,
                              struct waiting_blocks *waiting, int samples)
{
    vmask kept[GROUP_VECTORS];
    bool discards = tile->draw->discards;
    vint id = id_of(tile, setup, lane);
    if (discards)
        shade_keeps(tile, setup->triangles[lane], waiting->corners, waiting->count, kept);
    for (int i = 0; i < waiting->count; i++)
        write_block(tile, setup, lane, &waiting->tests[i], waiting->corners[i],
                    discards ? kept[i] : mask_from_bits(ALL_LANES), id, samples);
    waiting->count = 0;
}

static __attribute__((noinline, unused)) void write_blocks(struct tile *tile, const struct setup *setup,
                                                           unsigned lane, struct waiting_blocks *waiting)
{
    if (tile->samples == 1)
        write_blocks_with(tile, setup, lane, waiting, 1);
    else if (tile->samples == 4)
        write_blocks_with(tile, setup, lane, waiting, 4);
    else
        write_blocks_with(tile, setup, lane, waiting, 8);
}
