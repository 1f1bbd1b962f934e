/* One triangle over one block: coverage, depth and stencil for every sample. */
#pragma once

#include "renderer/raster/setup.h"
#include "renderer/raster/tests.h"
#include "renderer/shade/shade.h"

enum raster_kind {
    /* The usual state (LEqual, no stencil, nothing dropped early), without its tests. */
    RASTER_DEPTH,
    RASTER_OPAQUE,
    RASTER_BLENDED, /* writes no depth */
    RASTER_GENERAL,
    RASTER_PROBE,
};

/* One triangle over one block, at the pixels' centres. */
struct block_walk {
    vint edge[3];
    vfloat depth;
    int block, x, y;
};

/* Negative where the sample is not covered. */
KERNEL vint edges_at(const struct setup *setup, unsigned lane, const struct block_walk *at, int sample,
                     int samples)
{
    if (samples == 1)
        return at->edge[0] | at->edge[1] | at->edge[2];
    const vint *offset = setup->sample_edge[sample];
    return (at->edge[0] + offset[0][lane]) | (at->edge[1] + offset[1][lane]) |
           (at->edge[2] + offset[2][lane]);
}

KERNEL vfloat depth_at(const struct setup *setup, unsigned lane, const struct block_walk *at, int sample,
                       int samples)
{
    return samples == 1 ? at->depth : at->depth + setup->sample_depth[sample][lane];
}

/* NaN where the edges are negative, which no test passes and a minimum ignores. Neighbouring triangles wait
 * on each other's depth writes, and with this a write is a single minimum. */
KERNEL vfloat unless_negative(vint edges, vfloat depth)
{
    return (vfloat)((vint)depth | edges >> 31);
}

KERNEL vint id_of(const struct tile *tile, const struct setup *setup, unsigned lane)
{
    return vi((int32_t)((uint32_t)tile->slot << TRIANGLE_BITS | (uint32_t)setup->triangles[lane]));
}

/* Completes a span from its samples' lanes. False if it has none. */
KERNEL bool span_complete(struct span *span, int block, int samples)
{
    unsigned lanes = 0, whole = ALL_LANES;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        lanes |= span->covered[s];
        whole &= span->covered[s];
    }
    span->block = (uint16_t)block;
    span->lanes = (uint16_t)lanes;
    span->whole = whole == lanes;
    return lanes != 0;
}

/* Where an immediate draw writes its next span. */
KERNEL struct span *next_span(struct tile *tile)
{
    return &tile->packets[0].spans[tile->packets[0].span_count];
}

KERNEL void add_span(struct tile *tile, const struct span *span, int triangle, int corner, int samples)
{
    vint first_sample = vi(0);
    for (int s = samples - 1; s >= 0 && tile->lights_cleared; s--)
        first_sample = int_pick(mask_from_bits(span->covered[s]), s << 16, first_sample);
    if (packet_commit(&tile->packets[0], span->lanes, vi(triangle), block_places(corner) | first_sample))
        shade_packet(tile, &tile->packets[0]);
}

/* What a triangle's blocks share, in every lane. */
struct walk {
    vint id, sample_edge[MAX_SAMPLES][3];
    vfloat sample_depth[MAX_SAMPLES];
    vfloat *depths;
    vint *ids;
};

KERNEL struct walk walk_of(const struct tile *tile, const struct setup *setup, unsigned lane, int samples,
                           enum raster_kind kind)
{
    struct walk walk;
    walk.id = kind == RASTER_BLENDED ? vi(setup->triangles[lane]) : id_of(tile, setup, lane);
    walk.depths = tile->depths;
    walk.ids = tile->ids;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        walk.sample_depth[s] = vf(setup->sample_depth[s][lane]);
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            walk.sample_edge[s][i] = vi(setup->sample_edge[s][i][lane]);
    }
    return walk;
}

/* Any kind but the general one. `inside` says that the triangle covers the whole block. */
KERNEL void usual_block(struct tile *tile, const struct walk *walk, const struct block_walk *at, bool inside,
                        int samples, enum raster_kind kind)
{
    ptrdiff_t first = (ptrdiff_t)at->block * samples;
    unsigned covered[MAX_SAMPLES] = {0}, lanes = 0, whole = ALL_LANES;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        const vint *offset = walk->sample_edge[s];
        vint edges = samples == 1
                         ? at->edge[0] | at->edge[1] | at->edge[2]
                         : (at->edge[0] + offset[0]) | (at->edge[1] + offset[1]) | (at->edge[2] + offset[2]);
        vfloat depth = samples == 1 ? at->depth : at->depth + walk->sample_depth[s],
               stored = walk->depths[first + s];
        depth = inside ? depth : unless_negative(edges, depth);
        if (kind == RASTER_DEPTH || kind == RASTER_OPAQUE)
            walk->depths[first + s] = vmin(depth, stored);
        if (kind == RASTER_OPAQUE)
            walk->ids[first + s] = int_pick(less_equal(depth, stored), walk->id, walk->ids[first + s]);
        covered[s] = mask_bits(kind == RASTER_PROBE ? int_less(-1, edges) : less_equal(depth, stored));
        lanes |= covered[s];
        whole &= covered[s];
        if (kind == RASTER_PROBE) {
            tile->overlapped |= (tile->probed[first + s] & covered[s]) != 0;
            tile->probed[first + s] |= covered[s];
        }
    }
    if (kind != RASTER_BLENDED || !lanes)
        return;
    struct span *span = next_span(tile);
    span->block = (uint16_t)at->block;
    span->lanes = (uint16_t)lanes;
    span->whole = whole == lanes;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++)
        span->covered[s] = (uint16_t)covered[s];
    if (__builtin_expect(packet_commit(&tile->packets[0], lanes, walk->id, block_places(at->x | at->y << 8)),
                         0))
        shade_packet(tile, &tile->packets[0]);
}

/* One triangle's samples in a block, before they are written. */
struct block_test {
    vfloat depth;
    vmask covered[MAX_SAMPLES];
};

/* Blocks wait here so that their programs run together. They are all of one triangle, so none changes what
 * another has read. */
struct waiting_blocks {
    int count;
    int corners[GROUP_VECTORS]; /* x | y << 8 */
    struct block_test tests[GROUP_VECTORS], centre_tests[GROUP_VECTORS];
};

/* Whether the centres go block by block with the tile, so that what is discarded is worked out once. */
KERNEL bool shares_coverage(const struct tile *tile)
{
    return tile->centres_follow && tile->draw->early_discard && tile->draw->route != ROUTE_LATE_TESTS;
}

/* Whether any sample may be written. */
KERNEL bool test_samples(const struct tile *tile, const struct setup *setup, unsigned lane,
                         const struct block_walk *at, struct block_test *test, int samples)
{
    const struct draw *draw = tile->draw;
    vmask touched = mask_from_bits(0), passed = mask_from_bits(0);
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        vfloat depth = depth_at(setup, lane, at, s, samples), stored = tile->depths[at->block * samples + s];
        vmask covered =
            int_less(-1, edges_at(setup, lane, at, s, samples)) & less_equal(depth, 0.0f); /* the far plane */
        test->covered[s] = covered;
        touched |= covered;
        passed |= covered & compare_passes(draw->state.depth_test, depth, stored);
    }
    test->depth = at->depth;
    return any(tile->stenciled || draw->stages.writes_depth ? touched : passed);
}

KERNEL void test_block(const struct tile *tile, const struct setup *setup, unsigned lane,
                       const struct block_walk *at, struct waiting_blocks *waiting, int samples)
{
    bool waits = test_samples(tile, setup, lane, at, &waiting->tests[waiting->count], samples);
    if (shares_coverage(tile))
        waits |= test_samples(tile->centres, setup, lane, at, &waiting->centre_tests[waiting->count], 1);
    if (waits)
        waiting->corners[waiting->count++] = at->x | at->y << 8;
}

/* What a draw's stages made of a block. */
struct block_result {
    vfloat depth;
    vcolor color;
    vmask kept;
    int first; /* its place in the tile's `shaded` */
};

KERNEL void write_block(struct tile *tile, const struct setup *setup, unsigned lane,
                        const struct block_test *test, int corner, const struct block_result *result,
                        int samples)
{
    const struct draw *draw = tile->draw;
    const struct render_state *state = &draw->state;
    int block = block_at(tile, corner & 0xff, corner >> 8), first = block * samples;
    bool colored = draw->role != ROLE_DEPTH, deferred = colored && draw->route == ROUTE_DEFERRED;
    struct span own, *span = colored && draw->route == ROUTE_IMMEDIATE ? next_span(tile) : &own;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        vfloat depth = draw->stages.writes_depth
                           ? result->depth
                           : depth_at(setup, lane, &(struct block_walk){.depth = test->depth}, s, samples);
        vmask covered = test->covered[s] & result->kept;
        if (state->alpha_to_mask)
            covered &= greater_equal(result->color.a, ((float)s + 0.5f) / (float)samples);
        vmask depth_ok = compare_passes(state->depth_test, depth, tile->depths[first + s]);
        vmask passed = covered & depth_ok;
        if (tile->stenciled) {
            vint stored = tile->stencils[first + s];
            vmask stencil_ok = stencil_passes(&state->stencil, stored);
            tile->stencils[first + s] =
                stencil_update(&state->stencil, stored, covered, stencil_ok, depth_ok);
            passed &= stencil_ok;
        }
        if (draw->keeps_ties) /* the next float that is nearer */
            depth = (vfloat)((vint)depth + 1);
        if (state->depth_write)
            tile->depths[first + s] = pick(passed, depth, tile->depths[first + s]);
        if (deferred)
            tile->ids[first + s] = int_pick(passed, id_of(tile, setup, lane), tile->ids[first + s]);
        span->covered[s] = (uint16_t)mask_bits(passed);
    }
    if (!colored || !span_complete(span, block, samples))
        return;
    if (deferred)
        tile->pending_blocks[corner >> (8 + BLOCK_Y_SHIFT)] |= 1u << ((corner & 0xff) >> BLOCK_X_SHIFT);
    else if (draw->route == ROUTE_IMMEDIATE)
        add_span(tile, span, setup->triangles[lane], corner, samples);
    else if (draw->role == ROLE_DATA)
        data_store_block(tile, corner, span, result->first);
    else
        merge_span(tile, draw, span, &result->color);
}

KERNEL void write_blocks_with(struct tile *tile, const struct setup *setup, unsigned lane,
                              struct waiting_blocks *waiting, int samples)
{
    const struct draw *draw = tile->draw;
    vmask kept[GROUP_VECTORS];
    vfloat depths[GROUP_VECTORS];
    bool late = draw->route == ROUTE_LATE_TESTS, runs_stages = late || draw->early_discard;
    if (runs_stages)
        shade_blocks(tile, setup->triangles[lane], waiting->corners, waiting->count, kept, depths);
    for (int i = 0; i < waiting->count; i++) {
        struct block_result result = {.kept = runs_stages ? kept[i] : mask_from_bits(ALL_LANES),
                                      .first = i * LANES};
        if (late && draw->role != ROLE_DEPTH)
            result.color = shaded_at(tile, i * LANES);
        if (late && draw->stages.writes_depth)
            result.depth = vclamp(depths[i], -1.0f, 0.0f);
        write_block(tile, setup, lane, &waiting->tests[i], waiting->corners[i], &result, samples);
        if (shares_coverage(tile))
            write_block(tile->centres, setup, lane, &waiting->centre_tests[i], waiting->corners[i], &result,
                        1);
    }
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
