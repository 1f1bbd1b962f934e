/* Projects and sets up a tile's triangles, and walks each one's blocks. */
#include "renderer/geometry/clip.h"
#include "renderer/raster/tiny.h"

enum { COLD_MESH_BYTES = 1 << 20 }; /* a larger mesh is unlikely to be in the core's cache */

/* Narrows a row of blocks to those that the edges may let in. `edge` is at the row's first pixel. */
KERNEL void trim_row(const struct setup *setup, unsigned lane, const vint edge[3], int *first, int *last)
{
    float low = 0, high = (float)(*last - *first);
    for (int i = 0; i < 3; i++) {
        float a = (float)setup->step_x[i][lane], b = (float)setup->step_y[i][lane];
        /* The most that the edge reaches in the first block, with a pixel of slack for samples and rounding.
         */
        float most = (float)edge[i][0] + max_float(a * BLOCK_WIDTH, -a) + max_float(b * BLOCK_HEIGHT, -b) + 1;
        float crossing = -most / (a * BLOCK_WIDTH);
        if (a > 0)
            low = max_float(low, crossing);
        else if (a < 0)
            high = min_float(high, crossing);
        else if (most < 0)
            high = -1;
    }
    *last = *first + (high < 0 ? -1 : (int)high);
    *first += (int)min_float(low, TILE_MAX_SIDE);
}

KERNEL void raster_triangle(struct tile *tile, const struct setup *setup, unsigned lane, int samples,
                            enum raster_kind kind)
{
    int left = setup->box.left[lane], top = setup->box.top[lane], row_shift = tile->row_shift;
    int first_column = left >> BLOCK_X_SHIFT, last_column = setup->box.right[lane] >> BLOCK_X_SHIFT;
    int last_row = setup->box.bottom[lane] >> BLOCK_Y_SHIFT;
    INVARIANT(left >= 0 && top >= 0 && (last_row << row_shift) + last_column < tile->block_count);
    struct waiting_blocks waiting;
    waiting.count = 0;
    vint id = id_of(tile, setup, lane);
    vint x = lane_x() - (left & (BLOCK_WIDTH - 1)), y = lane_y() - (top & (BLOCK_HEIGHT - 1)), row_edge[3];
    vfloat *depths = tile->depths;
    vint *ids = tile->ids;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        row_edge[i] = setup->edge[i][lane] + x * setup->step_x[i][lane] + y * setup->step_y[i][lane];
    for (int row = top >> BLOCK_Y_SHIFT; row <= last_row; row++, y += BLOCK_HEIGHT) {
        int first = first_column, last = last_column;
        struct block_walk at = {{row_edge[0], row_edge[1], row_edge[2]}, .y = row << BLOCK_Y_SHIFT};
        vfloat along = to_float(x), row_depth = mad(to_float(y), setup->depth_dy[lane], setup->depth[lane]);
        if ((last - first) * samples >= 12) {
            trim_row(setup, lane, row_edge, &first, &last);
            along += (float)((first - first_column) * BLOCK_WIDTH);
            for (int i = 0; i < 3; i++)
                at.edge[i] +=
                    setup->step_x[i][lane] * BLOCK_WIDTH * min_int(first - first_column, last_column);
        }
        if (kind == RASTER_OPAQUE)
            tile->pending_blocks[row] |= (2u << last_column) - (1u << first_column);
        for (int column = first; column <= last; column++, along += (float)BLOCK_WIDTH) {
            at.block = (row << row_shift) + column;
            at.x = column << BLOCK_X_SHIFT;
            at.depth = mad(along, setup->depth_dx[lane], row_depth);
            if (kind == RASTER_GENERAL)
                test_block(tile, setup, lane, &at, &waiting, samples);
            else if (kind == RASTER_BLENDED)
                blended_block(tile, setup, lane, &at, samples);
            else if (kind == RASTER_PROBE)
                probe_block(tile, setup, lane, &at, samples);
            else
                usual_block(depths + at.block * samples, ids + at.block * samples, setup, lane, &at, id,
                            samples, kind);
            if (kind == RASTER_GENERAL && waiting.count == GROUP_VECTORS)
                write_blocks(tile, setup, lane, &waiting);
#pragma GCC unroll 3
            for (int i = 0; i < 3; i++)
                at.edge[i] += setup->step_x[i][lane] * BLOCK_WIDTH;
        }
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            row_edge[i] += setup->step_y[i][lane] * BLOCK_HEIGHT;
    }
    if (kind == RASTER_GENERAL && waiting.count)
        write_blocks(tile, setup, lane, &waiting);
}

KERNEL void raster_usual(struct tile *tile, const struct setup *setup, unsigned lanes, int samples,
                         enum raster_kind kind)
{
    unsigned small = lanes & small_lanes(setup);
    FOR_EACH_BIT(lane, lanes & ~small)
        raster_triangle(tile, setup, lane, samples, kind);
    unsigned tiny = samples == 1 ? small & mask_bits(int_less(box_area(&setup->box), TINY_PIXELS + 1)) : 0;
    if (small & ~tiny)
        raster_small(tile, setup, small & ~tiny, samples, kind);
    if (tiny)
        raster_tiny(tile, setup, tiny, kind);
}

KERNEL void raster_lanes_with(struct tile *tile, const struct projected *t, vint triangles, unsigned lanes,
                              int samples)
{
    const struct draw *draw = tile->draw;
    const struct render_state *state = &draw->state;
    struct setup setup;
    setup.triangles = triangles;
    lanes &= set_up(&setup, tile, t, samples);
    bool usual = state->depth_test == COMPARE_LESS_EQUAL && !draw->early_discard && !tile->stenciled &&
                 draw->route != ROUTE_LATE_TESTS;
    if (tile->probing)
        FOR_EACH_BIT(lane, lanes)
            raster_triangle(tile, &setup, lane, samples, RASTER_PROBE);
    else if (usual && state->depth_write && draw->role == ROLE_DEPTH)
        raster_usual(tile, &setup, lanes, samples, RASTER_DEPTH);
    else if (usual && state->depth_write && draw->route == ROUTE_DEFERRED)
        raster_usual(tile, &setup, lanes, samples, RASTER_OPAQUE);
    else if (usual && !state->depth_write && draw->role != ROLE_DEPTH && draw->route == ROUTE_IMMEDIATE)
        FOR_EACH_BIT(lane, lanes)
            raster_triangle(tile, &setup, lane, samples, RASTER_BLENDED);
    else
        FOR_EACH_BIT(lane, lanes)
            raster_triangle(tile, &setup, lane, samples, RASTER_GENERAL);
}

static void raster_lanes(struct tile *tile, const struct projected *t, vint triangles, unsigned lanes)
{
    if (tile->samples == 1)
        raster_lanes_with(tile, t, triangles, lanes, 1);
    else if (tile->samples == 4)
        raster_lanes_with(tile, t, triangles, lanes, 4);
    else
        raster_lanes_with(tile, t, triangles, lanes, 8);
}

/* As a fan. Shading works from the whole triangle, so the pieces need no attributes. */
static void raster_clipped(struct tile *tile, int32_t triangle)
{
    struct polygon p = clip_triangle(tile->draw->geometry, (uint32_t)triangle, tile->grid);
    for (int first = 0; first + 2 < p.count; first += LANES) {
        struct projected t = {0};
        unsigned lanes = first_lanes((size_t)(p.count - 2 - first));
        FOR_EACH_BIT(lane, lanes)
            for (int i = 0; i < 3; i++) {
                int corner = i ? first + (int)lane + i : 0;
                t.x[i][lane] = p.x[corner];
                t.y[i][lane] = p.y[corner];
                t.depth[i][lane] = p.depth[corner];
            }
        raster_lanes(tile, &t, vi(triangle), lanes);
    }
}

KERNEL void raster_vector(struct tile *tile, vint binned, const vint corners[3], unsigned lanes)
{
    vint numbers = binned & TRIANGLE_MASK;
    struct projected t;
    project_triangles(tile->draw->geometry, corners, tile->grid, &t);
    FOR_EACH_BIT(lane, lanes & ~mask_bits(int_equal(binned, numbers))) {
        unsigned earlier = lanes & first_lanes(lane);
        if (earlier)
            raster_lanes(tile, &t, numbers, earlier);
        raster_clipped(tile, numbers[lane]);
        lanes &= ~first_lanes(lane + 1);
    }
    if (lanes)
        raster_lanes(tile, &t, numbers, lanes);
}

/* Each step runs ahead of the next, so that a large mesh's indices and vertices arrive before they are used.
 */
void raster_triangles(struct tile *tile, int32_t *triangles, int count)
{
    const struct mesh *mesh = tile->draw->geometry->mesh;
    vint corners[RASTER_TRIANGLES / LANES + 1][3];
    bool cold = mesh->size_bytes > COLD_MESH_BYTES;
    int vectors = (count + LANES - 1) / LANES;
    INVARIANT(count > 0 && count < RASTER_TRIANGLES + LANES);
    vstore(triangles + count, (vfloat)vi(triangles[0]));
    for (int i = 0; i < count && cold; i += 2)
        __builtin_prefetch(mesh->indices + 3 * (size_t)(triangles[i] & TRIANGLE_MASK));
    for (int i = 0; i <= vectors && !tile->overlapped; i++) {
        if (i < vectors)
            load_corners(mesh->indices, (vint)vload(triangles + i * LANES) & TRIANGLE_MASK, corners[i]);
        for (int k = 0; k < 3 && cold && i < vectors; k++)
            prefetch_lanes(tile->draw->geometry->projection.positions, &corners[i][k],
                           sizeof(struct vertex) / 4, 0, 1);
        if (i)
            raster_vector(tile, (vint)vload(triangles + (i - 1) * LANES), corners[i - 1],
                          first_lanes((size_t)(count - (i - 1) * LANES)));
    }
}
