/* The memory budget and the arenas.
 *
 * A render starts with its estimate granted, and its arena's guard asks for more. It waits for that while
 * some other render can still finish. When all are waiting, the one due last is crowded out, so there is no
 * deadlock. Idle arenas stay warm, so that the next render meets no page faults, but give way to any other
 * use. */
#include "server/pool/state.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define WARM_ARENA_BYTES ((size_t)256 << 20)
#define ARENA_BLOCK_BYTES ((size_t)4 << 20)
#define WARM_NS (30 * NS_PER_SECOND)

/* Renders leave this much for bodies, so that requests can still queue behind a render that takes all it
 * can. */
static size_t hold_reserve(const struct pool *pool)
{
    return pool->config.memory_bytes / 16;
}

static size_t warm_limit(const struct pool *pool)
{
    return pool->config.memory_bytes / 4;
}

size_t memory_free_bytes(const struct pool *pool)
{
    size_t used = pool->render_bytes + MAX(pool->held_bytes, hold_reserve(pool));
    return pool->config.memory_bytes - MIN(used, pool->config.memory_bytes);
}

size_t memory_ceiling(const struct pool *pool, size_t held_bytes)
{
    return pool->config.memory_bytes - MAX(held_bytes, hold_reserve(pool));
}

size_t memory_shortfall(const struct pool *pool, const struct pool_render *render, size_t total_bytes)
{
    size_t within_reach = render->granted_bytes + memory_free_bytes(pool);
    return total_bytes - MIN(total_bytes, within_reach);
}

static void free_coldest_arena(struct pool *pool)
{
    pool->warm_bytes -= arena_resident(pool->warm[0].arena);
    arena_destroy(pool->warm[0].arena);
    memmove(pool->warm, pool->warm + 1, --pool->warm_count * sizeof *pool->warm);
}

static void make_room(struct pool *pool)
{
    while (pool->warm_bytes > MIN(memory_free_bytes(pool), warm_limit(pool)))
        free_coldest_arena(pool);
}

static void set_grant(struct pool_render *render, size_t total_bytes)
{
    render->pool->render_bytes += total_bytes - render->granted_bytes;
    render->granted_bytes = total_bytes;
    make_room(render->pool);
}

void memory_wake_waiters(struct pool *pool)
{
    struct pool_render *render;
    TAILQ_FOREACH(render, &pool->started, link)
    if (render->wanted_bytes > render->granted_bytes)
        pthread_cond_broadcast(&render->changed);
}

/* NULL while some render can go on, and so give memory back. */
static struct pool_render *deadlock_victim(struct pool *pool)
{
    struct pool_render *render, *victim = NULL;
    if (pool->finished_count)
        return NULL;
    TAILQ_FOREACH(render, &pool->started, link)
    {
        if (render_is_stopped(render) || !memory_shortfall(pool, render, render->wanted_bytes))
            return NULL;
        if (!victim || admission_due_ns(render) > admission_due_ns(victim))
            victim = render;
    }
    return victim;
}

bool memory_grow(struct pool_render *render, size_t total_bytes)
{
    struct pool *pool = render->pool;
    if (total_bytes > memory_ceiling(pool, render->work.held_bytes))
        render_stop(render, POOL_TOO_LARGE);
    while (!render_is_stopped(render) && memory_shortfall(pool, render, total_bytes)) {
        render->wanted_bytes = MAX(render->wanted_bytes, total_bytes);
        struct pool_render *victim = deadlock_victim(pool);
        if (victim) {
            render_stop(victim, POOL_CROWDED_OUT);
        } else {
            turns_fill_cores(pool);
            pthread_cond_wait(&render->changed, &pool->lock);
        }
    }
    if (render_is_stopped(render))
        return false;
    if (total_bytes > render->granted_bytes) {
        set_grant(render, total_bytes);
        memory_wake_waiters(pool); /* this may have taken what one was about to get */
    }
    return true;
}

static bool guard(void *context, size_t total_bytes)
{
    struct pool_render *render = context;
    if (total_bytes <= render->granted_bytes)
        return true;
    pthread_mutex_lock(&render->pool->lock);
    bool granted = memory_grow(render, total_bytes);
    pthread_mutex_unlock(&render->pool->lock);
    return granted;
}

void memory_open(struct pool_render *render)
{
    struct pool *pool = render->pool;
    size_t resident_bytes = 0;
    if (pool->warm_count) {
        render->arena = pool->warm[--pool->warm_count].arena;
        resident_bytes = arena_resident(render->arena);
        pool->warm_bytes -= resident_bytes;
    } else {
        size_t capacity = pool->config.memory_bytes;
        render->arena =
            arena_create_in_blocks(capacity, pool->config.addresses_limited ? ARENA_BLOCK_BYTES : capacity);
    }
    if (!render->arena) {
        render_stop(render, POOL_NO_MEMORY);
        return;
    }
    arena_set_guard(render->arena, guard, render);
    size_t estimate = MIN(render->demand.estimated_bytes, memory_free_bytes(pool));
    set_grant(render, MAX(estimate, resident_bytes));
}

void memory_settle(struct pool_render *render)
{
    if (!render->arena)
        return;
    size_t granted_bytes = render->granted_bytes, resident_bytes = arena_resident(render->arena);
    render->pool->finished_count++;
    set_grant(render, MIN(granted_bytes, resident_bytes));
}

static void keep_warm(struct pool *pool, struct arena *arena)
{
    if (pool->warm_count == pool->warm_capacity)
        free_coldest_arena(pool);
    int64_t now_ns = clock_now_ns();
    pool->warm[pool->warm_count++] = (struct warm_arena){arena, now_ns};
    pool->warm_bytes += arena_resident(arena);
    pool_set_alarm(pool, now_ns + WARM_NS);
}

void memory_close(struct pool_render *render)
{
    struct pool *pool = render->pool;
    if (!render->arena)
        return;
    size_t whole_mib = ~(((size_t)1 << 20) - 1);
    arena_reset(render->arena, MIN(WARM_ARENA_BYTES, warm_limit(pool) & whole_mib));
    pthread_mutex_lock(&pool->lock);
    pool->finished_count--;
    keep_warm(pool, render->arena);
    set_grant(render, 0);
    pool_dispatch(pool);
    pthread_mutex_unlock(&pool->lock);
}

int64_t memory_trim(struct pool *pool, int64_t now_ns)
{
    bool had_arenas = pool->warm_count;
    while (pool->warm_count && pool->warm[0].since_ns <= now_ns - WARM_NS)
        free_coldest_arena(pool);
    if (had_arenas && !pool->warm_count && !pool->started_count)
        malloc_trim(0);
    return pool->warm_count ? pool->warm[0].since_ns + WARM_NS : CLOCK_NEVER;
}

size_t pool_hold_limit(const struct pool *pool)
{
    return pool->config.memory_bytes / 2;
}

bool pool_hold(struct pool *pool, size_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    bool fits = bytes <= pool_hold_limit(pool) - pool->held_bytes &&
                pool->render_bytes + pool->held_bytes + bytes <= pool->config.memory_bytes;
    if (fits) {
        pool->held_bytes += bytes;
        make_room(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return fits;
}

void pool_release(struct pool *pool, size_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    bool was_past_reserve = pool->held_bytes > hold_reserve(pool);
    pool->held_bytes -= bytes;
    if (was_past_reserve)
        pool_dispatch(pool);
    pthread_mutex_unlock(&pool->lock);
}

enum pool_outcome pool_reserve(struct pool *pool, size_t bytes, size_t held_bytes)
{
    if (held_bytes > pool->config.memory_bytes || bytes > memory_ceiling(pool, held_bytes))
        return POOL_TOO_LARGE;
    pthread_mutex_lock(&pool->lock);
    bool fits = pool->render_bytes + pool->held_bytes + bytes <= pool->config.memory_bytes;
    if (fits) {
        pool->render_bytes += bytes;
        pool->finished_count++;
        make_room(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return fits ? POOL_OK : POOL_CROWDED_OUT;
}

void pool_unreserve(struct pool *pool, size_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    pool->render_bytes -= bytes;
    pool->finished_count--;
    pool_dispatch(pool);
    pthread_mutex_unlock(&pool->lock);
}
