#include "server/jobs/recovery.h"

#include "server/base/log.h"
#include "server/jobs/outline.h"
#include "server/jobs/record_file.h"
#include "server/jobs/request_file.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    PAGE_RECORDS = 128,
    MOST_REBUILDS = 3,
    /* A younger folder with no record may be a job that is being added. */
    SETTLED_AGE_S = 60,
    /* After this long, a folder with nothing readable in it is no longer being written. */
    STRAY_AGE_S = 3600,
};

/* A pass over the records or the folders. It stops at the first problem. */
struct pass {
    struct jobs *jobs;
    struct problem *problem;
    bool is_incomplete;
    /* In a rebuild, the jobs that must be put back in order. */
    struct arrival {
        struct job_id id;
        int64_t created_ms, written_ns;
    } * arrivals;
    size_t arrival_count, arrival_capacity;
};

static bool goes_on(const struct pass *pass)
{
    if (pass->jobs->closing)
        problem_set(pass->problem, FAULT_UNAVAILABLE, "the daemon is shutting down");
    return !pass->problem->fault;
}

static bool visit_records(struct pass *pass, void (*visit)(struct pass *pass, struct job_record *record))
{
    struct job_store *store = pass->jobs->store;
    struct job_record records[PAGE_RECORDS];
    struct job_page page = {.status = -1};
    for (size_t count = PAGE_RECORDS; count && goes_on(pass);) {
        count = PAGE_RECORDS;
        store->list(store, &page, records, &count, pass->problem);
        for (size_t i = 0; i < count; i++) {
            page = (struct job_page){-1, records[i].created_ms, records[i].id};
            if (goes_on(pass))
                visit(pass, &records[i]);
            job_record_clear(&records[i]);
        }
    }
    return goes_on(pass);
}

static bool visit_folders(struct pass *pass, bool (*visit)(void *pass, const struct job_id *id))
{
    return job_files_visit(pass->jobs->service, visit, pass) || disk_problem(pass->problem, "list the jobs");
}

/* Takes the priority and the deadline from the job's scene. */
static bool read_outline(const struct service *service, struct job_record *record)
{
    struct stored_request stored;
    struct problem problem = {0};
    bool known = stored_request_load(&stored, service, &record->id, &problem) &&
                 job_outline(service, &stored.request, record, NULL, NULL, &problem);
    stored_request_free(&stored, service);
    return known;
}

bool recovery_migrate(struct jobs *jobs, struct job_record *record, struct problem *problem)
{
    struct job_record migrated = *record;
    /* If the scene cannot be read now, its render still keeps to its deadline. */
    migrated.due_ms = JOB_NEVER_DUE;
    if (read_outline(jobs->service, &migrated))
        record_file_write(jobs->service, &migrated);
    migrated.bytes = job_files_measure(jobs->service, &record->id);
    if (jobs->store->update(jobs->store, &migrated, problem) == STORE_FAILED)
        return false;
    *record = migrated;
    return true;
}

bool recovery_restore(struct jobs *jobs, const struct job_id *id, struct problem *problem)
{
    struct job_record record;
    enum record_source source = record_file_read(jobs->service, id, &record);
    if (source == RECORD_UNREADABLE)
        return job_files_read_problem(problem, JOB_RECORD_NAME);
    if (source == RECORD_GUESSED && !job_has_ended(&record))
        read_outline(jobs->service, &record);
    bool succeeded = true;
    if (job_is_gone(jobs, &record))
        job_files_remove(jobs->service, id);
    else if (source != RECORD_ABSENT)
        succeeded = jobs->store->restore(jobs->store, &record, problem) != STORE_FAILED;
    job_record_clear(&record);
    return succeeded;
}

/* A store that went back to a snapshot has jobs that have since been deleted, or have ended. */
static void catch_up(struct pass *pass, struct job_record *record)
{
    struct jobs *jobs = pass->jobs;
    struct job_record found = {0};
    if (record->bytes && !job_files_exist(jobs->service, &record->id))
        jobs->store->remove(jobs->store, &record->id, pass->problem);
    else if (!job_has_ended(record) && record_file_read(jobs->service, &record->id, &found) == RECORD_READ &&
             job_has_ended(&found) &&
             jobs->store->remove(jobs->store, &record->id, pass->problem) != STORE_FAILED)
        jobs->store->restore(jobs->store, &found, pass->problem);
    job_record_clear(&found);
}

static bool is_missing(struct pass *pass, const struct job_id *id)
{
    struct job_record record = {0};
    enum store_result result = pass->jobs->store->get(pass->jobs->store, id, &record, pass->problem);
    job_record_clear(&record);
    return result == STORE_NO;
}

static bool add_arrival(struct pass *pass, struct arrival arrival)
{
    if (pass->arrival_count == pass->arrival_capacity) {
        size_t capacity = 2 * pass->arrival_capacity + PAGE_RECORDS;
        struct arrival *grown = reallocarray(pass->arrivals, capacity, sizeof *grown);
        if (!grown)
            return problem_out_of_memory(pass->problem);
        pass->arrivals = grown;
        pass->arrival_capacity = capacity;
    }
    pass->arrivals[pass->arrival_count++] = arrival;
    return true;
}

/* One folder that cannot be read must not keep all the others out. The audit comes back to it. */
static bool find_arrival(void *context, const struct job_id *id)
{
    struct pass *pass = context;
    struct job_record record = {0};
    int64_t written_ns;
    if (is_missing(pass, id) &&
        record_file_read_timed(pass->jobs->service, id, &record, &written_ns) >= RECORD_GUESSED)
        add_arrival(pass, (struct arrival){*id, record.created_ms, written_ns});
    job_record_clear(&record);
    return goes_on(pass);
}

static int compare_arrivals(const void *one, const void *other)
{
    const struct arrival *a = one, *b = other;
    if (a->created_ms != b->created_ms)
        return a->created_ms < b->created_ms ? -1 : 1;
    return (a->written_ns > b->written_ns) - (a->written_ns < b->written_ns);
}

static bool rebuild(struct jobs *jobs, struct problem *problem)
{
    struct job_store *store = jobs->store;
    struct pass pass = {.jobs = jobs, .problem = problem};
    if (store->reindex(store, problem) != STORE_FAILED && visit_records(&pass, catch_up) &&
        visit_folders(&pass, find_arrival) && pass.arrival_count) {
        qsort(pass.arrivals, pass.arrival_count, sizeof *pass.arrivals, compare_arrivals);
        for (size_t i = 0; i < pass.arrival_count && goes_on(&pass); i++)
            recovery_restore(jobs, &pass.arrivals[i].id, problem);
        if (!problem->fault)
            log_message(LOG_LEVEL_WARNING, "the job store had lost %zu records; restored them from data-dir",
                        pass.arrival_count);
        jobs->wants_audit = true;
    }
    free(pass.arrivals);
    return !problem->fault && store->mark_rebuilt(store, problem) != STORE_FAILED;
}

bool recovery_attach(struct jobs *jobs, bool create, struct problem *problem)
{
    struct problem failure = {0};
    pthread_mutex_lock(&jobs->attaching);
    enum store_result result = jobs->store->attach(jobs->store, create, &failure);
    for (int i = 0; result == STORE_NO && i < MOST_REBUILDS && rebuild(jobs, &failure); i++)
        result = jobs->store->attach(jobs->store, create, &failure);
    pthread_mutex_unlock(&jobs->attaching);
    problem_set(&failure, FAULT_UNAVAILABLE, "the job store keeps losing its records");
    return result == STORE_YES || problem_set(problem, failure.fault, "%s", failure.detail);
}

bool recovery_attach_to_read(struct jobs *jobs, struct problem *problem)
{
    struct problem failure = {0};
    if (recovery_attach(jobs, false, &failure))
        return true;
    jobs->wants_audit = true;
    return (failure.fault == FAULT_STORAGE_FULL && jobs->store->is_on_volume) ||
           problem_set(problem, failure.fault, "%s", failure.detail);
}

static void audit_ended(struct pass *pass, struct job_record *record)
{
    struct jobs *jobs = pass->jobs;
    const struct service *service = jobs->service;
    /* The volume may have gone since the audit began. */
    if (!store_finds_folders(service->settings->data_dir, pass->problem))
        return;
    if (job_is_gone(jobs, record)) {
        job_forget(jobs, record, &(struct problem){0});
        return;
    }
    /* 0.1.0 kept no folder for a job without a result. */
    if (!disk_make_folder(job_files_folder(service, &record->id).text) ||
        !record_file_save_ending(service, record)) {
        pass->is_incomplete = true;
        if (record->status != JOB_DONE)
            return;
    }
    int64_t bytes = job_files_measure(service, &record->id);
    if (bytes == record->bytes)
        return;
    record->bytes = bytes;
    jobs->store->update(jobs->store, record, pass->problem);
}

static void audit_record(struct pass *pass, struct job_record *record)
{
    struct jobs *jobs = pass->jobs;
    struct job_record found;
    enum record_source source = record_file_read(jobs->service, &record->id, &found);
    if (job_has_ended(record)) {
        audit_ended(pass, record);
        /* It may have been deleted since the page was read. */
        if (source == RECORD_ABSENT && is_missing(pass, &record->id))
            job_files_remove(jobs->service, &record->id);
    } else if (source >= RECORD_GUESSED && job_has_ended(&found)) {
        /* A running job's attempt is about to do this. */
        if (record->status == JOB_QUEUED || found.status != JOB_DONE)
            job_end(jobs, &found, 0, &(struct problem){0}, pass->problem);
    } else if (source == RECORD_GUESSED || (source == RECORD_READ && !record->bytes)) {
        recovery_migrate(jobs, record, pass->problem);
    }
    job_record_clear(&found);
}

static bool audit_folder(void *context, const struct job_id *id)
{
    struct pass *pass = context;
    const struct service *service = pass->jobs->service;
    struct stat status;
    if (!is_missing(pass, id) || stat(job_files_folder(service, id).text, &status) != 0)
        return goes_on(pass);
    int64_t age_s = job_clock_ms() / 1000 - status.st_mtime;
    struct job_record record;
    enum record_source source = record_file_read(service, id, &record);
    job_record_clear(&record);
    if (source == RECORD_ABSENT && age_s >= STRAY_AGE_S)
        job_files_remove(service, id);
    else if (source >= RECORD_GUESSED && age_s >= SETTLED_AGE_S)
        recovery_restore(pass->jobs, id, pass->problem);
    else if (source != RECORD_ABSENT)
        pass->is_incomplete = true;
    return goes_on(pass);
}

bool recovery_audit(struct jobs *jobs)
{
    struct problem problem = {0};
    struct pass pass = {.jobs = jobs, .problem = &problem};
    return recovery_attach(jobs, false, &problem) &&
           jobs->store->reindex(jobs->store, &problem) != STORE_FAILED &&
           visit_records(&pass, audit_record) && visit_folders(&pass, audit_folder) && !pass.is_incomplete;
}
