/* Binning finds, in parallel batches, which triangles may cover a sample of which tile. Bins
 * hold triangle numbers only: a tile projects its triangles again, which costs less than storing them and
 * leaves their vertices in cache for shading. */
#pragma once

#include "renderer/draw/draw.h"

enum {
    SUBPIXEL_BITS = 8,
    SUBPIXEL_ONE = 1 << SUBPIXEL_BITS,
    /* Pixels from the picture's centre beyond which triangles are clipped. Snapped coordinates then differ
     * by little more than 2^22, which keeps edge functions within 32 bits across a tile. */
    GUARD_BAND = PICTURE_MAX_SIDE / 2 + 256,
    BATCH_TRIANGLES = 64 * CLUSTER_TRIANGLES,
    TRIANGLE_BITS = 26,
    TRIANGLE_MASK = (1 << TRIANGLE_BITS) - 1,
    TRIANGLE_CLIPPED = 1 << 30, /* marks a binned triangle that crosses the near plane or the guard band */
};

/* The pixels, samples and tiles of a picture or shadow map. */
struct grid {
    int width, height, samples;
    int tile_shift, columns, rows;
    int sample_reach; /* how far samples lie from the pixel's centre on either axis, in subpixels */
};

struct grid grid_create(int width, int height, int samples);

/* Triangle first + i, for each bit i of `lanes`. There are no more bits than a vector has lanes. */
struct bundle {
    int32_t first;
    uint32_t lanes;
};

/* The triangles of one batch that touch one tile, in the mesh's order. */
struct run {
    const struct bundle *bundles;
    int count, tile;
};

struct run_list {
    struct run_list *next;
    int count;
    struct run runs[];
};

struct batch {
    const struct geometry *geometry;
    const struct grid *grid;
    uint32_t first, count;
    struct run_list *runs;
};

/* A mesh as one view sees it. Passes that differ only in shading share one, and so share its bins. */
struct geometry {
    const struct mesh *mesh;
    const struct vertex_buffer *moved; /* where its positions are, or NULL if they are the mesh's */
    struct projection projection;      /* a moved mesh's positions are set by binning */
    /* Which winding on the screen is kept. With y downwards, an unmirrored front face has a negative area. */
    bool keep_negative, keep_positive;
    struct batch *batches; /* set by binning */
    int batch_count;
};

/* NULL if the arena is full. */
struct geometry *geometry_create(const struct mesh *mesh, const struct vertex_buffer *moved,
                                 bool in_clip_space, const struct transform *transform, enum cull cull,
                                 const struct view *view, struct arena *arena);

/* After binning: whether any of its triangles is in view. */
bool geometry_visible(const struct geometry *geometry);

struct command {
    const struct draw *draw;
    const struct run *run;
};

/* Tile t draws commands[starts[t]] up to commands[starts[t + 1]], in that order. */
struct bins {
    struct command *commands;
    size_t *starts;
};

/* One target's draws, whose vertex work is done. */
struct binning {
    const struct draw *draws;
    const struct grid *grid;
    struct bins *bins; /* out */
};

/* Bins them all in one parallel run. False if the arena is full or the render was stopped. */
bool geometry_bin(const struct binning *targets, int count, const struct workspace *work);

/* Does all the work in the lists in one parallel run. False if the arena is full or the render
 * was stopped. */
bool geometry_run_vertices(struct vertex_work *const *lists, int count, const struct invocation *invocation);
