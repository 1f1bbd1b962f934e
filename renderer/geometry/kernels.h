/* The tasks of binning and of the vertex stage. */
#pragma once

#include "renderer/geometry/geometry.h"

enum { BIN_MAX_SPANS = BATCH_TRIANGLES, TASK_VERTICES = 16 * GROUP_ITEMS };

/* A thread's notes while it bins a batch. A span is a bundle on consecutive tiles. */
struct bin_scratch {
    struct bundle span_bundles[BIN_MAX_SPANS];
    int32_t span_tiles[BIN_MAX_SPANS]; /* the first tile | further tiles << 20 */
    int span_count;
    int32_t *tile_counts; /* all 0 between batches */
    int32_t *touched_tiles;
};

/* False if the arena is full. */
typedef bool batch_binner(struct batch *batch, struct bin_scratch *scratch, struct arena *arena);
SIMD_DECLARE(batch_binner, bin_batch);

/* Runs up to TASK_VERTICES vertices from the first-th into the work's buffer. `planes` has room for a group's
 * outputs. Returns their bounds, if it measures them. */
typedef struct box vertex_shader(const struct vertex_work *work, int first,
                                 const struct invocation *invocation, group_plane *planes);
SIMD_DECLARE(vertex_shader, shade_vertices);
