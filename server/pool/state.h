/* The pool's insides. One mutex guards every field that is not atomic, and the functions declared here are
 * called with it held unless they say otherwise.
 *
 * A started render has a thread of its own, its driver, which runs its serial code and its tasks. Cores with
 * no render are lent out through the helper threads, which only run tasks.
 *
 *   pool.c       a render's life, the drivers, and the thread that keeps time
 *   admission.c  which queued render starts
 *   turns.c      which started renders get the cores when there are too many
 *   tasks.c      struct runner and the helpers
 *   memory.c     the budget and the arenas */
#pragma once

#include "server/base/clock.h"
#include "server/pool/pool.h"

#include <stdatomic.h>
#include <sys/queue.h>

enum { SIZE_CLASSES = 6, CATEGORY_COUNT = (PRIORITY_HIGH + 1) * SIZE_CLASSES, CACHE_LINE = 64 };

TAILQ_HEAD(render_list, pool_render);

struct pool_render {
    struct runner runner; /* first, so that the runner's address is the render's */
    struct pool *pool;
    struct pool_work work;
    struct pool_demand demand;
    atomic_int outcome; /* not POOL_OK once the render is stopped */
    _Atomic float progress;

    TAILQ_ENTRY(pool_render) link;       /* in its category's queue, then among the started */
    TAILQ_ENTRY(pool_render) ready_link; /* while it waits for a driver */
    bool queued, started;
    int category;
    int64_t submitted_ns, started_ns;
    pthread_cond_t changed; /* for all of the render's waits */

    bool parked;
    int64_t turn_ns, slice_end_ns;

    struct arena *arena;
    atomic_size_t granted_bytes;
    size_t wanted_bytes; /* above the grant while the render waits for memory */

    /* The current run. Helpers join it only while it is open. */
    bool open;
    runner_task *task;
    void *task_context;
    size_t task_count;
    atomic_int helper_count;
    char apart[CACHE_LINE]; /* every thread writes next_task, so it shares no line with what they read */
    atomic_size_t next_task;
    char apart_after[CACHE_LINE];
};

/* A driver or a helper. */
struct worker {
    struct pool *pool;
    pthread_t thread;
    pthread_cond_t roused;
    bool asleep;
    int slot;
    SLIST_ENTRY(worker) link, idle_link;
};

struct warm_arena {
    struct arena *arena;
    int64_t since_ns;
};

struct pool {
    struct pool_config config;
    pthread_mutex_t lock;
    bool closing;

    struct render_list categories[CATEGORY_COUNT], started;
    struct render_list ready,
        dropped; /* awaiting a driver: those just started, and those stopped in the queue */
    size_t queued_count, started_count;
    size_t finished_count; /* done and holding an arena, or reservations: their memory comes back soon */

    SLIST_HEAD(, worker) drivers, helpers, idle_drivers;
    pthread_cond_t helpers_left;

    pthread_t timekeeper;
    bool has_timekeeper;
    pthread_cond_t alarm_moved;
    int64_t alarm_ns;

    size_t render_bytes, held_bytes, warm_bytes;
    struct warm_arena *warm; /* the least recently used first */
    size_t warm_count, warm_capacity;

    char apart[CACHE_LINE]; /* these two are read between tasks, and seldom written */
    atomic_int spare_cores; /* threads less started renders; negative when renders take turns */
    atomic_uint news;       /* changes when helpers should look again */
};

static inline bool render_is_stopped(const struct pool_render *render)
{
    return atomic_load_explicit(&render->outcome, memory_order_relaxed) != POOL_OK;
}

/* pool.c */
void render_stop(struct pool_render *render, enum pool_outcome why);
/* Starts what can start. Call it whenever a core or memory comes free. */
void pool_dispatch(struct pool *pool);
void pool_set_alarm(struct pool *pool, int64_t at_ns);

/* admission.c */
int admission_category(const struct pool_demand *demand);
/* How long a render of this size may run and still count as quick. */
int64_t admission_quick_ns(const struct pool_render *render);
/* Of two renders that want the same memory, the one due earlier gets it. */
int64_t admission_due_ns(const struct pool_render *render);
/* The queued render to start now, or NULL. */
struct pool_render *admission_choose(struct pool *pool);

/* turns.c */
void turn_begin(struct pool_render *render, int64_t now_ns);
/* By a driver within a run, without the lock: waits while other renders have a better claim to the cores. */
void turn_yield(struct pool_render *render);
void turns_fill_cores(struct pool *pool);

/* tasks.c */
struct runner tasks_runner(int slots);
void *tasks_help(void *worker);
/* Call it when the number of started renders has changed. */
void tasks_count_cores(struct pool *pool);

/* memory.c */
/* The most that one render can ever have, with that much held for it. */
size_t memory_ceiling(const struct pool *pool, size_t held_bytes);
size_t memory_free_bytes(const struct pool *pool);
/* How many more bytes must come free before the render can have `total_bytes`. */
size_t memory_shortfall(const struct pool *pool, const struct pool_render *render, size_t total_bytes);
/* Gives a starting render its estimate, or what there is, and an arena. It is stopped if there is none. */
void memory_open(struct pool_render *render);
/* Raises the grant, waiting for room. False if the render is stopped instead. */
bool memory_grow(struct pool_render *render, size_t total_bytes);
/* Lowers the grant of a render that has run to what its arena holds. */
void memory_settle(struct pool_render *render);
/* Takes back the arena and the grant. Called without the lock. */
void memory_close(struct pool_render *render);
void memory_wake_waiters(struct pool *pool);
/* Frees the arenas that have been idle for long, and returns when to call it again. */
int64_t memory_trim(struct pool *pool, int64_t now_ns);
