/* Which queued job starts.
 *
 * Jobs of one priority and about one size share a lane, which is first come, first served and runs one job
 * for each core. So a flood of like jobs runs with no switching and no more memory than it needs, while a job
 * unlike them starts at once, and turns.c shares out the cores. No lane can starve another, except of memory,
 * which goes to the job that is due first.
 *
 * Only running a job shows how long it takes. One that proves long gives up its place, so that it does not
 * shut out quick ones of its size. */
#include "server/pool/state.h"

/* A job's size is its pixels, and a little for its memory, which stands for shadow maps and files. Size
 * classes are a factor of four apart. */
enum { BYTES_PER_PIXEL_OF_SIZE = 64, SMALLEST_CLASS_SIZE = 128 << 10, SMALL_CLASSES = 3 };
/* How many jobs a lane may run beyond two for each core, while memory is plentiful. */
enum { EXTRA_PLACES = 12 };

int admission_lane(const struct pool_demand *demand)
{
    size_t size = demand->pixel_count + demand->estimated_bytes / BYTES_PER_PIXEL_OF_SIZE;
    int size_class = 0;
    while (size_class < SIZE_CLASSES - 1 && size > (size_t)SMALLEST_CLASS_SIZE << (2 * size_class))
        size_class++;
    return (int)demand->priority * SIZE_CLASSES + size_class;
}

int64_t admission_due_ns(const struct pool_job *job)
{
    static const int patience_seconds[] = {[PRIORITY_LOW] = 20, [PRIORITY_NORMAL] = 5, [PRIORITY_HIGH] = 0};
    return job->submitted_ns + patience_seconds[job->demand.priority] * NS_PER_SECOND;
}

int64_t admission_quick_ns(const struct pool_job *job)
{
    int steps_past_small = job->lane % SIZE_CLASSES + 1 - SMALL_CLASSES;
    return job->pool->config.quick_ns << (steps_past_small > 0 ? 2 * steps_past_small : 0);
}

static void find_full_lanes(const struct pool *pool, bool full[LANE_COUNT])
{
    int started[LANE_COUNT] = {0}, quick[LANE_COUNT] = {0}, threads = pool->config.threads;
    int64_t now_ns = clock_now_ns();
    const struct pool_job *job;
    TAILQ_FOREACH(job, &pool->started, link)
    {
        started[job->lane]++;
        quick[job->lane] += now_ns - job->started_ns <= admission_quick_ns(job);
    }
    int places = 2 * threads + (memory_free_bytes(pool) >= pool->config.memory_bytes / 2 ? EXTRA_PLACES : 0);
    for (int lane = 0; lane < LANE_COUNT; lane++)
        full[lane] = quick[lane] >= threads || started[lane] >= places;
}

/* Whether only jobs due after this one keep it from its memory. If so, no more of them may start. */
static bool held_up_by_later_jobs(const struct pool *pool, const struct pool_job *job, size_t shortfall)
{
    size_t later_bytes = 0;
    const struct pool_job *other;
    TAILQ_FOREACH(other, &pool->started, link)
    if (admission_due_ns(other) > admission_due_ns(job))
        later_bytes += other->granted_bytes;
    return later_bytes >= shortfall;
}

/* Jobs due after this time would take memory that a started job is waiting for. */
static int64_t latest_admissible_ns(const struct pool *pool)
{
    int64_t latest_ns = CLOCK_NEVER;
    const struct pool_job *job;
    TAILQ_FOREACH(job, &pool->started, link)
    if (job->wanted_bytes > job->granted_bytes && admission_due_ns(job) < latest_ns &&
        held_up_by_later_jobs(pool, job, memory_shortfall(pool, job, job->wanted_bytes)))
        latest_ns = admission_due_ns(job);
    return latest_ns;
}

static struct pool_job *first_due(struct pool *pool, const bool skipped[LANE_COUNT])
{
    struct pool_job *first = NULL;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        struct pool_job *head = skipped[lane] ? NULL : TAILQ_FIRST(&pool->lanes[lane]);
        if (head && (!first || admission_due_ns(head) < admission_due_ns(first)))
            first = head;
    }
    return first;
}

struct pool_job *admission_choose(struct pool *pool)
{
    if (!pool->queued_count)
        return NULL;
    bool skipped[LANE_COUNT];
    find_full_lanes(pool, skipped);
    int64_t latest_ns = latest_admissible_ns(pool);
    bool nothing_to_wait_for = !pool->started_count && !pool->finished_count;

    struct pool_job *job;
    while ((job = first_due(pool, skipped)) && admission_due_ns(job) <= latest_ns) {
        size_t shortfall = memory_shortfall(pool, job, job->demand.estimated_bytes);
        if (!shortfall || nothing_to_wait_for)
            return job;
        if (held_up_by_later_jobs(pool, job, shortfall))
            break;
        skipped[job->lane] = true;
    }
    return NULL;
}
