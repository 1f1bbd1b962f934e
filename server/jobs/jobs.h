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

/* Whether the store answered when it was last asked. Does not block. */
bool jobs_available(const struct jobs *jobs);

route_handler jobs_handle_submit, jobs_handle_status, jobs_handle_result, jobs_handle_delete;
