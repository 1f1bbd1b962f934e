/* Asynchronous jobs: the routes under /v1/jobs, and the threads that run stored jobs. The handlers block. */
#pragma once

#include "server/http/exchange.h"

/* Fails for a malformed Redis URL or a store in a newer format. A store that merely cannot be used now, such
 * as on a read-only disk, makes the routes answer 503 until it can. */
struct jobs *jobs_open(struct service *service, struct problem *problem);
/* Starts no more jobs, and returns at once. Those still running after drain-seconds go back to the queue. */
void jobs_drain(struct jobs *jobs);
/* Drains and waits for that. No handler may be running. */
void jobs_close(struct jobs *jobs);

/* These three tell what was found within the last moments, and do not block. */
/* Whether a new job would be taken, a full queue aside. */
bool jobs_available(struct jobs *jobs, struct problem *problem);
/* Whether data-dir is the volume that the store's jobs are on. */
bool jobs_have_volume(struct jobs *jobs, struct problem *problem);
/* Whether it has never been that since the daemon started, which is then set up wrongly. */
bool jobs_never_had_volume(const struct jobs *jobs);

route_handler jobs_handle_submit, jobs_handle_preview, jobs_handle_inspect, jobs_handle_list,
    jobs_handle_status, jobs_handle_result, jobs_handle_delete;
