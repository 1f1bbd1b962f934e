#include "server/jobs/attempt.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/thread.h"
#include "server/jobs/dispatcher.h"
#include "server/jobs/health.h"
#include "server/jobs/recovery.h"
#include "server/jobs/request_file.h"
#include "server/jobs/result_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MOST_UNFINISHED_PERMILLE = 999,
    STORE_PAUSE_MS = 250,
    /* The running time is summed in steps. A much longer one means that the daemon was frozen. */
    STEP_MS = 25,
    LONGEST_STEP_MS = 1000,
    /* A job that the machine has failed is tried again after a tenth of its age, within these bounds. */
    SOONEST_RETRY_MS = 1000,
    LATEST_RETRY_MS = 30000,
};

/* What a try comes to: the job ends, or goes back to the queue because of the outcome. */
enum verdict { VERDICT_END, VERDICT_RETRY };

struct attempt {
    struct jobs *jobs;
    struct job_record record;
    pthread_t thread;
    _Atomic bool is_over;
    pthread_mutex_t mutex; /* guards the rest; taken before the pool's lock */
    pthread_cond_t changed;
    enum attempt_order order;
    struct pool_render *pool_render; /* while the pool has it */
    int progress_permille;
};

static void forget_pool_render(struct render_task *task)
{
    struct attempt *attempt = task->context;
    pthread_mutex_lock(&attempt->mutex);
    attempt->pool_render = NULL;
    pthread_cond_signal(&attempt->changed);
    pthread_mutex_unlock(&attempt->mutex);
}

/* Returns whether the job was stopped for running too long. Time in the pool's queue does not count. */
static bool await_task(struct attempt *attempt)
{
    int64_t left_ns = attempt->jobs->service->settings->max_job_timeout_ms * NS_PER_MS;
    pthread_mutex_lock(&attempt->mutex);
    while (attempt->pool_render) {
        bool is_running = pool_render_progress(attempt->pool_render) >= 0;
        int64_t before_ns = clock_now_ns();
        if (left_ns <= 0)
            pool_render_cancel(attempt->pool_render);
        clock_wait(&attempt->changed, &attempt->mutex, before_ns + STEP_MS * NS_PER_MS);
        int64_t step_ns = clock_now_ns() - before_ns;
        left_ns -= is_running ? MIN(step_ns, LONGEST_STEP_MS * NS_PER_MS) : 0;
    }
    pthread_mutex_unlock(&attempt->mutex);
    return left_ns <= 0;
}

static void run_task(struct attempt *attempt, struct render_task *task, struct problem *outcome)
{
    struct service *service = attempt->jobs->service;
    if (render_task_create(task, service)) {
        pthread_mutex_lock(&attempt->mutex);
        attempt->pool_render = task->render;
        if (attempt->order != ATTEMPT_GO_ON)
            pool_render_cancel(task->render);
        pthread_mutex_unlock(&attempt->mutex);
        if (!render_task_submit(task))
            forget_pool_render(task);
    }
    if (await_task(attempt) && task->problem.fault == FAULT_CANCELLED)
        problem_set(outcome, FAULT_DEADLINE, "the job ran for longer than %" PRId64 " ms (%s)",
                    service->settings->max_job_timeout_ms, setting_mention("max_job_timeout_ms").text);
    else
        *outcome = task->problem;
}

/* A store that fails here is no reason to waste the work. */
static bool reserve_quota(struct attempt *attempt, struct problem *outcome)
{
    struct job_store *store = attempt->jobs->store;
    int64_t quota_bytes = attempt->jobs->service->settings->job_quota_mib << 20;
    if (store->reserve(store, &attempt->record, attempt->record.wanted_bytes, quota_bytes,
                       &(struct problem){0}) != STORE_NO)
        return true;
    store_over_quota(&(struct job_admission){.quota_bytes = quota_bytes}, outcome);
    return false;
}

static bool note_write(struct attempt *attempt, bool written, struct problem *outcome)
{
    if (!written)
        disk_problem(outcome, "store a job's result");
    health_note_write(attempt->jobs, outcome);
    return written;
}

static bool fits_in_quota_at_all(const struct attempt *attempt, struct problem *outcome)
{
    int64_t quota_mib = attempt->jobs->service->settings->job_quota_mib;
    return attempt->record.wanted_bytes <= quota_mib << 20 ||
           problem_set(outcome, FAULT_STORAGE_FULL,
                       "the result takes %.2f MiB, which is more than all the %" PRId64 " MiB for jobs (%s)",
                       (double)attempt->record.wanted_bytes / (1 << 20), quota_mib,
                       setting_mention("job_quota_mib").text);
}

static enum verdict save_result(struct attempt *attempt, const struct render_task *task,
                                struct job_record *ended, struct problem *outcome)
{
    struct jobs *jobs = attempt->jobs;
    struct result_file result;
    *ended = job_ending(jobs, &attempt->record, outcome);
    result_file_prepare(&result, task, ended);
    attempt->record.wanted_bytes = ended->bytes = job_files_bytes(result.size);
    if (!fits_in_quota_at_all(attempt, outcome))
        return VERDICT_END;
    return reserve_quota(attempt, outcome) &&
                   note_write(attempt, result_file_save(&result, jobs->service, &ended->id), outcome)
               ? VERDICT_END
               : VERDICT_RETRY;
}

/* A file that a render missed is the machine's fault if the folder it should be in has gone. */
static enum verdict judge_failure(const struct attempt *attempt, struct problem *outcome)
{
    const struct service *service = attempt->jobs->service;
    const char *library = service->settings->library;
    enum fault fault = outcome->fault;
    if (fault == FAULT_CANCELLED || fault == FAULT_QUEUE_FULL || fault == FAULT_UNAVAILABLE ||
        fault == FAULT_INTERNAL)
        return VERDICT_RETRY;
    if (fault == FAULT_DEADLINE || (job_files_exist(service, &attempt->record.id) &&
                                    (!library || !library[0] || access(library, X_OK) == 0)))
        return VERDICT_END;
    *outcome = (struct problem){0};
    problem_set(outcome, FAULT_UNAVAILABLE, "the library or the job's folder cannot be read");
    return VERDICT_RETRY;
}

static enum verdict render_to_file(struct attempt *attempt, struct job_record *ended, struct problem *outcome)
{
    struct service *service = attempt->jobs->service;
    const struct job_record *record = &attempt->record;
    struct stored_request stored;
    enum verdict verdict;
    if (stored_request_load(&stored, service, &record->id, outcome)) {
        int64_t waited_ms = job_clock_ms() - record->created_ms;
        struct render_task task = {
            .request = stored.request,
            .waited_ms = MAX(waited_ms, 0),
            .held_bytes = stored.held_bytes,
            .beyond_queue = true,
            .done = forget_pool_render,
            .context = attempt,
        };
        run_task(attempt, &task, outcome);
        verdict =
            outcome->fault ? judge_failure(attempt, outcome) : save_result(attempt, &task, ended, outcome);
        render_task_release(&task);
    } else {
        verdict = outcome->fault == FAULT_INTERNAL ? VERDICT_END : judge_failure(attempt, outcome);
    }
    stored_request_free(&stored, service);
    return verdict;
}

/* So that a job whose result found no room is not rendered again until there is some. */
static bool finds_room(struct attempt *attempt, struct problem *outcome)
{
    const struct job_record *record = &attempt->record;
    struct path folder = job_files_folder(attempt->jobs->service, &record->id);
    return note_write(attempt, disk_try_room(folder.text, record->id.text, record->wanted_bytes), outcome) &&
           reserve_quota(attempt, outcome);
}

/* For VERDICT_END, either `outcome` has a fault or `ended` is filled in. */
static enum verdict try_job(struct attempt *attempt, struct job_record *ended, struct problem *outcome)
{
    struct jobs *jobs = attempt->jobs;
    struct job_record *record = &attempt->record;
    /* The store may have missed the job's end. */
    if (record_file_read(jobs->service, &record->id, ended) >= RECORD_GUESSED && job_has_ended(ended))
        return VERDICT_END;
    if (!record->bytes && !recovery_migrate(jobs, record, outcome))
        return VERDICT_RETRY;
    if (record->attempts > jobs->service->settings->job_attempts) {
        problem_set(outcome, FAULT_INTERNAL,
                    "the daemon that ran this job died in each of its %d attempts, the most that "
                    "job-attempts allows",
                    record->attempts - 1);
        return VERDICT_END;
    }
    if (record->attempts > 1)
        job_files_remove_temporaries(jobs->service, &record->id);
    if (record->wanted_bytes && !fits_in_quota_at_all(attempt, outcome))
        return VERDICT_END;
    if (record->wanted_bytes && !finds_room(attempt, outcome))
        return VERDICT_RETRY;
    return render_to_file(attempt, ended, outcome);
}

/* Waits a moment, unless the attempt is stopped. */
static enum attempt_order pause_for_order(struct attempt *attempt, int64_t pause_ms)
{
    pthread_mutex_lock(&attempt->mutex);
    if (attempt->order == ATTEMPT_GO_ON)
        clock_wait(&attempt->changed, &attempt->mutex, clock_now_ns() + pause_ms * NS_PER_MS);
    enum attempt_order order = attempt->order;
    pthread_mutex_unlock(&attempt->mutex);
    return order;
}

/* These two try until the store answers: nobody else takes a job from a daemon that is alive. */

static void end_job(struct attempt *attempt, const struct job_record *ended, const struct problem *outcome)
{
    while (job_end(attempt->jobs, ended, attempt->record.attempts, outcome, &(struct problem){0}) ==
               STORE_FAILED &&
           pause_for_order(attempt, STORE_PAUSE_MS) == ATTEMPT_GO_ON)
        continue;
}

static void hand_back(struct attempt *attempt, const struct problem *outcome, bool is_news)
{
    struct job_store *store = attempt->jobs->store;
    const struct job_record *record = &attempt->record;
    bool is_busy = outcome->fault == FAULT_QUEUE_FULL, is_stopped = outcome->fault == FAULT_CANCELLED;
    /* The pause keeps a queue of jobs that cannot run from taking a core. */
    if (pause_for_order(attempt, is_busy                ? STORE_PAUSE_MS
                                 : record->wanted_bytes ? 0
                                                        : STEP_MS) == ATTEMPT_ABANDON)
        return;
    int64_t now_ms = job_clock_ms(), retry_ms = 0;
    if (!is_busy && !is_stopped) {
        int64_t delay_ms =
            record->wanted_bytes ? 0 : MIN((now_ms - record->created_ms) / 10, LATEST_RETRY_MS);
        retry_ms = now_ms + MAX(delay_ms, SOONEST_RETRY_MS);
        if (is_news)
            log_message(LOG_LEVEL_WARNING, "job %s waits: %s", record->id.text, outcome->detail);
    }
    while (store->release(store, record, retry_ms, &(struct problem){0}) == STORE_FAILED &&
           pause_for_order(attempt, STORE_PAUSE_MS) == ATTEMPT_GO_ON)
        continue;
}

static void *run_attempt(void *context)
{
    struct attempt *attempt = context;
    struct jobs *jobs = attempt->jobs;
    struct job_record ended = {0};
    struct problem outcome = {0};
    bool wanted_room = attempt->record.wanted_bytes > 0;
    if (try_job(attempt, &ended, &outcome) == VERDICT_RETRY) {
        hand_back(attempt, &outcome, !wanted_room);
    } else {
        if (outcome.fault)
            ended = job_ending(jobs, &attempt->record, &outcome);
        end_job(attempt, &ended, &outcome);
    }
    job_record_clear(&ended);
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
        if (attempt->pool_render)
            pool_render_cancel(attempt->pool_render);
        pthread_cond_signal(&attempt->changed);
    }
    pthread_mutex_unlock(&attempt->mutex);
}

int attempt_progress_permille(struct attempt *attempt)
{
    pthread_mutex_lock(&attempt->mutex);
    int now = attempt->pool_render
                  ? (int)(pool_render_progress(attempt->pool_render) * MOST_UNFINISHED_PERMILLE)
                  : 0;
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
