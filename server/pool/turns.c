/* Sharing the cores when more renders have started than there are threads.
 *
 * Each render has a time at which its next turn is due: the start of its last turn plus a delay that is short
 * for urgent and small renders. The renders due first hold the cores, and the others' drivers park between
 * two tasks. A parked render's time stands still while the running renders' times advance, so it never
 * starves. */
#include "server/pool/state.h"

#define SLICE_NS (5 * NS_PER_MS)

/* Sharing evenly among many long renders would finish them all late, so those that came after one for each
 * core mostly wait. A render with a client waiting does not wait for jobs, which may run for an hour. */
static bool waits_for_earlier_renders(const struct pool_render *render, int64_t now_ns)
{
    enum { TIMES_QUICK = 16 };
    if ((now_ns - render->started_ns) / TIMES_QUICK <= admission_quick_ns(render))
        return false;
    int earlier = 0;
    for (const struct pool_render *other = TAILQ_FIRST(&render->pool->started); other != render;
         other = TAILQ_NEXT(other, link))
        earlier +=
            other->category == render->category && other->work.beyond_queue == render->work.beyond_queue;
    return earlier >= render->pool->config.threads;
}

static int64_t delay_ns(const struct pool_render *render, int64_t now_ns)
{
    static const int priority_ms[] = {[PRIORITY_LOW] = 300, [PRIORITY_NORMAL] = 120, [PRIORITY_HIGH] = 0};
    int size_ms = 10 * (render->category % SIZE_CLASSES);
    int age_ms = waits_for_earlier_renders(render, now_ns)                  ? 1000
                 : now_ns - render->started_ns > admission_quick_ns(render) ? 50
                                                                            : 0;
    return (priority_ms[render->demand.priority] + size_ms + age_ms) * NS_PER_MS;
}

/* A render that runs past its slice, as it does in serial code, has no claim from its old turn. */
static int64_t due_ns(const struct pool_render *render, int64_t now_ns)
{
    return render->parked || now_ns < render->slice_end_ns ? render->turn_ns
                                                           : now_ns + delay_ns(render, now_ns);
}

static bool wants_core(const struct pool_render *render)
{
    return render->wanted_bytes <= render->granted_bytes;
}

static bool has_claim(const struct pool_render *render, int64_t now_ns)
{
    int ahead = 0;
    const struct pool_render *other;
    TAILQ_FOREACH(other, &render->pool->started, link)
    ahead += wants_core(other) && due_ns(other, now_ns) < due_ns(render, now_ns);
    return ahead < render->pool->config.threads;
}

void turn_begin(struct pool_render *render, int64_t now_ns)
{
    render->turn_ns = now_ns + delay_ns(render, now_ns);
    render->slice_end_ns = now_ns + SLICE_NS;
}

void turns_fill_cores(struct pool *pool)
{
    for (;;) {
        int running = 0;
        struct pool_render *render, *next = NULL;
        TAILQ_FOREACH(render, &pool->started, link)
        {
            running += !render->parked && wants_core(render);
            if (render->parked && (!next || render->turn_ns < next->turn_ns))
                next = render;
        }
        if (!next || running >= pool->config.threads)
            return;
        next->parked = false;
        pthread_cond_broadcast(&next->changed);
    }
}

void turn_yield(struct pool_render *render)
{
    struct pool *pool = render->pool;
    int64_t now_ns = clock_now_ns();
    if (now_ns < render->slice_end_ns) /* once the render has started, only its driver writes this */
        return;
    pthread_mutex_lock(&pool->lock);
    turn_begin(render, now_ns);
    if (!has_claim(render, now_ns)) {
        render->parked = true;
        turns_fill_cores(pool);
        while (render->parked && !render_is_stopped(render) && !has_claim(render, now_ns)) {
            clock_wait(&render->changed, &pool->lock, now_ns + SLICE_NS);
            now_ns = clock_now_ns();
        }
        render->parked = false;
        /* It keeps the time that won it this turn, so that the render it displaces is the one to park. */
        render->slice_end_ns = now_ns + SLICE_NS;
    }
    pthread_mutex_unlock(&pool->lock);
}
