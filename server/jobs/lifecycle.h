/* The steps of a job's life that involve both its record and its files, and what the parts of this folder
 * share. All of these block. */
#pragma once

#include "server/jobs/store/store.h"
#include "server/service/service.h"

#include <pthread.h>

struct jobs {
    struct service *service;
    struct job_store *store;
    struct dispatcher *dispatcher;
    struct sweeper *sweeper;
    pthread_mutex_t attaching; /* held while the store is rebuilt */
    _Atomic bool wants_audit, closing;
    struct {
        pthread_mutex_t mutex;
        struct problem reported, failed_write;
        int64_t failed_write_ns;
    } health;
};

/* Stores a request as a job, or finds the job that has its idempotency key, which may be NULL. */
bool job_admit(struct jobs *jobs, const struct api_request *request, const char *key,
               struct job_record *record, struct problem *problem);

/* Reads a record, first failing the job if it is past its deadline, or forgetting it if it has expired. */
enum store_result job_find(struct jobs *jobs, const struct job_id *id, struct job_record *record,
                           struct problem *problem);

/* The record of a job that ends now: as done if `outcome` has no fault, as cancelled for FAULT_CANCELLED, and
 * otherwise as failed. Clear it afterwards. */
struct job_record job_ending(const struct jobs *jobs, const struct job_record *record,
                             const struct problem *outcome);
/* For `attempt` and the result, see the store's `end`. `outcome` is for the log. */
enum store_result job_end(struct jobs *jobs, const struct job_record *ended, int attempt,
                          const struct problem *outcome, struct problem *problem);
/* Turns the record of an unfinished job into its last, which shows if it had ended otherwise meanwhile. */
bool job_cancel(struct jobs *jobs, struct job_record *record, struct problem *problem);

/* Whether the job has expired, or only its record is left. */
bool job_is_gone(const struct jobs *jobs, const struct job_record *record);
/* Removes a job that has ended, with its result. */
bool job_forget(struct jobs *jobs, const struct job_record *record, struct problem *problem);
