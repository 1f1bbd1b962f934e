/* A job is a folder of files (job_files.h) and a record in a store (store/store.h), which can be rebuilt from
 * the files (recovery.h). The routes admit and report jobs, the dispatcher runs them and the sweeper clears
 * them away. They meet only in the store, so it makes no difference whether they are in one daemon or in
 * several. */
#include "server/jobs/jobs.h"

#include "server/jobs/dispatcher.h"
#include "server/jobs/health.h"
#include "server/jobs/sweeper.h"

#include <stdlib.h>

static bool start(struct jobs *jobs, struct problem *problem)
{
    const struct settings *settings = jobs->service->settings;
    jobs->store = settings->redis && settings->redis[0]
                      ? redis_store_create(settings->redis, settings->data_dir, problem)
                      : sqlite_store_create(settings->data_dir, problem);
    if (!jobs->store)
        return false;
    struct problem refusal = {0};
    if (jobs->store->check(jobs->store, &refusal) == STORE_NO) {
        *problem = refusal;
        return false;
    }
    /* So that the first answer of /readyz is true. A rebuild is left to the dispatcher. */
    if (!refusal.fault && jobs->store->attach(jobs->store, false, &refusal) != STORE_FAILED)
        health_has_room(jobs, &(struct store_totals){0}, &refusal);
    health_report(jobs, &refusal);
    jobs->sweeper = dispatcher_start(jobs) ? sweeper_start(jobs) : NULL;
    return jobs->sweeper || problem_set(problem, FAULT_INTERNAL, "cannot start the threads that run jobs");
}

struct jobs *jobs_open(struct service *service, struct problem *problem)
{
    struct jobs *jobs = malloc(sizeof *jobs);
    if (!jobs) {
        problem_out_of_memory(problem);
        return NULL;
    }
    *jobs = (struct jobs){.service = service,
                          .attaching = PTHREAD_MUTEX_INITIALIZER,
                          .health.mutex = PTHREAD_MUTEX_INITIALIZER};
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
    jobs->closing = true;
    sweeper_destroy(jobs->sweeper);
    dispatcher_destroy(jobs->dispatcher);
    if (jobs->store)
        jobs->store->destroy(jobs->store);
    free(jobs);
}
