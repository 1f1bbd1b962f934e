/* A job is a record in a store (store.h) and a folder of files (job_files.h). The routes admit and report
 * jobs, the dispatcher runs them and the sweeper clears them away. They meet only in the store, so it makes
 * no difference whether they are in one daemon or in several. */
#include "server/jobs/jobs.h"

#include "server/jobs/dispatcher.h"
#include "server/jobs/sweeper.h"

#include <stdlib.h>

static bool start(struct jobs *jobs, struct problem *problem)
{
    const struct settings *settings = jobs->service->settings;
    jobs->store = settings->redis && settings->redis[0] ? redis_store_create(settings->redis, problem)
                                                        : sqlite_store_create(settings->data_dir, problem);
    if (!jobs->store)
        return false;
    struct problem refusal = {0};
    if (jobs->store->check(jobs->store, &refusal) == STORE_NO) {
        *problem = refusal;
        return false;
    }
    jobs->sweeper = dispatcher_start(jobs) ? sweeper_start(jobs) : NULL;
    return jobs->sweeper || problem_set(problem, FAULT_INTERNAL, "cannot start the threads that run jobs");
}

struct jobs *jobs_open(struct service *service, struct problem *problem)
{
    struct jobs *jobs = calloc(1, sizeof *jobs);
    if (!jobs) {
        problem_set(problem, FAULT_INTERNAL, "out of memory");
        return NULL;
    }
    jobs->service = service;
    if (start(jobs, problem))
        return jobs;
    jobs_close(jobs);
    return NULL;
}

void jobs_drain(struct jobs *jobs)
{
    if (jobs)
        dispatcher_drain(jobs->dispatcher);
}

void jobs_close(struct jobs *jobs)
{
    if (!jobs)
        return;
    sweeper_destroy(jobs->sweeper);
    dispatcher_destroy(jobs->dispatcher);
    if (jobs->store)
        jobs->store->destroy(jobs->store);
    free(jobs);
}

bool jobs_available(const struct jobs *jobs)
{
    return jobs && dispatcher_store_answers(jobs->dispatcher);
}
