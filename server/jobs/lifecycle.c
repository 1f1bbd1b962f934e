/* Files are written before the record that needs them and removed after it, so a crash can leave spare files,
 * which the sweeper finds, but never a job without its files. */
#include "server/jobs/lifecycle.h"

#include "server/base/log.h"
#include "server/jobs/dispatcher.h"
#include "server/jobs/job_files.h"

#include <inttypes.h>
#include <stdlib.h>

static void report_ending(const struct job_id *id, enum job_status status, const struct problem *outcome)
{
    if (status != JOB_CANCELLED)
        metrics_add(status == JOB_DONE ? METRIC_JOBS_DONE : METRIC_JOBS_FAILED, 1);
    struct log_line line;
    bool is_our_fault =
        outcome->fault && outcome->fault != FAULT_DEADLINE && fault_status(outcome->fault) >= 500;
    log_begin(&line, is_our_fault ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "job ended");
    log_text(&line, "job", id->text);
    log_text(&line, "job_status", job_status_name(status));
    if (status == JOB_FAILED) {
        log_text(&line, "code", fault_name(outcome->fault));
        log_text(&line, "detail", outcome->detail);
    }
    log_end(&line);
}

enum store_result job_end(struct jobs *jobs, const struct job_id *id, int attempt,
                          const struct problem *outcome, struct problem *problem)
{
    enum job_status status = !outcome->fault                     ? JOB_DONE
                             : outcome->fault == FAULT_CANCELLED ? JOB_CANCELLED
                                                                 : JOB_FAILED;
    char *error = status == JOB_FAILED ? problem_to_json(outcome) : NULL;
    int64_t now_ms = job_clock_ms();
    struct job_ending ending = {status, error, now_ms,
                                now_ms + 1000 * jobs->service->settings->job_expiry_seconds, attempt};
    enum store_result result = jobs->store->end(jobs->store, id, &ending, problem);
    free(error);
    if (result == STORE_YES) {
        dispatcher_notice_ending(jobs->dispatcher, id);
        job_files_keep_only_result(jobs->service, id);
        report_ending(id, status, outcome);
        exchange_wake(id->text);
    }
    return result;
}

enum store_result job_forget(struct jobs *jobs, const struct job_id *id, struct problem *problem)
{
    struct problem first_try = {0};
    enum store_result result = jobs->store->remove(jobs->store, id, &first_try);
    /* On a full disk even removing the record needs room, which only the result can give. */
    bool needs_room = first_try.fault == FAULT_STORAGE_FULL;
    if (result == STORE_YES || needs_room)
        job_files_remove(jobs->service, id);
    if (needs_room)
        return jobs->store->remove(jobs->store, id, problem);
    if (result == STORE_FAILED)
        *problem = first_try;
    return result;
}

enum store_result job_find(struct jobs *jobs, const struct job_id *id, struct job_record *record,
                           struct problem *problem)
{
    enum store_result result = jobs->store->get(jobs->store, id, record, problem);
    if (result != STORE_YES || job_clock_ms() < record->due_ms)
        return result;
    job_record_clear(record);
    if (job_has_ended(record))
        return job_forget(jobs, id, problem) == STORE_FAILED ? STORE_FAILED : STORE_NO;
    struct problem late = {0};
    problem_set(&late, FAULT_DEADLINE,
                "the job did not finish within %" PRId64 " ms, queue time included; the limit is its "
                "job.timeout_ms, capped by max-job-timeout-ms",
                record->due_ms - record->created_ms);
    if (job_end(jobs, id, 0, &late, problem) == STORE_FAILED)
        return STORE_FAILED;
    return jobs->store->get(jobs->store, id, record, problem);
}
