/* The tile stage as plain code sees it: binned draws in, a picture, canvas, texture or shadow map out. */
#pragma once

#include "renderer/geometry/geometry.h"
#include "renderer/output/tone.h"

enum target_kind {
    TARGET_PIXELS,  /* `pixels`, holding `buffer` as struct picture describes */
    TARGET_CANVAS,  /* `canvas`, and `coverage` if it is set */
    TARGET_TEXTURE, /* level 0 of the float `texture`, with straight alpha */
    TARGET_DEPTHS,  /* `depths`: the depth buffer itself */
};

struct target {
    enum target_kind kind;
    struct grid grid;
    struct tone tone;
    enum buffer buffer;
    uint8_t *pixels;
    struct canvas canvas;
    float *coverage;
    struct texture *texture;
    float *depths;
};

struct tile;

/* What a tile leaves behind at a grab. */
struct tile_record {
    size_t commands_done;
    int segments_done; /* up to the last one that drew in it */
    void *saved;       /* its samples, if it has more to draw */
};

/* One segment of a frame: the draws between two grabs. */
struct tile_job {
    const struct target *target;
    const struct bins *bins;
    const struct workspace *work;
    int segment;
    int draw_count;
    int max_lights;              /* in any one draw */
    struct tile **scratch;       /* for each slot, made when it is first used */
    struct tile_record *records; /* only if the frame has grabs */
    struct texture *snapshot;    /* if set, tiles also write here what a grab would see */
};

/* Draws the index-th tile. A full arena is left for the caller to notice. */
SIMD_DECLARE(runner_task, draw_tile);
