/* Tiles as plain code sees them: binned draws in, pixels or an image out. */
#pragma once

#include "renderer/geometry/geometry.h"
#include "renderer/tile/tone.h"

enum target_kind {
    TARGET_PIXELS,  /* `pixels`: the finished colour */
    TARGET_DATA,    /* `arrays` */
    TARGET_PICTURE, /* whichever picture planes `image` has */
    TARGET_TEXTURE, /* `image`, with straight alpha */
    TARGET_DEPTHS,  /* `image`: the depth buffer itself */
};

struct target {
    enum target_kind kind;
    struct grid grid;
    struct tone tone;
    uint8_t *pixels;
    void *const *arrays;       /* for each buffer but the colour, its array or NULL */
    bool as_picture;           /* the only one holds a picture's pixels */
    const struct target *data; /* of the data buffers that are drawn beside it, or NULL */
    struct texture *image;
    const struct texture *backdrop; /* a picture of its size that it starts as, or NULL */
    bool alpha_is_data;             /* for some of its draws */
    bool keeps_sides;               /* its samples need side channels */
};

/* What a tile leaves behind at a grab. */
struct tile_record {
    size_t commands_done;
    int segments_done; /* up to the last one that drew in it */
    void *saved;       /* its samples, if it has more to draw */
};

/* The draws of one target between two grabs. */
struct segment {
    const struct target *target;
    struct bins bins;
    int number;
    struct tile_record *records; /* only if it has grabs */
    struct texture *snapshot;    /* if set, tiles also write here what a grab would see */
};

struct tile;

/* The tiles of one parallel run, which may serve several targets. */
struct tile_pool {
    struct invocation invocation; /* without scratch */
    size_t scratch_bytes;
    int most_samples;           /* in one tile */
    bool keeps_sides, has_data; /* for some target */
    struct tile **tiles;        /* for each slot, made when it is first used */
};

/* Draws the index-th tile. A full arena is left for the caller to notice. */
typedef void tile_drawer(const struct tile_pool *pool, int slot, const struct segment *segment, size_t index);
SIMD_DECLARE(tile_drawer, draw_tile);
