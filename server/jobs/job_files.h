/* A job's folder, data-dir/jobs/ID. Until the job ends it holds "request" and a hard link to each asset that
 * the scene names; afterwards only "result", or if there is none, "record". All of these block. Those that
 * return bool leave the reason for a failure in errno. */
#pragma once

#include "server/disk/disk.h"
#include "server/jobs/store/store.h"
#include "server/service/service.h"

#define JOB_REQUEST_NAME "request"
#define JOB_RESULT_NAME "result"
#define JOB_RECORD_NAME "record"

struct path job_files_root(const struct service *service);
struct path job_files_folder(const struct service *service, const struct job_id *id);

/* False only if the folder is known not to be there. */
bool job_files_exist(const struct service *service, const struct job_id *id);
/* Calls `visit` for each folder, until it returns false. */
bool job_files_visit(const struct service *service, bool (*visit)(void *context, const struct job_id *id),
                     void *context);

/* What a folder with one file of `size` bytes counts against the quota. */
int64_t job_files_bytes(size_t size);
/* What this folder counts. A link to an asset takes no room. */
int64_t job_files_measure(const struct service *service, const struct job_id *id);

bool job_files_remove(const struct service *service, const struct job_id *id);
/* Leaves what a job that has ended with `status` needs. */
void job_files_trim(const struct service *service, const struct job_id *id, enum job_status status);
/* Those of a write that a crash cut short. */
void job_files_remove_temporaries(const struct service *service, const struct job_id *id);

/* Records errno: FAULT_INTERNAL for a damaged file, else FAULT_UNAVAILABLE. Returns false. */
bool job_files_read_problem(struct problem *problem, const char *name);
