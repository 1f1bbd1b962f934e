/* struct runner on the pool. A driver opens a run and works through it; helpers join it while there are spare
 * cores. A task is claimed with one atomic addition. The driver has slot 0 and each helper a slot of its own.
 *
 * A frame is several short runs in a row, so a helper spins for a moment before it sleeps, but only while a
 * render is running and its core is spare. */
#include "server/pool/state.h"

/* About what a sleep and a wake-up cost on a virtual machine. */
#define SPIN_NS 100000

/* The render whose tasks this thread is running as its driver. */
static _Thread_local struct pool_render *driven;

static inline void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static int spare_cores(const struct pool *pool)
{
    return atomic_load_explicit(&pool->spare_cores, memory_order_relaxed);
}

static unsigned news(const struct pool *pool)
{
    return atomic_load_explicit(&pool->news, memory_order_relaxed);
}

static size_t tasks_left(const struct pool_render *render)
{
    size_t next = atomic_load_explicit(&render->next_task, memory_order_relaxed);
    return render->open && !render_is_stopped(render) && next < render->task_count ? render->task_count - next
                                                                                   : 0;
}

static bool run_next_task(struct pool_render *render, int slot)
{
    if (render_is_stopped(render))
        return false;
    size_t index = atomic_fetch_add_explicit(&render->next_task, 1, memory_order_relaxed);
    if (index >= render->task_count)
        return false;
    render->task(render->task_context, index, slot);
    return true;
}

/* Wakes two at most. Each does the same when it joins, so a short run on a big machine wakes few. */
static void rouse_helpers(struct pool *pool, size_t task_count)
{
    int roused = 0;
    struct worker *helper;
    SLIST_FOREACH(helper, &pool->helpers, link)
    {
        if (roused == 2 || helper->slot > spare_cores(pool) || (size_t)roused == task_count)
            return;
        if (helper->asleep) {
            helper->asleep = false;
            pthread_cond_signal(&helper->roused);
            roused++;
        }
    }
}

/* The open run with the fewest helpers for its priority. */
static struct pool_render *choose_run(struct pool *pool)
{
    struct pool_render *render, *best = NULL;
    int best_load = 0;
    TAILQ_FOREACH(render, &pool->started, link)
    {
        int load = (render->helper_count + 1) << (2 * (PRIORITY_HIGH - render->demand.priority));
        if (tasks_left(render) && (!best || load < best_load)) {
            best = render;
            best_load = load;
        }
    }
    return best;
}

static void join_run(struct pool *pool, struct pool_render *render, int slot)
{
    unsigned known = news(pool);
    size_t left = tasks_left(render);
    render->helper_count++;
    rouse_helpers(pool, left ? left - 1 : 0);
    pthread_mutex_unlock(&pool->lock);
    while (run_next_task(render, slot) && news(pool) == known)
        ;
    pthread_mutex_lock(&pool->lock);
    if (--render->helper_count == 0) /* from here on the render may be gone */
        pthread_cond_broadcast(&pool->helpers_left);
}

static bool spin_for_news(struct pool *pool)
{
    unsigned known = news(pool);
    pthread_mutex_unlock(&pool->lock);
    for (int64_t end_ns = clock_now_ns() + SPIN_NS; news(pool) == known && clock_now_ns() < end_ns;)
        relax();
    pthread_mutex_lock(&pool->lock);
    return news(pool) != known;
}

void *tasks_help(void *worker)
{
    struct worker *helper = worker;
    struct pool *pool = helper->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        bool needed = pool->started_count && helper->slot <= spare_cores(pool);
        struct pool_render *render = needed ? choose_run(pool) : NULL;
        if (render) {
            join_run(pool, render, helper->slot);
        } else if (!needed || !spin_for_news(pool)) {
            helper->asleep = true;
            while (helper->asleep && !pool->closing)
                pthread_cond_wait(&helper->roused, &pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void tasks_count_cores(struct pool *pool)
{
    int before = spare_cores(pool), now = pool->config.threads - (int)pool->started_count;
    if (now == before)
        return;
    pool->spare_cores = now;
    pool->news++;
    const struct pool_render *render = now > before && now > 0 ? choose_run(pool) : NULL;
    if (render)
        rouse_helpers(pool, tasks_left(render));
}

static void open_run(struct pool_render *render)
{
    struct pool *pool = render->pool;
    pthread_mutex_lock(&pool->lock);
    render->open = true;
    pool->news++;
    rouse_helpers(pool, render->task_count - 1);
    pthread_mutex_unlock(&pool->lock);
}

static void close_run(struct pool_render *render)
{
    struct pool *pool = render->pool;
    for (int64_t end_ns = clock_now_ns() + SPIN_NS; render->helper_count && clock_now_ns() < end_ns;)
        relax();
    pthread_mutex_lock(&pool->lock);
    render->open = false;
    while (render->helper_count)
        pthread_cond_wait(&pool->helpers_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static bool run(struct runner *self, size_t count, runner_task *task, void *context)
{
    struct pool_render *render = (struct pool_render *)self;
    bool shared = count > 1 && self->slots > 1;
    render->task = task;
    render->task_context = context;
    render->task_count = count;
    atomic_store_explicit(&render->next_task, 0, memory_order_relaxed);
    if (shared)
        open_run(render);
    driven = render;
    while (run_next_task(render, 0))
        if (spare_cores(render->pool) < 0)
            turn_yield(render);
    driven = NULL;
    if (shared)
        close_run(render);
    return !render_is_stopped(render);
}

/* A task that runs for long asks this now and then, which is also its driver's chance to take turns. */
static bool stopped(struct runner *self)
{
    struct pool_render *render = (struct pool_render *)self;
    if (driven == render && spare_cores(render->pool) < 0)
        turn_yield(render);
    return render_is_stopped(render);
}

/* Threads report out of order, and progress must not go back. */
static void note_progress(struct runner *self, float share)
{
    struct pool_render *render = (struct pool_render *)self;
    float known = render->progress;
    while (share > known && !atomic_compare_exchange_weak(&render->progress, &known, share))
        ;
}

struct runner tasks_runner(int slots)
{
    return (struct runner){.slots = slots, .run = run, .stopped = stopped, .progress = note_progress};
}
