/* The threads and the memory that jobs share. All functions are thread-safe.
 *
 * A job is created, submitted, told of its end through `done`, and destroyed. Its arena, and so its result,
 * lives until it is destroyed. */
#pragma once

#include "api/api.h"

struct pool_config {
    int threads;         /* cores that jobs keep busy at once */
    size_t queue_size;   /* jobs that may be unfinished beyond one for each thread */
    size_t memory_bytes; /* for jobs, held memory and warm arenas together */
    enum simd_level simd;
    int64_t quick_ns; /* a small job that has run for longer is a long one; a large job gets more time */
    bool addresses_limited; /* addresses count against a limit even while they are unused */
};

struct pool;
/* NULL if memory or threads ran out. */
struct pool *pool_create(const struct pool_config *config);
/* Every job must have been destroyed. */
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
    enum job_priority priority;
    int64_t deadline_ns;                 /* on clock_now_ns's scale, or CLOCK_NEVER */
    size_t estimated_bytes, pixel_count; /* together they also tell a small job from a large one */
};

struct pool_work {
    /* Does the job, on one of the pool's threads. */
    void (*run)(void *context, const struct workspace *work);
    /* Called once for each job that was accepted, whether or not it ran, on one of the pool's threads with no
     * lock held. The outcome says why the job was stopped, if it was. It may destroy the job. */
    void (*done)(void *context, enum pool_outcome outcome);
    void *context;
    size_t held_bytes; /* what the submitter holds for this job through pool_hold */
    bool beyond_queue; /* never refused for a full queue: the submitter bounds its own jobs */
};

struct pool_job;
/* NULL if memory ran out. */
struct pool_job *pool_job_create(struct pool *pool, const struct pool_work *work);
/* POOL_OK if the job is accepted; otherwise why not, and `done` is not called. */
enum pool_outcome pool_job_submit(struct pool_job *job, const struct pool_demand *demand);
/* From `run`, for a job that has learnt what it needs. May wait for memory. False if the job is stopped. */
bool pool_job_revise(struct pool_job *job, const struct pool_demand *demand);
/* Stops the job, at any time between its creation and its destruction. Never calls `done` itself. */
void pool_job_cancel(struct pool_job *job);
/* From 0 to 1, or negative while the job has not started. */
float pool_job_progress(const struct pool_job *job);
/* For a job that is done or was never accepted. */
void pool_job_destroy(struct pool_job *job);

/* Counts memory outside jobs, such as a request's body. False if there is no room for it now. */
bool pool_hold(struct pool *pool, size_t bytes);
void pool_release(struct pool *pool, size_t bytes);
/* The most that can be held at once. */
size_t pool_hold_limit(const struct pool *pool);

/* For brief work off the pool, which may take as much as a job could with `held_bytes` held for it. Never
 * waits.
 */
enum pool_outcome pool_reserve(struct pool *pool, size_t bytes, size_t held_bytes);
void pool_unreserve(struct pool *pool, size_t bytes);

struct pool_stats {
    size_t queued, running;
    size_t used_bytes; /* by jobs and holds */
    size_t warm_bytes; /* in idle arenas */
};
struct pool_stats pool_stats(struct pool *pool);
