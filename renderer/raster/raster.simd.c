/* Projects and sets up a tile's triangles, and walks each one's blocks. */
#include "renderer/geometry/clip.h"
#include "renderer/raster/tiny.h"

enum { COLD_MESH_BYTES = 1 << 20 }; /* a larger mesh is unlikely to be in the core's cache */
enum { NARROWED_WORK = 8 };         /* in a row of blocks, from which finding its span pays */

/* For LANES rows of blocks, counted from a row's first: those that the edges may let in, and those that lie
 * wholly inside them. */
struct row_spans {
    vint first, last, first_inside, last_inside;
};

/* `edges` are at each row's first pixel. A pixel of slack covers the samples' offsets and rounding. */
KERNEL struct row_spans row_spans_of(const struct setup *setup, unsigned lane, const vint edges[3],
                                     int columns)
{
    vfloat low[2] = {vf(0.0f), vf(0.0f)}, high[2] = {vf((float)columns - 1), vf((float)columns - 1)};
    for (int i = 0; i < 3; i++) {
        float a = (float)setup->step_x[i][lane], b = (float)setup->step_y[i][lane],
              scale = -1 / (a * BLOCK_WIDTH);
        /* The most and the least that the edge reaches in a row's first block. */
        const vfloat reach[2] = {
            to_float(edges[i]) + (max_float(a * BLOCK_WIDTH, -a) + max_float(b * BLOCK_HEIGHT, -b) + 1),
            to_float(edges[i]) + (min_float(a * BLOCK_WIDTH, -a) + min_float(b * BLOCK_HEIGHT, -b) - 1)};
#pragma GCC unroll 2
        for (int k = 0; k < 2; k++)
            if (a > 0)
                low[k] = vmax(reach[k] * scale, low[k]);
            else
                high[k] =
                    a < 0 ? vmin(reach[k] * scale, high[k]) : pick(less(reach[k], 0.0f), -1.0f, high[k]);
    }
    return (struct row_spans){
        to_int(vmin(low[0], (float)TILE_MAX_SIDE)), to_int(vfloor(vmax(high[0], -1.0f))),
        -to_int(vfloor(-vmin(low[1], (float)TILE_MAX_SIDE))), to_int(vfloor(vmax(high[1], -1.0f)))};
}

KERNEL void raster_triangle(struct tile *tile, const struct setup *setup, unsigned lane, int samples,
                            enum raster_kind kind)
{
    int left = setup->box.left[lane], top = setup->box.top[lane], row_shift = tile->row_shift;
    int first_column = left >> BLOCK_X_SHIFT,
        columns = (setup->box.right[lane] >> BLOCK_X_SHIFT) - first_column + 1;
    int first_row = top >> BLOCK_Y_SHIFT, rows = (setup->box.bottom[lane] >> BLOCK_Y_SHIFT) - first_row + 1;
    INVARIANT(left >= 0 && top >= 0 &&
              ((first_row + rows - 1) << row_shift) + first_column + columns <= tile->block_count);
    struct waiting_blocks waiting;
    waiting.count = 0;
    const struct walk walk = walk_of(tile, setup, lane, samples, kind);
    vint x = lane_x() - (left & (BLOCK_WIDTH - 1)), y = lane_y() - (top & (BLOCK_HEIGHT - 1)), row_edge[3],
         across[3], down[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        row_edge[i] = setup->edge[i][lane] + x * setup->step_x[i][lane] + y * setup->step_y[i][lane];
        across[i] = vi(setup->step_x[i][lane] * BLOCK_WIDTH);
        down[i] = vi(setup->step_y[i][lane] * BLOCK_HEIGHT);
    }
    const vfloat depth_dx = vf(setup->depth_dx[lane]);
    bool narrows = (columns - 1) * (samples + 1) >= NARROWED_WORK;
    struct row_spans spans = {vi(0), vi(columns - 1), vi(columns), vi(-1)};
    for (int i = 0; i < rows; i++, y += BLOCK_HEIGHT) {
        if (narrows && i % LANES == 0) {
            vint ahead = int_min(lane_numbers(), rows - 1 - i);
            const vint edges[3] = {row_edge[0][0] + ahead * down[0], row_edge[1][0] + ahead * down[1],
                                   row_edge[2][0] + ahead * down[2]};
            spans = row_spans_of(setup, lane, edges, columns);
        }
        int row = first_row + i, column = spans.first[i % LANES], last = spans.last[i % LANES];
        int first_inside = spans.first_inside[i % LANES], last_inside = spans.last_inside[i % LANES];
        struct block_walk at = {.y = row << BLOCK_Y_SHIFT};
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            at.edge[k] = row_edge[k] + across[k] * min_int(column, columns);
            row_edge[k] += down[k];
        }
        vfloat along = to_float(x + column * BLOCK_WIDTH);
        vfloat row_depth = mad(to_float(y), setup->depth_dy[lane], setup->depth[lane]);
        if (kind == RASTER_OPAQUE && column <= last)
            tile->pending_blocks[row] |= (2u << (first_column + last)) - (1u << (first_column + column));
        for (; column <= last; column++, along += (float)BLOCK_WIDTH) {
            at.block = (row << row_shift) + first_column + column;
            at.x = (first_column + column) << BLOCK_X_SHIFT;
            at.depth = mad(along, depth_dx, row_depth);
            if (kind == RASTER_GENERAL) {
                test_block(tile, setup, lane, &at, &waiting, samples);
                if (waiting.count == GROUP_VECTORS)
                    write_blocks(tile, setup, lane, &waiting);
            } else if (column >= first_inside && column <= last_inside) {
                usual_block(tile, &walk, &at, true, samples, kind);
            } else {
                usual_block(tile, &walk, &at, false, samples, kind);
            }
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++)
                at.edge[k] += across[k];
        }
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

KERNEL void raster_set_up(struct tile *tile, const struct setup *setup, unsigned lanes, int samples)
{
    const struct draw *draw = tile->draw;
    const struct render_state *state = &draw->state;
    bool usual = state->depth_test == COMPARE_LESS_EQUAL && !draw->early_discard && !tile->stenciled &&
                 draw->route != ROUTE_LATE_TESTS;
    if (tile->probing)
        FOR_EACH_BIT(lane, lanes)
            raster_triangle(tile, setup, lane, samples, RASTER_PROBE);
    else if (usual && state->depth_write && draw->role == ROLE_DEPTH)
        raster_usual(tile, setup, lanes, samples, RASTER_DEPTH);
    else if (usual && state->depth_write && draw->route == ROUTE_DEFERRED)
        raster_usual(tile, setup, lanes, samples, RASTER_OPAQUE);
    else if (usual && !state->depth_write && draw->role != ROLE_DEPTH && draw->route == ROUTE_IMMEDIATE &&
             !tile->lights_cleared)
        FOR_EACH_BIT(lane, lanes)
            raster_triangle(tile, setup, lane, samples, RASTER_BLENDED);
    else
        FOR_EACH_BIT(lane, lanes)
            raster_triangle(tile, setup, lane, samples, RASTER_GENERAL);
}

static __attribute__((noinline)) void raster_centres(struct tile *centres, const struct setup *setup,
                                                     unsigned lanes)
{
    raster_set_up(centres, setup, lanes, 1);
}

KERNEL void raster_lanes_with(struct tile *tile, const struct projected *t, vint triangles, unsigned lanes,
                              int samples)
{
    struct setup setup;
    setup.triangles = triangles;
    lanes &= set_up(&setup, tile, t, samples);
    raster_set_up(tile, &setup, lanes, samples);
    if (tile->centres_follow && !shares_coverage(tile))
        raster_centres(tile->centres, &setup, lanes);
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
