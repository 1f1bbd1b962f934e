/* The threads and the memory that renders share. All functions are thread-safe.
 *
 * A render is created, submitted, told of its end through `done`, and destroyed. Its arena, and so its
 * result, lives until it is destroyed. */
#pragma once

#include "api/api.h"

struct pool_config {
    int threads;         /* cores that renders keep busy at once */
    size_t queue_size;   /* renders that may be unfinished beyond one for each thread */
    size_t memory_bytes; /* for renders, held memory and warm arenas together */
    enum simd_level simd;
    int64_t quick_ns;       /* how long a small render may run and count as quick */
    bool addresses_limited; /* addresses count against a limit even while they are unused */
};

struct pool;
/* NULL if memory or threads ran out. */
struct pool *pool_create(const struct pool_config *config);
/* Every render must have been destroyed. */
void pool_destroy(struct pool *pool);

enum pool_outcome {
    POOL_OK,
    POOL_CANCELLED,
    POOL_DEADLINE,
    POOL_QUEUE_FULL,
    POOL_TOO_LARGE,   /* it needs more memory than the pool has */
    POOL_CROWDED_OUT, /* it outgrew its estimate while others held the rest; it may succeed later */
    POOL_NO_MEMORY,   /* the system refused memory that was within the pool's limit */
};

struct pool_demand {
    enum priority priority;
    int64_t deadline_ns;                 /* on clock_now_ns's scale, or CLOCK_NEVER */
    size_t estimated_bytes, pixel_count; /* together they also tell a small render from a large one */
};

struct pool_work {
    /* Does the render, on one of the pool's threads. */
    void (*run)(void *context, const struct workspace *work);
    /* Called once for each render that was accepted, whether or not it ran, on one of the pool's threads with
     * no lock held. The outcome says why the render was stopped, if it was. It may destroy the render. */
    void (*done)(void *context, enum pool_outcome outcome);
    void *context;
    size_t held_bytes; /* what the submitter holds for this render through pool_hold */
    bool beyond_queue; /* never refused for a full queue: the submitter bounds its own renders */
};

struct pool_render;
/* NULL if memory ran out. */
struct pool_render *pool_render_create(struct pool *pool, const struct pool_work *work);
/* POOL_OK if the render is accepted; otherwise why not, and `done` is not called. */
enum pool_outcome pool_render_submit(struct pool_render *render, const struct pool_demand *demand);
/* From `run`, for a render that has learnt what it needs. May wait for memory. False if the render is
 * stopped. */
bool pool_render_revise(struct pool_render *render, const struct pool_demand *demand);
/* Stops the render, at any time between its creation and its destruction. Never calls `done` itself. */
void pool_render_cancel(struct pool_render *render);
/* From 0 to 1, or negative while the render has not started. */
float pool_render_progress(const struct pool_render *render);
/* For a render that is done or was never accepted. */
void pool_render_destroy(struct pool_render *render);

/* Counts memory outside renders, such as a request's body. False if there is no room for it now. */
bool pool_hold(struct pool *pool, size_t bytes);
void pool_release(struct pool *pool, size_t bytes);
/* The most that can be held at once. */
size_t pool_hold_limit(const struct pool *pool);

/* For brief work off the pool, which may take as much as a render could with `held_bytes` held for it. Never
 * waits. */
enum pool_outcome pool_reserve(struct pool *pool, size_t bytes, size_t held_bytes);
void pool_unreserve(struct pool *pool, size_t bytes);

struct pool_stats {
    size_t queued, running;
    size_t used_bytes; /* by renders and holds */
    size_t warm_bytes; /* in idle arenas */
};
struct pool_stats pool_stats(struct pool *pool);
