/* The steps of a job's life that involve both its record and its files, and what the parts of this folder
 * share. All of these block. */
#pragma once

#include "server/jobs/store.h"
#include "server/service.h"

struct jobs {
    struct service *service;
    struct job_store *store;
    struct dispatcher *dispatcher;
    struct sweeper *sweeper;
};

/* Stores a request as a job, or finds the job that has its idempotency key, which may be NULL. */
bool job_admit(struct jobs *jobs, const struct api_request *request, const char *key,
               struct job_record *record, struct problem *problem);

/* Reads a record, first failing the job if it is past its deadline, or forgetting it if it has expired. */
enum store_result job_find(struct jobs *jobs, const struct job_id *id, struct job_record *record,
                           struct problem *problem);

/* Ends a job as done if `outcome` has no fault, as cancelled for FAULT_CANCELLED, and otherwise as failed.
 * For `attempt` and the result, see the store's `end`. */
enum store_result job_end(struct jobs *jobs, const struct job_id *id, int attempt,
                          const struct problem *outcome, struct problem *problem);

/* Removes a job that has ended, with its result. */
enum store_result job_forget(struct jobs *jobs, const struct job_id *id, struct problem *problem);
