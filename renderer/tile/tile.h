/* A tile: every sample of a small square of a target, owned by one thread and kept in its cache.
 *
 * Samples are stored in blocks of LANES pixels, a vector for each sample position. Depth and stencil run at
 * once and in order. Colour goes by its draw's route: a deferred draw only notes in each sample which
 * triangle is pending, until a flush, and an immediate one flushes first and then fills a packet as it goes.
 */
#pragma once

#include "renderer/base/invariant.h"
#include "renderer/stages/attributes.h"
#include "renderer/tile/target.h"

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

    PACKET_FRAGMENTS = 2 * GROUP_ITEMS,
    PACKET_ROOM = PACKET_FRAGMENTS + 16,
};

enum block_state {
    BLOCK_CLEAR,   /* the background, which is not stored */
    BLOCK_UNIFORM, /* each pixel's samples are equal, and only the first is stored */
    BLOCK_SPLIT,
};

/* Fragments of one block, at most one for each pixel. */
struct span {
    uint16_t block, lanes;
    bool whole;                    /* they cover every sample of their pixels */
    uint16_t covered[MAX_SAMPLES]; /* the lanes, for each sample */
};

/* One draw's fragments, side by side and waiting to be shaded. They are merged in the order of their spans.
 */
struct packet {
    const struct draw *draw;
    int count, span_count;
    int32_t triangles[PACKET_ROOM];
    int32_t places[PACKET_ROOM]; /* x | y << 8 within the tile | the first covered sample << 16 */
    struct span spans[PACKET_FRAGMENTS];
};

/* Where a colour's alpha must say what is covered, these go beside it. */
struct sides {
    vfloat written_alpha;
    vfloat unmapped; /* the share that escapes tone mapping */
};

struct light_sample {
    vfloat channels[LIGHT_CHANNELS];
};

struct tile {
    float shaded[LIGHT_CHANNELS][PACKET_ROOM] __attribute__((aligned(64))); /* a packet's results */
    int32_t kept[PACKET_ROOM];
    struct packet packets[DRAW_SLOTS];    /* an immediate draw has the first */
    uint16_t probed[4 * TILE_MAX_BLOCKS]; /* lanes, laid out as depths are */

    /* The rest starts as zeros. */
    const struct tile_pool *pool;
    const struct target *target;
    const struct grid *grid;
    struct invocation invocation;
    int left, top;
    int width, height; /* within the target */
    int samples;
    int row_shift; /* log2 of the blocks in a row */
    int block_count;
    int slot; /* the last of `packets` in use, or -1 */

    vfloat *depths; /* these four at [block * samples + sample] */
    vint *ids, *stencils;
    struct light_sample *lights; /* the prepass path's light buffer, made when it is first needed */
    vcolor *colors;              /* these two at [sample * block_count + block] */
    struct sides *sides;         /* valid if the target keeps them */

    /* For the target's `data`: a tile with one sample, at each pixel's centre. */
    struct tile *centres;
    bool centres_lag; /* so far theirs would be just these depths and ids, which they copy when they must */
    bool centres_follow; /* they take the draw's `data` from the same triangles */

    const struct draw *draw;                               /* the one being rasterized */
    uint32_t pending_blocks[TILE_MAX_SIDE / BLOCK_HEIGHT]; /* a bit for each block that may have ids */
    uint8_t states[TILE_MAX_BLOCKS];
    bool stencils_cleared, lights_cleared;
    bool stenciled;           /* the draw uses the stencil */
    bool probing, overlapped; /* the draw is only being asked whether it meets itself, and the answer */
};

KERNEL vint lane_x(void)
{
    return lane_numbers() & (BLOCK_WIDTH - 1);
}

KERNEL vint lane_y(void)
{
    return lane_numbers() >> BLOCK_X_SHIFT;
}

/* The places of a block's pixels, from that of its first. */
KERNEL vint block_places(int corner)
{
    return (lane_x() | lane_y() << 8) + corner;
}

KERNEL int block_at(const struct tile *tile, int x, int y)
{
    return (y >> BLOCK_Y_SHIFT << tile->row_shift) + (x >> BLOCK_X_SHIFT);
}

KERNEL vcolor clear_color(const struct tile *tile)
{
    const struct tone *tone = &tile->target->tone;
    return (vcolor){splat3(tone->background), vf(tone->clear_alpha)};
}

KERNEL struct sides clear_sides(const struct tile *tile)
{
    const struct tone *tone = &tile->target->tone;
    return (struct sides){vf(max_float(tone->clear_alpha, tone->alpha_behind)), vf(0.0f)};
}

KERNEL void packet_begin(struct packet *packet, const struct draw *draw)
{
    packet->draw = draw;
    packet->count = packet->span_count = 0;
}

/* Adds the lanes of the span that was last written past the packet's end. True if it is now full. A whole
 * block needs no packing. */
KERNEL bool packet_commit(struct packet *packet, unsigned lanes, vint triangles, vint places)
{
    INVARIANT(lanes && packet->count <= PACKET_FRAGMENTS - LANES && packet->span_count <= packet->count);
    int count = packet->count, next = count + __builtin_popcount(lanes);
    packet->span_count++;
    packet->count = next;
    if (lanes == ALL_LANES) {
        vstore(packet->triangles + count, (vfloat)triangles);
        vstore(packet->places + count, (vfloat)places);
    } else {
        pack_lanes(packet->triangles + count, lanes, triangles);
        pack_lanes(packet->places + count, lanes, places);
    }
    return next > PACKET_FRAGMENTS - LANES;
}
