#include "server/jobs/health.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/jobs/job_files.h"
#include "server/jobs/jobs.h"

#include <errno.h>

enum {
    /* New jobs leave this much of the disk for the records of those that were accepted. */
    SPARE_BYTES = 256 << 10,
    /* Longer than the wait between two tries at the write. */
    FAILED_WRITE_MS = 3000,
};

static bool pass_on(const struct problem *found, struct problem *problem)
{
    return !found->fault || problem_set(problem, found->fault, "%s", found->detail);
}

static bool writes_succeed(struct jobs *jobs, struct problem *problem)
{
    pthread_mutex_lock(&jobs->health.mutex);
    bool succeed = clock_now_ns() - jobs->health.failed_write_ns > FAILED_WRITE_MS * NS_PER_MS ||
                   pass_on(&jobs->health.failed_write, problem);
    pthread_mutex_unlock(&jobs->health.mutex);
    return succeed;
}

bool health_has_room(struct jobs *jobs, const struct store_totals *totals, struct problem *problem)
{
    int64_t quota_bytes = jobs->service->settings->job_quota_mib << 20;
    int64_t wanted_each = totals->wanting ? totals->wanted_bytes / totals->wanting : 0;
    if (!pass_on(&totals->refusal, problem) || (totals->wanting && !writes_succeed(jobs, problem)))
        return false;
    if (!disk_has_room(job_files_root(jobs->service).text, SPARE_BYTES + wanted_each))
        return disk_problem(problem, "store jobs");
    if (totals->bytes + totals->wanted_bytes + job_files_bytes(0) <= quota_bytes)
        return true;
    store_over_quota(&(struct job_admission){.quota_bytes = quota_bytes}, problem);
    return false;
}

bool health_can_write(const struct jobs *jobs)
{
    return disk_has_room(job_files_root(jobs->service).text, 0) || errno == ENOSPC;
}

void health_note_write(struct jobs *jobs, const struct problem *problem)
{
    pthread_mutex_lock(&jobs->health.mutex);
    jobs->health.failed_write = *problem;
    jobs->health.failed_write_ns = clock_now_ns();
    pthread_mutex_unlock(&jobs->health.mutex);
}

void health_report(struct jobs *jobs, const struct problem *problem)
{
    pthread_mutex_lock(&jobs->health.mutex);
    bool has_changed = problem->fault != jobs->health.reported.fault;
    jobs->health.reported = *problem;
    pthread_mutex_unlock(&jobs->health.mutex);
    if (has_changed)
        log_message(problem->fault ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "%s",
                    problem->fault ? problem->detail : "jobs are available again");
}

bool jobs_available(struct jobs *jobs, struct problem *problem)
{
    pthread_mutex_lock(&jobs->health.mutex);
    bool available = pass_on(&jobs->health.reported, problem);
    pthread_mutex_unlock(&jobs->health.mutex);
    return available;
}

bool jobs_have_volume(struct jobs *jobs, struct problem *problem)
{
    return !jobs->store->lacks_volume ||
           problem_set(problem, FAULT_UNAVAILABLE,
                       "data-dir is not the volume that holds the jobs and assets");
}

bool jobs_never_had_volume(const struct jobs *jobs)
{
    return jobs->store->lacks_volume && !jobs->store->has_found_volume;
}
