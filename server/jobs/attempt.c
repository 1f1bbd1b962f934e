#include "server/jobs/attempt.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/thread.h"
#include "server/jobs/dispatcher.h"
#include "server/jobs/job_files.h"

#include <stdlib.h>

enum { RETRY_PAUSE_MS = 250, MOST_UNFINISHED_PERMILLE = 999 };

struct attempt {
    struct jobs *jobs;
    struct job_record record;
    pthread_t thread;
    _Atomic bool is_over;
    pthread_mutex_t mutex; /* guards the rest; taken before the pool's lock */
    pthread_cond_t changed;
    enum attempt_order order;
    struct pool_job *pool_job; /* while the pool has it */
    int progress_permille;
};

static void forget_pool_job(struct render_task *task)
{
    struct attempt *attempt = task->context;
    pthread_mutex_lock(&attempt->mutex);
    attempt->pool_job = NULL;
    pthread_cond_signal(&attempt->changed);
    pthread_mutex_unlock(&attempt->mutex);
}

static void run_task(struct attempt *attempt, struct render_task *task)
{
    if (!render_task_create(task, attempt->jobs->service))
        return;
    pthread_mutex_lock(&attempt->mutex);
    attempt->pool_job = task->job;
    if (attempt->order != ATTEMPT_GO_ON)
        pool_job_cancel(task->job);
    pthread_mutex_unlock(&attempt->mutex);
    if (!render_task_submit(task))
        forget_pool_job(task);
    pthread_mutex_lock(&attempt->mutex);
    while (attempt->pool_job)
        pthread_cond_wait(&attempt->changed, &attempt->mutex);
    pthread_mutex_unlock(&attempt->mutex);
}

static void render_to_file(struct attempt *attempt, struct problem *outcome)
{
    struct service *service = attempt->jobs->service;
    const struct job_record *record = &attempt->record;
    struct stored_request stored;
    if (stored_request_load(&stored, service, &record->id, outcome)) {
        int64_t waited_ms = job_clock_ms() - record->created_ms;
        struct render_task task = {
            .request = stored.request,
            .waited_ms = waited_ms > 0 ? waited_ms : 0,
            .max_timeout_ms = service->settings->max_job_timeout_ms,
            .timeout_setting = "max_job_timeout_ms",
            .held_bytes = stored.held_bytes,
            .beyond_queue = true,
            .done = forget_pool_job,
            .context = attempt,
        };
        run_task(attempt, &task);
        *outcome = task.problem;
        if (!outcome->fault)
            job_files_save_result(service, &record->id, &task, outcome);
        render_task_release(&task);
    }
    stored_request_free(&stored, service);
}

/* Waits a moment, unless the attempt is stopped. */
static enum attempt_order pause_for_order(struct attempt *attempt)
{
    pthread_mutex_lock(&attempt->mutex);
    if (attempt->order == ATTEMPT_GO_ON)
        clock_wait(&attempt->changed, &attempt->mutex, clock_now_ns() + RETRY_PAUSE_MS * NS_PER_MS);
    enum attempt_order order = attempt->order;
    pthread_mutex_unlock(&attempt->mutex);
    return order;
}

/* Tries until the store takes it, so that an outage does not waste the work. */
static void store_outcome(struct attempt *attempt, const struct problem *outcome)
{
    const struct job_record *record = &attempt->record;
    do {
        struct problem problem = {0};
        if (job_end(attempt->jobs, &record->id, record->attempts, outcome, &problem) != STORE_FAILED)
            return;
        /* The job's own files are the only room that we may free. */
        if (problem.fault == FAULT_STORAGE_FULL && outcome->fault)
            job_files_remove(attempt->jobs->service, &record->id);
    } while (pause_for_order(attempt) == ATTEMPT_GO_ON);
}

static void *run_attempt(void *context)
{
    struct attempt *attempt = context;
    struct jobs *jobs = attempt->jobs;
    struct problem outcome = {0};
    if (attempt->record.attempts > jobs->service->settings->job_attempts)
        problem_set(
            &outcome, FAULT_INTERNAL,
            "the daemon that ran this job died in each of its %d attempts, the most that job-attempts "
            "allows",
            attempt->record.attempts - 1);
    else
        render_to_file(attempt, &outcome);

    if (outcome.fault == FAULT_QUEUE_FULL || outcome.fault == FAULT_CANCELLED) {
        /* A job that found no memory would be claimed again at once but for the pause. */
        if (pause_for_order(attempt) != ATTEMPT_ABANDON)
            jobs->store->release(jobs->store, &attempt->record, &outcome);
    } else {
        store_outcome(attempt, &outcome);
    }
    attempt->is_over = true;
    dispatcher_wake(jobs->dispatcher);
    return NULL;
}

struct attempt *attempt_start(struct jobs *jobs, const struct job_record *record)
{
    struct attempt *attempt = malloc(sizeof *attempt);
    if (!attempt)
        return NULL;
    *attempt = (struct attempt){.jobs = jobs,
                                .record = *record,
                                .mutex = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    if (!thread_start(&attempt->thread, "job", run_attempt, attempt)) {
        free(attempt);
        return NULL;
    }
    if (record->attempts > 1 && record->attempts <= jobs->service->settings->job_attempts) {
        metrics_add(METRIC_JOBS_RETRIED, 1);
        log_message(LOG_LEVEL_WARNING, "job %s lost its daemon; starting attempt %d", record->id.text,
                    record->attempts);
    }
    return attempt;
}

void attempt_stop(struct attempt *attempt, enum attempt_order order)
{
    pthread_mutex_lock(&attempt->mutex);
    if (order > attempt->order) {
        attempt->order = order;
        if (attempt->pool_job)
            pool_job_cancel(attempt->pool_job);
        pthread_cond_signal(&attempt->changed);
    }
    pthread_mutex_unlock(&attempt->mutex);
}

int attempt_progress_permille(struct attempt *attempt)
{
    pthread_mutex_lock(&attempt->mutex);
    int now = attempt->pool_job ? (int)(pool_job_progress(attempt->pool_job) * MOST_UNFINISHED_PERMILLE) : 0;
    int most = attempt->progress_permille =
        now > attempt->progress_permille ? now : attempt->progress_permille;
    pthread_mutex_unlock(&attempt->mutex);
    return most;
}

bool attempt_is_over(const struct attempt *attempt)
{
    return attempt->is_over;
}

void attempt_destroy(struct attempt *attempt)
{
    pthread_join(attempt->thread, NULL);
    pthread_mutex_destroy(&attempt->mutex);
    pthread_cond_destroy(&attempt->changed);
    free(attempt);
}
