/* The geometry stage's tasks. */
#pragma once

#include "renderer/geometry/geometry.h"

enum { BIN_MAX_SPANS = BATCH_TRIANGLES, DEFORM_VERTICES = 4096 };

/* A thread's notes while it bins a batch. A span is a bundle on consecutive tiles. */
struct bin_scratch {
    struct bundle span_bundles[BIN_MAX_SPANS];
    int32_t span_tiles[BIN_MAX_SPANS]; /* the first tile | further tiles << 20 */
    int span_count;
    int32_t *tile_counts; /* all 0 between batches */
    int32_t *touched_tiles;
};

/* False if the arena is full. */
typedef bool batch_binner(struct batch *batch, const struct grid *grid, struct bin_scratch *scratch,
                          struct arena *arena);
SIMD_DECLARE(batch_binner, bin_batch);

struct deformation {
    const struct mesh *source;
    const struct draw *draw;
    struct vertex *vertices;
    vec4 *tangents, *colors; /* tangents only if the source has them */
    struct box *bounds;      /* one for each task */
};

/* Runs the vertex program on DEFORM_VERTICES vertices. */
SIMD_DECLARE(runner_task, deform_vertices);
