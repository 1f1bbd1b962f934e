/* Every daemon sweeps; the store's atomic operations make that harmless. A failure waits for the next round.
 */
#include "server/jobs/sweeper.h"

#include "server/base/clock.h"
#include "server/base/thread.h"
#include "server/jobs/recovery.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_SIZE = 64, AUDIT_PERIOD_S = 3600, AUDIT_RETRY_S = 5 };
/* An audit is repeated only after this many times as long as it took. */
enum { PAUSE_PER_AUDIT = 20 };

struct sweeper {
    struct jobs *jobs;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    _Atomic bool stopping;
    int64_t audit_ns; /* when the next is due */
};

/* Returns whether more may be due. `first` carries over, to show when a batch has settled nothing. */
static bool settle_batch(struct jobs *jobs, struct job_id *first)
{
    struct job_id ids[BATCH_SIZE];
    size_t count = BATCH_SIZE;
    jobs->store->list_due(jobs->store, job_clock_ms(), ids, &count, &(struct problem){0});
    if (!count || strcmp(ids[0].text, first->text) == 0)
        return false;
    *first = ids[0];
    for (size_t i = 0; i < count; i++) {
        struct job_record record = {0};
        struct problem problem = {0};
        /* Redis may have evicted a record and kept its place in the list. */
        if (job_find(jobs, &ids[i], &record, &problem) == STORE_NO)
            jobs->store->remove(jobs->store, &ids[i], &problem);
        job_record_clear(&record);
    }
    return count == BATCH_SIZE;
}

static void audit(struct sweeper *sweeper)
{
    int64_t start_ns = clock_now_ns();
    bool is_complete = recovery_audit(sweeper->jobs);
    int64_t end_ns = clock_now_ns();
    sweeper->audit_ns = end_ns + PAUSE_PER_AUDIT * (end_ns - start_ns) +
                        (is_complete ? AUDIT_PERIOD_S : AUDIT_RETRY_S) * NS_PER_SECOND;
}

static void sweep_once(struct sweeper *sweeper)
{
    struct jobs *jobs = sweeper->jobs;
    if (!recovery_attach_to_read(jobs, &(struct problem){0}))
        return;
    for (struct job_id first = {0}; !sweeper->stopping && settle_batch(jobs, &first);)
        continue;
    if (atomic_exchange(&jobs->wants_audit, false) || clock_now_ns() >= sweeper->audit_ns)
        audit(sweeper);
}

static bool wait_for_round(struct sweeper *sweeper)
{
    pthread_mutex_lock(&sweeper->mutex);
    if (!sweeper->stopping)
        clock_wait(&sweeper->changed, &sweeper->mutex, clock_now_ns() + NS_PER_SECOND);
    pthread_mutex_unlock(&sweeper->mutex);
    return !sweeper->stopping;
}

static void *sweep(void *context)
{
    struct sweeper *sweeper = context;
    do
        sweep_once(sweeper);
    while (wait_for_round(sweeper));
    return NULL;
}

struct sweeper *sweeper_start(struct jobs *jobs)
{
    struct sweeper *sweeper = malloc(sizeof *sweeper);
    if (!sweeper)
        return NULL;
    *sweeper = (struct sweeper){
        .jobs = jobs, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    if (thread_start(&sweeper->thread, "job-sweeper", sweep, sweeper))
        return sweeper;
    free(sweeper);
    return NULL;
}

void sweeper_destroy(struct sweeper *sweeper)
{
    if (!sweeper)
        return;
    pthread_mutex_lock(&sweeper->mutex);
    sweeper->stopping = true;
    pthread_cond_signal(&sweeper->changed);
    pthread_mutex_unlock(&sweeper->mutex);
    pthread_join(sweeper->thread, NULL);
    pthread_mutex_destroy(&sweeper->mutex);
    pthread_cond_destroy(&sweeper->changed);
    free(sweeper);
}
