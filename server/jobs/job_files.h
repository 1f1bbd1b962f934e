/* A job's folder, data-dir/jobs/ID. Until the job ends it holds "request" and a hard link to each asset that
 * the scene names; afterwards only "result". All of these block. */
#pragma once

#include "server/assets/disk.h"
#include "server/http/exchange.h"
#include "server/jobs/archive.h"
#include "server/render_task.h"

struct path job_files_root(const struct service *service);
struct path job_files_folder(const struct service *service, const struct job_id *id);

/* Leaves nothing behind if it fails. */
bool job_files_create(const struct service *service, const struct job_id *id,
                      const struct api_request *request, const struct api_job *parsed,
                      struct problem *problem);
void job_files_remove(const struct service *service, const struct job_id *id);
void job_files_keep_only_result(const struct service *service, const struct job_id *id);

/* A request read back into memory, which is held against the pool's limit. */
struct stored_request {
    struct api_request request;
    size_t held_bytes;
    struct path folder;
    struct archive archive;
    struct api_part *parts;
    struct api_option *options;
};

/* FAULT_QUEUE_FULL if there is no memory for it now. Free it even after a failure. */
bool stored_request_load(struct stored_request *stored, const struct service *service,
                         const struct job_id *id, struct problem *problem);
void stored_request_free(struct stored_request *stored, const struct service *service);

bool job_files_save_result(const struct service *service, const struct job_id *id,
                           const struct render_task *task, struct problem *problem);
/* Replies with the result, unless it returns false. */
bool job_files_send_result(const struct service *service, const struct job_id *id, struct exchange *exchange,
                           struct problem *problem);
