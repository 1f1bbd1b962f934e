/* Sharing the cores when more jobs have started than there are threads.
 *
 * Each job has a time at which its next turn is due: the start of its last turn plus a delay that is short
 * for urgent and small jobs. The jobs due first hold the cores, and the others' drivers park between two
 * tasks. A parked job's time stands still while the running jobs' times advance, so it never starves. */
#include "server/pool/state.h"

#define SLICE_NS (5 * NS_PER_MS)

/* Sharing evenly among many long jobs would finish them all late, so those that came after one for each core
 * mostly wait. A job with a client waiting does not wait for stored ones, which may run for an hour. */
static bool waits_for_earlier_jobs(const struct pool_job *job, int64_t now_ns)
{
    enum { TIMES_QUICK = 16 };
    if ((now_ns - job->started_ns) / TIMES_QUICK <= admission_quick_ns(job))
        return false;
    int earlier = 0;
    for (const struct pool_job *other = TAILQ_FIRST(&job->pool->started); other != job;
         other = TAILQ_NEXT(other, link))
        earlier += other->lane == job->lane && other->work.beyond_queue == job->work.beyond_queue;
    return earlier >= job->pool->config.threads;
}

static int64_t delay_ns(const struct pool_job *job, int64_t now_ns)
{
    static const int priority_ms[] = {[PRIORITY_LOW] = 300, [PRIORITY_NORMAL] = 120, [PRIORITY_HIGH] = 0};
    int size_ms = 10 * (job->lane % SIZE_CLASSES);
    int age_ms = waits_for_earlier_jobs(job, now_ns)                  ? 1000
                 : now_ns - job->started_ns > admission_quick_ns(job) ? 50
                                                                      : 0;
    return (priority_ms[job->demand.priority] + size_ms + age_ms) * NS_PER_MS;
}

/* A job that runs past its slice, as it does in serial code, has no claim from its old turn. */
static int64_t due_ns(const struct pool_job *job, int64_t now_ns)
{
    return job->parked || now_ns < job->slice_end_ns ? job->turn_ns : now_ns + delay_ns(job, now_ns);
}

static bool wants_core(const struct pool_job *job)
{
    return job->wanted_bytes <= job->granted_bytes;
}

static bool has_claim(const struct pool_job *job, int64_t now_ns)
{
    int ahead = 0;
    const struct pool_job *other;
    TAILQ_FOREACH(other, &job->pool->started, link)
    ahead += wants_core(other) && due_ns(other, now_ns) < due_ns(job, now_ns);
    return ahead < job->pool->config.threads;
}

void turn_begin(struct pool_job *job, int64_t now_ns)
{
    job->turn_ns = now_ns + delay_ns(job, now_ns);
    job->slice_end_ns = now_ns + SLICE_NS;
}

void turns_fill_cores(struct pool *pool)
{
    for (;;) {
        int running = 0;
        struct pool_job *job, *next = NULL;
        TAILQ_FOREACH(job, &pool->started, link)
        {
            running += !job->parked && wants_core(job);
            if (job->parked && (!next || job->turn_ns < next->turn_ns))
                next = job;
        }
        if (!next || running >= pool->config.threads)
            return;
        next->parked = false;
        pthread_cond_broadcast(&next->changed);
    }
}

void turn_yield(struct pool_job *job)
{
    struct pool *pool = job->pool;
    int64_t now_ns = clock_now_ns();
    if (now_ns < job->slice_end_ns) /* once the job has started, only its driver writes this */
        return;
    pthread_mutex_lock(&pool->lock);
    turn_begin(job, now_ns);
    if (!has_claim(job, now_ns)) {
        job->parked = true;
        turns_fill_cores(pool);
        while (job->parked && !job_stopped(job) && !has_claim(job, now_ns)) {
            clock_wait(&job->changed, &pool->lock, now_ns + SLICE_NS);
            now_ns = clock_now_ns();
        }
        job->parked = false;
        /* It keeps the time that won it this turn, so that the job it displaces is the one to park. */
        job->slice_end_ns = now_ns + SLICE_NS;
    }
    pthread_mutex_unlock(&pool->lock);
}
