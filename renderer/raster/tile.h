/* A tile: every sample of a small square of the picture, owned by one thread and kept in its cache.
 *
 * Samples are stored in blocks of LANES pixels, a vector for each sample position. Rasterizing runs depth and
 * stencil at once and in order, but for colour it only notes in each sample which triangle is pending. A
 * flush shades what is pending in full vectors, once for each pixel and triangle, and blends it in. An opaque
 * draw replaces what is pending, so hidden pixels are never shaded; any other draw flushes first. */
#pragma once

#include "renderer/programs/program.h"
#include "renderer/raster/target.h"

enum {
    BLOCK_X_SHIFT = LANES == 4 ? 1 : 2,
    BLOCK_Y_SHIFT = LANES == 16 ? 2 : 1,
    BLOCK_WIDTH = 1 << BLOCK_X_SHIFT,
    BLOCK_HEIGHT = 1 << BLOCK_Y_SHIFT,
    TILE_MAX_SIDE = 64,
    TILE_MAX_BLOCKS = TILE_MAX_SIDE * TILE_MAX_SIDE / LANES,
    MAX_SAMPLES = 8,

    /* A pending id is a slot in the tile's table of draws, then TRIANGLE_BITS of triangle. */
    NOTHING_PENDING = -1,
    DRAW_SLOTS = (1 << (32 - TRIANGLE_BITS)) - 1,

    RASTER_TRIANGLES = 512,
    GROUP_VECTORS = SAMPLE_MANY, /* shading takes each step over this many vectors at a time */
    QUEUE_FRAGMENTS = 256,
    QUEUE_ROOM = QUEUE_FRAGMENTS + LANES,
};

enum block_state {
    BLOCK_CLEAR,   /* the background, which is not stored */
    BLOCK_UNIFORM, /* each pixel's samples are equal, and only the first is stored */
    BLOCK_SPLIT,
};

/* Queued fragments that came from one block, at most one for each pixel. */
struct span {
    uint16_t block, lanes;
    bool whole;                    /* they cover every sample of their pixels */
    uint16_t covered[MAX_SAMPLES]; /* the lanes, for each sample */
};

/* One draw's fragments, packed and waiting to be shaded. */
struct queue {
    const struct draw *draw;
    int count, span_count;
    int32_t triangles[QUEUE_ROOM];
    int32_t places[QUEUE_ROOM]; /* x | y << 8 within the tile | the first covered sample << 16 */
    struct span spans[QUEUE_FRAGMENTS];
};

/* All that is known of a fragment before lights are added: a G-buffer's contents. */
struct unlit_point {
    vfloat3 indirect;
    struct surface surface;
};

enum { POINT_CHANNELS = sizeof(struct unlit_point) / sizeof(vfloat) };

/* How many of them, from the first, a draw uses. */
KERNEL int point_channels(const struct draw *draw)
{
    return (int)(offsetof(struct unlit_point, surface.extra) / sizeof(vfloat)) + draw->code->extra_count;
}

/* Four attributes at a triangle's first corner, and their change to the other two. */
struct row {
    vfloat origin[4], first[4], second[4];
};

/* What interpolation needs of each lane's triangle. */
struct triangle_rows {
    struct row position, normal; /* with u and v */
    vfloat clip[3][3];           /* x w, y w and w, each as in a row */
    vint corners[3];             /* as load_corners gives them */
};

struct gbuffer;

struct tile {
    const struct tile_job *job;
    const struct grid *grid;
    int left, top;
    int width, height; /* within the picture */
    int samples;
    int row_shift; /* log2 of the blocks in a row */
    int block_count;

    vfloat *depths; /* these three at [block * samples + sample] */
    vint *ids, *stencils;
    vcolor *colors; /* at [sample * block_count + block] */
    uint8_t states[TILE_MAX_BLOCKS];
    bool stencils_cleared;
    uint32_t pending_blocks[TILE_MAX_SIDE / BLOCK_HEIGHT]; /* a bit for each block that may have ids */

    /* The draw being rasterized. */
    const struct draw *draw;
    int slot;
    bool stenciled;
    bool overlapped; /* it has a literal form, and met itself */

    const struct geometry *kept_geometry; /* whose triangle `kept_rows` holds, or NULL */
    int kept_triangle;
    struct triangle_rows kept_rows;

    struct gbuffer *gbuffer; /* made when it is first needed */
    const struct bound_light **nearby_lights;
    float shaded[POINT_CHANNELS][QUEUE_ROOM]; /* a queue's results: RGBA, or unlit points */
    struct queue queues[DRAW_SLOTS];
};

KERNEL vint lane_x(void)
{
    return lane_numbers() & (BLOCK_WIDTH - 1);
}

KERNEL vint lane_y(void)
{
    return lane_numbers() >> BLOCK_X_SHIFT;
}

KERNEL vcolor clear_color(const struct tile *tile)
{
    const struct tone *tone = &tile->job->target->tone;
    return (vcolor){splat3(tone->background), vf(tone->clear_alpha)};
}

/* Rasterizes binned triangles of the tile's current draw: at least one, and fewer than RASTER_TRIANGLES +
 * LANES. The array has room for a vector past its end. */
void raster_triangles(struct tile *tile, int32_t *triangles, int count) SIMD_SYMBOL(raster_triangles);

/* Shades and blends all that is pending. */
void tile_flush(struct tile *tile) SIMD_SYMBOL(tile_flush);

/* Writes the tile to its target, and to a grab's source. */
void tile_resolve(const struct tile *tile) SIMD_SYMBOL(tile_resolve);
void tile_snapshot(const struct tile *tile, struct texture *texture) SIMD_SYMBOL(tile_snapshot);
