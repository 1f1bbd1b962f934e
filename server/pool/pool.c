/* A render's life, the drivers that carry it, and the thread that keeps time. state.h has the map.
 *
 * Drivers are started when all are busy and then kept; admission bounds their number. The one that went idle
 * last is used first, as its stack is warm. */
#include "server/base/thread.h"
#include "server/pool/state.h"

#include <stdlib.h>
#include <sys/param.h>

static void *drive(void *worker);

static struct worker *worker_start(struct pool *pool, const char *name, void *(*body)(void *), int slot)
{
    struct worker *worker = malloc(sizeof *worker);
    if (!worker)
        return NULL;
    *worker = (struct worker){.pool = pool, .roused = PTHREAD_COND_INITIALIZER, .slot = slot};
    if (thread_start(&worker->thread, name, body, worker))
        return worker;
    free(worker);
    return NULL;
}

/* If no thread can be started, the render waits for a driver to come free. */
static bool rouse_driver(struct pool *pool)
{
    struct worker *driver = SLIST_FIRST(&pool->idle_drivers);
    if (driver) {
        SLIST_REMOVE_HEAD(&pool->idle_drivers, idle_link);
        driver->asleep = false;
        pthread_cond_signal(&driver->roused);
    } else if ((driver = worker_start(pool, "render", drive, 0))) {
        SLIST_INSERT_HEAD(&pool->drivers, driver, link);
    }
    return driver;
}

static void leave_queue(struct pool_render *render)
{
    struct pool *pool = render->pool;
    TAILQ_REMOVE(&pool->categories[render->category], render, link);
    pool->queued_count--;
    render->queued = false;
}

static void start_render(struct pool_render *render)
{
    struct pool *pool = render->pool;
    leave_queue(render);
    TAILQ_INSERT_TAIL(&pool->started, render, link);
    TAILQ_INSERT_TAIL(&pool->ready, render, ready_link);
    pool->started_count++;
    render->started = true;
    render->started_ns = clock_now_ns();
    render->progress = 0;
    turn_begin(render, render->started_ns);
    memory_open(render);
}

/* `free_drivers` are awake already and about to look for a render. */
static void dispatch(struct pool *pool, int free_drivers)
{
    memory_wake_waiters(pool);
    for (struct pool_render *render; (render = admission_choose(pool));) {
        start_render(render);
        if (free_drivers-- <= 0)
            rouse_driver(pool);
    }
    if (pool->queued_count) /* a category may open merely because its renders grow old */
        pool_set_alarm(pool, clock_now_ns() + pool->config.quick_ns / 2);
    turns_fill_cores(pool);
    tasks_count_cores(pool);
}

void pool_dispatch(struct pool *pool)
{
    dispatch(pool, 0);
}

void render_stop(struct pool_render *render, enum pool_outcome why)
{
    if (render_is_stopped(render))
        return;
    render->outcome = why;
    pthread_cond_broadcast(&render->changed);
    if (render->queued) {
        leave_queue(render);
        if (TAILQ_EMPTY(&render->pool->dropped)) /* one driver is enough to report a whole batch */
            rouse_driver(render->pool);
        TAILQ_INSERT_TAIL(&render->pool->dropped, render, ready_link);
    }
}

/* Called with the lock, which it drops meanwhile. */
static void run_render(struct pool_render *render)
{
    struct pool *pool = render->pool;
    if (!render_is_stopped(render)) {
        struct workspace work = {
            .arena = render->arena, .runner = &render->runner, .simd = pool->config.simd};
        pthread_mutex_unlock(&pool->lock);
        render->work.run(render->work.context, &work);
        pthread_mutex_lock(&pool->lock);
    }
    if (render->started) {
        TAILQ_REMOVE(&pool->started, render, link);
        pool->started_count--;
        memory_settle(render);
        if (!pool->queued_count) {
            turns_fill_cores(pool);
            tasks_count_cores(pool);
        }
    }
    enum pool_outcome outcome = render->outcome;
    pthread_mutex_unlock(&pool->lock);
    render->work.done(render->work.context, outcome);
    pthread_mutex_lock(&pool->lock);
}

static void *drive(void *worker)
{
    struct worker *driver = worker;
    struct pool *pool = driver->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        struct render_list *list = TAILQ_EMPTY(&pool->dropped) ? &pool->ready : &pool->dropped;
        struct pool_render *render = TAILQ_FIRST(list);
        if (render) {
            TAILQ_REMOVE(list, render, ready_link);
            run_render(render);
            dispatch(pool, TAILQ_EMPTY(&pool->ready) && TAILQ_EMPTY(&pool->dropped));
            continue;
        }
        driver->asleep = true;
        SLIST_INSERT_HEAD(&pool->idle_drivers, driver, idle_link);
        while (driver->asleep && !pool->closing)
            pthread_cond_wait(&driver->roused, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void pool_set_alarm(struct pool *pool, int64_t at_ns)
{
    if (at_ns < pool->alarm_ns) {
        pool->alarm_ns = at_ns;
        pthread_cond_signal(&pool->alarm_moved);
    }
}

static void enforce_deadlines(struct pool *pool, struct render_list *list, int64_t now_ns)
{
    for (struct pool_render *render = TAILQ_FIRST(list), *next; render; render = next) {
        next = TAILQ_NEXT(render, link);
        if (render->demand.deadline_ns <= now_ns)
            render_stop(render, POOL_DEADLINE);
        else
            pool_set_alarm(pool, render->demand.deadline_ns);
    }
}

static void *keep_time(void *context)
{
    struct pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        int64_t now_ns = clock_now_ns();
        if (now_ns >= pool->alarm_ns) {
            pool->alarm_ns = memory_trim(pool, now_ns);
            for (int category = 0; category < CATEGORY_COUNT; category++)
                enforce_deadlines(pool, &pool->categories[category], now_ns);
            enforce_deadlines(pool, &pool->started, now_ns);
            pool_dispatch(pool);
        }
        clock_wait(&pool->alarm_moved, &pool->lock, pool->alarm_ns);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool start_threads(struct pool *pool)
{
    for (int slot = pool->config.threads - 1; slot > 0; slot--) {
        struct worker *helper = worker_start(pool, "helper", tasks_help, slot);
        if (!helper)
            return false;
        SLIST_INSERT_HEAD(&pool->helpers, helper, link);
    }
    pool->has_timekeeper = thread_start(&pool->timekeeper, "timekeeper", keep_time, pool);
    return pool->has_timekeeper && rouse_driver(pool);
}

struct pool *pool_create(const struct pool_config *config)
{
    struct pool *pool = malloc(sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (struct pool){
        .config = *config,
        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, /* held briefly, so worth spinning for */
        .helpers_left = PTHREAD_COND_INITIALIZER,
        .alarm_moved = PTHREAD_COND_INITIALIZER,
        .alarm_ns = CLOCK_NEVER,
        .warm_capacity = 2 * (size_t)config->threads + 2,
        .spare_cores = config->threads,
    };
    for (int category = 0; category < CATEGORY_COUNT; category++)
        TAILQ_INIT(&pool->categories[category]);
    TAILQ_INIT(&pool->started);
    TAILQ_INIT(&pool->ready);
    TAILQ_INIT(&pool->dropped);
    pool->warm = calloc(pool->warm_capacity, sizeof *pool->warm);
    pthread_mutex_lock(&pool->lock);
    bool started = pool->warm && start_threads(pool);
    pthread_mutex_unlock(&pool->lock);
    if (started)
        return pool;
    pool_destroy(pool);
    return NULL;
}

static void join_workers(struct worker *first)
{
    for (struct worker *worker = first, *next; worker; worker = next) {
        next = SLIST_NEXT(worker, link);
        pthread_join(worker->thread, NULL);
        free(worker);
    }
}

void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    struct worker *worker;
    SLIST_FOREACH(worker, &pool->helpers, link)
    pthread_cond_signal(&worker->roused);
    SLIST_FOREACH(worker, &pool->drivers, link)
    pthread_cond_signal(&worker->roused);
    pthread_cond_signal(&pool->alarm_moved);
    pthread_mutex_unlock(&pool->lock);

    if (pool->has_timekeeper)
        pthread_join(pool->timekeeper, NULL);
    join_workers(SLIST_FIRST(&pool->drivers));
    join_workers(SLIST_FIRST(&pool->helpers));
    for (size_t i = 0; i < pool->warm_count; i++)
        arena_destroy(pool->warm[i].arena);
    free(pool->warm);
    free(pool);
}

struct pool_render *pool_render_create(struct pool *pool, const struct pool_work *work)
{
    struct pool_render *render = malloc(sizeof *render);
    if (render)
        *render = (struct pool_render){.runner = tasks_runner(pool->config.threads),
                                       .pool = pool,
                                       .work = *work,
                                       .progress = -1,
                                       .changed = PTHREAD_COND_INITIALIZER};
    return render;
}

/* An estimate is rough, so a render somewhat past the ceiling runs with all there is, and its guard
 * decides. */
static void set_demand(struct pool_render *render, const struct pool_demand *demand)
{
    size_t ceiling = memory_ceiling(render->pool, render->work.held_bytes);
    render->demand = *demand;
    render->demand.estimated_bytes = MIN(demand->estimated_bytes, ceiling);
    render->category = admission_category(demand);
    if (demand->estimated_bytes / 2 > ceiling)
        render_stop(render, POOL_TOO_LARGE);
    else if (demand->deadline_ns <= clock_now_ns())
        render_stop(render, POOL_DEADLINE);
    else
        pool_set_alarm(render->pool, demand->deadline_ns);
}

enum pool_outcome pool_render_submit(struct pool_render *render, const struct pool_demand *demand)
{
    struct pool *pool = render->pool;
    size_t room = (size_t)pool->config.threads + pool->config.queue_size;
    pthread_mutex_lock(&pool->lock);
    set_demand(render, demand);
    if (!render->work.beyond_queue && pool->queued_count + pool->started_count >= room)
        render_stop(render, POOL_QUEUE_FULL);
    enum pool_outcome outcome = render->outcome;
    if (outcome == POOL_OK) {
        render->submitted_ns = clock_now_ns();
        render->queued = true;
        TAILQ_INSERT_TAIL(&pool->categories[render->category], render, link);
        pool->queued_count++;
        pool_dispatch(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return outcome;
}

bool pool_render_revise(struct pool_render *render, const struct pool_demand *demand)
{
    struct pool *pool = render->pool;
    pthread_mutex_lock(&pool->lock);
    set_demand(render, demand);
    bool going_on = memory_grow(render, render->demand.estimated_bytes);
    pthread_mutex_unlock(&pool->lock);
    return going_on;
}

void pool_render_cancel(struct pool_render *render)
{
    struct pool *pool = render->pool;
    pthread_mutex_lock(&pool->lock);
    render_stop(render, POOL_CANCELLED);
    pthread_mutex_unlock(&pool->lock);
}

float pool_render_progress(const struct pool_render *render)
{
    return render->progress;
}

void pool_render_destroy(struct pool_render *render)
{
    if (!render)
        return;
    memory_close(render);
    pthread_cond_destroy(&render->changed);
    free(render);
}

struct pool_stats pool_stats(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct pool_stats stats = {.queued = pool->queued_count,
                               .running = pool->started_count,
                               .used_bytes = pool->render_bytes + pool->held_bytes,
                               .warm_bytes = pool->warm_bytes};
    pthread_mutex_unlock(&pool->lock);
    return stats;
}
