/* A job's folder is made before its record and removed before it too. So a crash leaves either a folder, from
 * which the record is restored, or the record of a job that was being deleted. */
#include "server/jobs/lifecycle.h"

#include "server/base/log.h"
#include "server/http/exchange.h"
#include "server/jobs/dispatcher.h"
#include "server/jobs/record_file.h"
#include "server/jobs/recovery.h"

#include <inttypes.h>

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
    if (status == JOB_FAILED && outcome->fault) {
        log_text(&line, "code", fault_name(outcome->fault));
        log_text(&line, "detail", outcome->detail);
    }
    log_end(&line);
}

struct job_record job_ending(const struct jobs *jobs, const struct job_record *record,
                             const struct problem *outcome)
{
    struct job_record ended = *record;
    ended.status = !outcome->fault                     ? JOB_DONE
                   : outcome->fault == FAULT_CANCELLED ? JOB_CANCELLED
                                                       : JOB_FAILED;
    ended.error = ended.status == JOB_FAILED ? problem_to_json(outcome) : NULL;
    ended.ended_ms = job_clock_ms();
    ended.due_ms = ended.ended_ms + 1000 * jobs->service->settings->job_expiry_seconds;
    ended.bytes = job_files_bytes(0);
    return ended;
}

static void announce_ending(struct jobs *jobs, const struct job_record *ended, const struct problem *outcome)
{
    dispatcher_notice_ending(jobs->dispatcher, &ended->id);
    report_ending(&ended->id, ended->status, outcome);
    exchange_wake(ended->id.text);
}

enum store_result job_end(struct jobs *jobs, const struct job_record *ended, int attempt,
                          const struct problem *outcome, struct problem *problem)
{
    enum store_result result = jobs->store->end(jobs->store, ended, attempt, problem);
    if (result == STORE_FAILED)
        return result;
    /* The store settles a race between two endings, and the folder follows it. If the store has lost the job,
     * the folder alone will tell of a cancellation. */
    struct job_record stored = {0};
    enum store_result found = jobs->store->get(jobs->store, &ended->id, &stored, &(struct problem){0});
    const struct job_record *winner = NULL;
    if (found == STORE_YES && job_has_ended(&stored))
        winner = &stored;
    else if (found == STORE_NO ? ended->status == JOB_CANCELLED : result == STORE_YES)
        winner = ended;
    if (winner && job_files_exist(jobs->service, &ended->id) &&
        !record_file_save_ending(jobs->service, winner))
        jobs->wants_audit = true;
    job_record_clear(&stored);
    if (result == STORE_YES)
        announce_ending(jobs, ended, outcome);
    return result;
}

/* Whether the jobs' folders can be gone by while the store fails. */
static bool folders_stand_in(const struct jobs *jobs)
{
    return jobs->store->is_on_volume && !jobs->store->lacks_volume;
}

bool job_cancel(struct jobs *jobs, struct job_record *record, struct problem *problem)
{
    const struct problem outcome = {.fault = FAULT_CANCELLED};
    struct job_record ended = job_ending(jobs, record, &outcome);
    enum store_result result = job_end(jobs, &ended, 0, &outcome, problem);
    if (result != STORE_FAILED)
        return (job_find(jobs, &ended.id, record, problem) == STORE_YES && job_has_ended(record)) ||
               problem_set(problem, FAULT_UNAVAILABLE, "the job store has lost the job for now; try again");
    if (problem->fault != FAULT_STORAGE_FULL || !folders_stand_in(jobs) ||
        !record_file_save_ending(jobs->service, &ended))
        return false;
    jobs->wants_audit = true;
    announce_ending(jobs, &ended, &outcome);
    *record = ended;
    *problem = (struct problem){0};
    return true;
}

bool job_is_gone(const struct jobs *jobs, const struct job_record *record)
{
    return job_has_ended(record) &&
           (record->due_ms <= job_clock_ms() ||
            (record->status == JOB_DONE && !job_files_exist(jobs->service, &record->id)));
}

bool job_forget(struct jobs *jobs, const struct job_record *record, struct problem *problem)
{
    if (!job_files_remove(jobs->service, &record->id))
        return disk_problem(problem, "delete the job");
    struct problem failure = {0};
    if (jobs->store->remove(jobs->store, &record->id, &failure) != STORE_FAILED) {
        /* An audit may have written the folder again meanwhile. */
        job_files_remove(jobs->service, &record->id);
        return true;
    }
    return record->status == JOB_DONE || problem_set(problem, failure.fault, "%s", failure.detail);
}

/* On a full disk a cancellation may have reached only the folder. */
static void take_cancellation(const struct jobs *jobs, struct job_record *record)
{
    struct job_record found;
    if (record_file_read(jobs->service, &record->id, &found) == RECORD_READ && found.status == JOB_CANCELLED)
        *record = found;
    else
        job_record_clear(&found);
}

static enum store_result read_record(struct jobs *jobs, const struct job_id *id, struct job_record *record,
                                     struct problem *problem)
{
    struct problem failure = {0};
    enum store_result result = recovery_attach_to_read(jobs, &failure)
                                   ? jobs->store->get(jobs->store, id, record, &failure)
                                   : STORE_FAILED;
    if (result == STORE_NO && job_files_exist(jobs->service, id))
        result = recovery_restore(jobs, id, &failure) ? jobs->store->get(jobs->store, id, record, &failure)
                                                      : STORE_FAILED;
    if (result == STORE_YES && !job_has_ended(record) && folders_stand_in(jobs))
        take_cancellation(jobs, record);
    if (result != STORE_FAILED)
        return result;
    if (folders_stand_in(jobs) && record_file_read(jobs->service, id, record) >= RECORD_GUESSED)
        return STORE_YES;
    *problem = failure;
    return STORE_FAILED;
}

static bool fail_overdue(struct jobs *jobs, const struct job_record *record, struct problem *problem)
{
    struct job_record ended;
    struct problem late = {0};
    /* It may have finished in time, while the store was down. */
    if (record_file_read(jobs->service, &record->id, &ended) < RECORD_GUESSED || !job_has_ended(&ended)) {
        problem_set(&late, FAULT_DEADLINE,
                    "the job did not finish within its job.timeout_ms of %" PRId64 " ms, queue time included",
                    record->due_ms - record->created_ms);
        ended = job_ending(jobs, record, &late);
    }
    enum store_result result = job_end(jobs, &ended, 0, &late, problem);
    job_record_clear(&ended);
    return result != STORE_FAILED;
}

enum store_result job_find(struct jobs *jobs, const struct job_id *id, struct job_record *record,
                           struct problem *problem)
{
    enum store_result result = read_record(jobs, id, record, problem);
    if (result != STORE_YES)
        return result;
    if (job_is_gone(jobs, record)) {
        job_record_clear(record);
        return record->due_ms > job_clock_ms() || job_forget(jobs, record, problem) ? STORE_NO : STORE_FAILED;
    }
    if (job_has_ended(record) || job_clock_ms() < record->due_ms)
        return STORE_YES;
    if (!record->bytes && !recovery_migrate(jobs, record, problem))
        return STORE_FAILED;
    if (job_clock_ms() < record->due_ms)
        return STORE_YES;
    return fail_overdue(jobs, record, problem) ? read_record(jobs, id, record, problem) : STORE_FAILED;
}
