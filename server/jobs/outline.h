/* The little that must be known of a job's scene before the job runs. */
#pragma once

#include "server/jobs/store/record.h"
#include "server/service/service.h"

typedef bool parsed_job_user(void *context, const struct api_parsed *parsed, struct problem *problem);

/* Parses the request on this thread, within the memory limit, and sets the record's priority and deadline.
 * Then calls `use`, unless that is NULL. */
bool job_outline(const struct service *service, const struct api_request *request, struct job_record *record,
                 parsed_job_user *use, void *context, struct problem *problem);
