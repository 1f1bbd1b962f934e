#include "server/jobs/store/store.h"

#include "server/disk/disk.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum store_result store_queue_full(const struct job_admission *admission, struct problem *problem)
{
    problem_set(problem, FAULT_QUEUE_FULL,
                "%" PRId64 " jobs are waiting, which is the most allowed; the setting is max-queued-jobs, "
                "which follows queue-size unless it is given",
                admission->queue_limit);
    return STORE_FAILED;
}

enum store_result store_too_new(const char *where, int64_t format, struct problem *problem)
{
    problem_set(problem, FAULT_UNAVAILABLE,
                "the jobs in %s have format version %" PRId64 ", from a newer rasterd; this one reads up to "
                "version %d. Upgrade rasterd, or give it another store",
                where, format, JOB_STORE_FORMAT);
    return STORE_NO;
}

enum store_result store_over_quota(const struct job_admission *admission, struct problem *problem)
{
    problem_set(problem, FAULT_STORAGE_FULL,
                "jobs and their results fill the %" PRId64 " MiB that job-quota-mib allows; delete results "
                "that have been fetched, wait for them to expire, or raise the setting",
                admission->quota_bytes >> 20);
    return STORE_FAILED;
}

bool store_finds_folders(const char *data_dir, struct problem *problem)
{
    if (access(path_join(data_dir, JOB_FOLDERS_NAME).text, F_OK) == 0)
        return true;
    return errno == ENOENT ? problem_set(problem, FAULT_UNAVAILABLE,
                                         "the folder \"" JOB_FOLDERS_NAME "\" is gone from data-dir; put it "
                                         "back, or create it empty if it is lost")
                           : disk_problem(problem, "find the jobs");
}
