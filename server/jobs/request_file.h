/* An unfinished job's scene, parts and assets in its folder. All of these block. */
#pragma once

#include "server/jobs/archive.h"
#include "server/jobs/job_files.h"

/* NULL for a render, which is stored without one. */
const char *stored_action_name(enum api_action action);

/* Makes the job's folder. Leaves nothing behind if it fails. */
bool request_file_create(const struct service *service, const struct job_record *record,
                         const struct api_request *request, const struct api_parsed *parsed,
                         struct problem *problem);

/* A request read back into memory, which is held against the pool's limit. */
struct stored_request {
    struct api_request request;
    size_t held_bytes;
    struct path folder;
    struct archive archive;
    struct api_part *parts;
    struct api_option *options;
};

/* FAULT_QUEUE_FULL if there is no memory for it now, and FAULT_INTERNAL if it is damaged. Free it even after
 * a failure. */
bool stored_request_load(struct stored_request *stored, const struct service *service,
                         const struct job_id *id, struct problem *problem);
void stored_request_free(struct stored_request *stored, const struct service *service);
