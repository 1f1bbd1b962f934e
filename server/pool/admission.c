/* Which queued render starts.
 *
 * Renders of one priority and about one size share a category, which is first come, first served and runs one
 * render for each core. So a flood of like renders runs with no switching and no more memory than it needs,
 * while a render unlike them starts at once, and turns.c shares out the cores. No category can starve
 * another, except of memory, which goes to the render that is due first.
 *
 * Only running a render shows how long it takes. One that proves long gives up its place, so that it does not
 * shut out quick ones of its size. */
#include "server/pool/state.h"

/* A render's size is its pixels, and a little for its memory, which stands for shadow maps and files. Size
 * classes are a factor of four apart. */
enum { BYTES_PER_PIXEL_OF_SIZE = 64, SMALLEST_CLASS_SIZE = 128 << 10, SMALL_CLASSES = 3 };
/* How many renders a category may run beyond two for each core, while memory is plentiful. */
enum { EXTRA_PLACES = 12 };

int admission_category(const struct pool_demand *demand)
{
    size_t size = demand->pixel_count + demand->estimated_bytes / BYTES_PER_PIXEL_OF_SIZE;
    int size_class = 0;
    while (size_class < SIZE_CLASSES - 1 && size > (size_t)SMALLEST_CLASS_SIZE << (2 * size_class))
        size_class++;
    return (int)demand->priority * SIZE_CLASSES + size_class;
}

int64_t admission_due_ns(const struct pool_render *render)
{
    static const int patience_seconds[] = {[PRIORITY_LOW] = 20, [PRIORITY_NORMAL] = 5, [PRIORITY_HIGH] = 0};
    return render->submitted_ns + patience_seconds[render->demand.priority] * NS_PER_SECOND;
}

int64_t admission_quick_ns(const struct pool_render *render)
{
    int steps_past_small = render->category % SIZE_CLASSES + 1 - SMALL_CLASSES;
    return render->pool->config.quick_ns << (steps_past_small > 0 ? 2 * steps_past_small : 0);
}

static void find_full_categories(const struct pool *pool, bool full[CATEGORY_COUNT])
{
    int started[CATEGORY_COUNT] = {0}, quick[CATEGORY_COUNT] = {0}, threads = pool->config.threads;
    int64_t now_ns = clock_now_ns();
    const struct pool_render *render;
    TAILQ_FOREACH(render, &pool->started, link)
    {
        started[render->category]++;
        quick[render->category] += now_ns - render->started_ns <= admission_quick_ns(render);
    }
    int places = 2 * threads + (memory_free_bytes(pool) >= pool->config.memory_bytes / 2 ? EXTRA_PLACES : 0);
    for (int category = 0; category < CATEGORY_COUNT; category++)
        full[category] = quick[category] >= threads || started[category] >= places;
}

/* Whether only renders due after this one keep it from its memory. If so, no more of them may start. */
static bool held_up_by_later_renders(const struct pool *pool, const struct pool_render *render,
                                     size_t shortfall)
{
    size_t later_bytes = 0;
    const struct pool_render *other;
    TAILQ_FOREACH(other, &pool->started, link)
    if (admission_due_ns(other) > admission_due_ns(render))
        later_bytes += other->granted_bytes;
    return later_bytes >= shortfall;
}

/* Renders due after this time would take memory that a started render is waiting for. */
static int64_t latest_admissible_ns(const struct pool *pool)
{
    int64_t latest_ns = CLOCK_NEVER;
    const struct pool_render *render;
    TAILQ_FOREACH(render, &pool->started, link)
    if (render->wanted_bytes > render->granted_bytes && admission_due_ns(render) < latest_ns &&
        held_up_by_later_renders(pool, render, memory_shortfall(pool, render, render->wanted_bytes)))
        latest_ns = admission_due_ns(render);
    return latest_ns;
}

static struct pool_render *first_due(struct pool *pool, const bool skipped[CATEGORY_COUNT])
{
    struct pool_render *first = NULL;
    for (int category = 0; category < CATEGORY_COUNT; category++) {
        struct pool_render *head = skipped[category] ? NULL : TAILQ_FIRST(&pool->categories[category]);
        if (head && (!first || admission_due_ns(head) < admission_due_ns(first)))
            first = head;
    }
    return first;
}

struct pool_render *admission_choose(struct pool *pool)
{
    if (!pool->queued_count)
        return NULL;
    bool skipped[CATEGORY_COUNT];
    find_full_categories(pool, skipped);
    int64_t latest_ns = latest_admissible_ns(pool);
    bool nothing_to_wait_for = !pool->started_count && !pool->finished_count;

    struct pool_render *render;
    while ((render = first_due(pool, skipped)) && admission_due_ns(render) <= latest_ns) {
        size_t shortfall = memory_shortfall(pool, render, render->demand.estimated_bytes);
        if (!shortfall || nothing_to_wait_for)
            return render;
        if (held_up_by_later_renders(pool, render, shortfall))
            break;
        skipped[render->category] = true;
    }
    return NULL;
}
