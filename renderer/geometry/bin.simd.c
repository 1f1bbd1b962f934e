/* Bins one batch: culls clusters, then triangles, notes the tiles of the rest as spans, and sorts those into
 * a run for each tile. */
#include "renderer/base/invariant.h"
#include "renderer/geometry/clip.h"
#include "renderer/geometry/kernels.h"
#include "renderer/geometry/project.h"

enum { SPAN_TILE_BITS = 20, SPAN_TILE_MASK = (1 << SPAN_TILE_BITS) - 1 };

_Static_assert((PICTURE_MAX_SIDE / 32) * (PICTURE_MAX_SIDE / 32) <= SPAN_TILE_MASK,
               "a tile's number must fit a span");
_Static_assert(MESH_MAX_TRIANGLES <= TRIANGLE_MASK + 1, "a triangle's number must fit a pending id");
_Static_assert(BATCH_TRIANGLES / CLUSTER_TRIANGLES <= 64, "a batch's clusters must fit a mask");

struct binner {
    const struct geometry *geometry;
    const struct grid *grid;
    struct bin_scratch *scratch;
    struct arena *arena;
    struct run_list **tail;
};

/* A counting sort by tile, which keeps each tile's triangles in order. */
static void emit_runs(struct binner *binner)
{
    struct bin_scratch *scratch = binner->scratch;
    int32_t *counts = scratch->tile_counts, *touched = scratch->touched_tiles;
    int span_count = scratch->span_count, tile_count = 0, total = 0;
    scratch->span_count = 0;
    for (int i = 0; i < span_count; i++) {
        int tile = scratch->span_tiles[i] & SPAN_TILE_MASK,
            further = scratch->span_tiles[i] >> SPAN_TILE_BITS;
        total += further + 1;
        do {
            touched[tile_count] = tile;
            tile_count += counts[tile++]++ == 0;
        } while (further--);
    }
    if (!total)
        return;
    size_t header = sizeof(struct run_list) + (size_t)tile_count * sizeof(struct run);
    struct run_list *list = arena_take_raw(binner->arena, 1, header + (size_t)total * sizeof(struct bundle));
    if (!list)
        return;
    struct bundle *bundles = (struct bundle *)((char *)list + header);
    *list = (struct run_list){.count = tile_count};
    for (int i = 0, start = 0; i < tile_count; start += list->runs[i++].count) {
        list->runs[i] = (struct run){bundles + start, counts[touched[i]], touched[i]};
        counts[touched[i]] = start;
    }
    for (int i = 0; i < span_count; i++) {
        int tile = scratch->span_tiles[i] & SPAN_TILE_MASK,
            further = scratch->span_tiles[i] >> SPAN_TILE_BITS;
        do
            bundles[counts[tile++]++] = scratch->span_bundles[i];
        while (further--);
    }
    for (int i = 0; i < tile_count; i++)
        counts[touched[i]] = 0;
    *binner->tail = list;
    binner->tail = &list->next;
}

static void add_span(struct binner *binner, struct bundle bundle, int32_t tiles)
{
    struct bin_scratch *scratch = binner->scratch;
    INVARIANT(bundle.lanes && bundle.lanes <= ALL_LANES);
    INVARIANT((tiles & SPAN_TILE_MASK) + (tiles >> SPAN_TILE_BITS) <
              binner->grid->columns * binner->grid->rows);
    if (scratch->span_count == BIN_MAX_SPANS)
        emit_runs(binner);
    scratch->span_bundles[scratch->span_count] = bundle;
    scratch->span_tiles[scratch->span_count++] = tiles;
}

/* Widens low..high to the polygon's extent in x between two heights. */
static void extent_between(const struct polygon *p, float top, float bottom, float *low, float *high)
{
    for (int i = 0, j = p->count - 1; i < p->count; j = i++) {
        float x0 = (float)p->x[i], y0 = (float)p->y[i], x1 = (float)p->x[j], y1 = (float)p->y[j];
        if (max_float(y0, y1) < top || min_float(y0, y1) > bottom)
            continue;
        float slope = y0 == y1 ? 0 : (x1 - x0) / (y1 - y0);
        float a = x0 + slope * (clamp_float(y0, top, bottom) - y0),
              b = x1 + slope * (clamp_float(y1, top, bottom) - y1);
        *low = min_float(*low, min_float(a, b));
        *high = max_float(*high, max_float(a, b));
    }
}

/* Row by row, so that a long thin triangle is not sent to every tile of its bounding box. */
static void add_polygon(struct binner *binner, int32_t triangle, const struct polygon *polygon)
{
    const struct grid *grid = binner->grid;
    int shift = grid->tile_shift + SUBPIXEL_BITS, top = INT32_MAX, bottom = INT32_MIN;
    for (int i = 0; i < polygon->count; i++) {
        top = min_int(top, polygon->y[i]);
        bottom = max_int(bottom, polygon->y[i]);
    }
    for (int row = max_int(top >> shift, 0); row <= min_int(bottom >> shift, grid->rows - 1); row++) {
        float low = 0x1p30f, high = -0x1p30f;
        extent_between(polygon, (float)(row << shift), (float)((row + 1) << shift), &low, &high);
        /* A few subpixels of slack cover rounding. */
        int first = max_int(((int)low - 4) >> shift, 0),
            last = min_int(((int)high + 4) >> shift, grid->columns - 1);
        if (first <= last)
            add_span(binner, (struct bundle){triangle, 1},
                     (row * grid->columns + first) | (last - first) << SPAN_TILE_BITS);
    }
}

static void add_clipped(struct binner *binner, int32_t triangle)
{
    struct polygon p = clip_triangle(binner->geometry, (uint32_t)triangle, binner->grid);
    /* Tiles draw it as a fan, of which snapping may turn any part round. */
    bool kept = false;
    for (int i = 2; i < p.count; i++) {
        int64_t area = (int64_t)(p.x[i - 1] - p.x[0]) * (p.y[i] - p.y[0]) -
                       (int64_t)(p.x[i] - p.x[0]) * (p.y[i - 1] - p.y[0]);
        kept |= area < 0 ? binner->geometry->keep_negative : area > 0 && binner->geometry->keep_positive;
    }
    if (kept)
        add_polygon(binner, triangle | TRIANGLE_CLIPPED, &p);
}

/* A vector of consecutive triangles that have been projected and culled. */
struct culled {
    struct projected projected;
    struct pixel_box box;
    unsigned kept, clipped;
};

/* Triangles that reach at most 2 × 2 tiles. Neighbours mostly share theirs, so this goes tile by tile.
 * Bit k × LANES + lane of `reached` is set if that lane's triangle reaches its tiles[k]. */
KERNEL void add_compact(struct binner *binner, int first, unsigned lanes, const vint tiles[4],
                        uint64_t reached)
{
    const uint64_t each_corner = 1 | 1 << LANES | 1ull << 2 * LANES | 1ull << 3 * LANES;
    for (uint64_t rest = reached & lanes * each_corner; rest;) {
        int32_t tile = ((const int32_t *)tiles)[__builtin_ctzll(rest)];
        uint64_t here = 0;
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            here |= (uint64_t)mask_bits(int_equal(tiles[i], tile)) << i * LANES;
        here &= rest;
        rest ^= here;
        here |= here >> 2 * LANES;
        add_span(binner, (struct bundle){first, (here | here >> LANES) & ALL_LANES}, tile);
    }
}

KERNEL void add_triangles(struct binner *binner, int first, const struct culled *in)
{
    const struct grid *grid = binner->grid;
    const struct projected *t = &in->projected;
    unsigned rest = in->kept | in->clipped;
    if (!rest)
        return;
    vint column = in->box.left >> grid->tile_shift, row = in->box.top >> grid->tile_shift;
    vint more_columns = (in->box.right >> grid->tile_shift) - column,
         more_rows = (in->box.bottom >> grid->tile_shift) - row;
    vint tile = row * grid->columns + column;
    vint tiles[4] = {tile, tile + 1, tile + grid->columns, tile + grid->columns + 1};
    uint64_t across = ALL_LANES | mask_bits(int_less(0, more_columns)) << LANES;
    uint64_t reached = across | (across & mask_bits(int_less(0, more_rows)) * (1 + (1u << LANES)))
                                    << 2 * LANES;
    FOR_EACH_BIT(i, in->clipped | (in->kept & mask_bits(int_less(1, more_columns | more_rows)))) {
        add_compact(binner, first, rest & first_lanes(i), tiles, reached);
        rest &= ~first_lanes(i + 1);
        if (in->clipped >> i & 1) {
            add_clipped(binner, first + (int)i);
        } else {
            struct polygon p = {
                3, {t->x[0][i], t->x[1][i], t->x[2][i]}, {t->y[0][i], t->y[1][i], t->y[2][i]}, {0}};
            add_polygon(binner, first + (int)i, &p);
        }
    }
    add_compact(binner, first, rest, tiles, reached);
}

/* In short loops, whose rounds the processor can overlap. Spare lanes repeat the last triangle. */
KERNEL void bin_cluster(struct binner *binner, int first, int end)
{
    enum { VECTORS = CLUSTER_TRIANGLES / LANES };
    const struct grid *grid = binner->grid;
    int count = (end - first + LANES - 1) / LANES;
    vint corners[VECTORS][3];
    struct culled vectors[VECTORS];
    for (int i = 0; i < count; i++)
        load_corners(binner->geometry->projection.indices,
                     int_min(lane_numbers() + first + i * LANES, end - 1), corners[i]);
    for (int i = 0; i < count; i++)
        project_triangles(binner->geometry, corners[i], grid, &vectors[i].projected);
    for (int i = 0; i < count; i++) {
        const struct projected *t = &vectors[i].projected;
        unsigned present = first_lanes((size_t)(end - first - i * LANES));
        vectors[i].box = pixels_touched(t, grid, 0, 0, grid->width, grid->height);
        vectors[i].clipped = present & ~mask_bits(t->unclipped | t->behind);
        vectors[i].kept = present & mask_bits(t->unclipped & has_pixels(&vectors[i].box) &
                                              faces_kept(binner->geometry, doubled_area(t)));
    }
    for (int i = 0; i < count; i++)
        add_triangles(binner, first + i * LANES, &vectors[i]);
}

/* The view in the mesh's own space. */
struct cluster_view {
    float planes[5][4]; /* unit normals, pointing inwards */
    bool culls_faces;
    vec4 eye; /* homogeneous; a face at p is dropped if its normal points along p × w - xyz */
};

static double minor_of(const float (*m)[4], int a, int b, int c)
{
    const float *x = m[0], *y = m[1], *w = m[3];
    return x[a] * ((double)y[b] * w[c] - (double)y[c] * w[b]) -
           x[b] * ((double)y[a] * w[c] - (double)y[c] * w[a]) +
           x[c] * ((double)y[a] * w[b] - (double)y[b] * w[a]);
}

static struct cluster_view cluster_view_of(const struct geometry *geometry, const struct grid *grid)
{
    const float(*m)[4] = geometry->projection.to_clip.m;
    struct cluster_view view = {.culls_faces = geometry->keep_negative != geometry->keep_positive};
    for (int i = 0; i < 5; i++) {
        float *plane = view.planes[i],
              reach = i == 4 ? 1 : 0.5f * (float)(i < 2 ? grid->width : grid->height) + 1;
        for (int k = 0; k < 4; k++)
            plane[k] = reach * m[3][k] + (i & 1 ? -1.0f : 1.0f) * m[i / 2][k];
        float length = vec3_length((vec3){plane[0], plane[1], plane[2]});
        for (int k = 0; k < 4; k++)
            plane[k] /= length;
    }
    /* The eye is the point whose x, y and w are all 0. Its sign follows the winding on the screen. */
    double eye[4] = {-minor_of(m, 1, 2, 3), minor_of(m, 0, 2, 3), -minor_of(m, 0, 1, 3),
                     minor_of(m, 0, 1, 2)};
    double scale =
        (geometry->keep_negative ? 1 : -1) / (fabs(eye[0]) + fabs(eye[1]) + fabs(eye[2]) + fabs(eye[3]));
    view.eye = (vec4){(float)(eye[0] * scale), (float)(eye[1] * scale), (float)(eye[2] * scale),
                      (float)(eye[3] * scale)};
    return view;
}

/* Comparisons with NaN are false, so a degenerate view culls nothing. */
KERNEL vmask clusters_hidden(const struct cluster *clusters, vint index, const struct cluster_view *view)
{
    vfloat sphere[4], cone[4];
    gather_corner(&clusters->centre, sizeof *clusters, index << 2, sphere);
    gather_corner(&clusters->axis, sizeof *clusters, index << 2, cone);
    vfloat3 centre = {sphere[0], sphere[1], sphere[2]};
    vmask hidden = mask_from_bits(0);
    for (int i = 0; i < 5; i++)
        hidden |= less(row_point(view->planes[i], centre), -sphere[3]);
    if (view->culls_faces) {
        vfloat3 away = sub3(scale3(centre, view->eye.w), splat3(vec4_xyz(view->eye)));
        vfloat radius = sphere[3] * fabsf(view->eye.w), sine = cone[3] + 0.01f;
        hidden |= greater(dot3(away, (vfloat3){cone[0], cone[1], cone[2]}),
                          sine * (vsqrt(dot3(away, away)) + radius) + radius + 1e-18f);
    }
    return hidden;
}

/* A bit for each of the batch's clusters that may be seen. */
static uint64_t visible_clusters(const struct batch *batch, const struct grid *grid)
{
    int first = (int)batch->first / CLUSTER_TRIANGLES,
        count = ((int)batch->count + CLUSTER_TRIANGLES - 1) / CLUSTER_TRIANGLES;
    uint64_t visible = UINT64_MAX >> (64 - count);
    const struct cluster *clusters = batch->geometry->mesh->clusters;
    if (!clusters || batch->geometry->moved || count < 2)
        return visible;
    struct cluster_view view = cluster_view_of(batch->geometry, grid);
    for (int i = 0; i < count; i += LANES) {
        vmask hidden = clusters_hidden(clusters, first + int_min(lane_numbers() + i, count - 1), &view);
        visible &= ~((uint64_t)mask_bits(hidden) << i);
    }
    return visible;
}

bool SIMD_NAME(bin_batch)(struct batch *batch, struct bin_scratch *scratch, struct arena *arena)
{
    const struct grid *grid = batch->grid;
    uint64_t mode = denormals_flush();
    struct binner binner = {batch->geometry, grid, scratch, arena, &batch->runs};
    for (uint64_t rest = visible_clusters(batch, grid); rest && !arena_exhausted(arena); rest &= rest - 1) {
        int first = (int)batch->first + __builtin_ctzll(rest) * CLUSTER_TRIANGLES;
        bin_cluster(&binner, first, min_int(first + CLUSTER_TRIANGLES, (int)(batch->first + batch->count)));
    }
    if (!arena_exhausted(arena))
        emit_runs(&binner);
    denormals_restore(mode);
    return !arena_exhausted(arena);
}
