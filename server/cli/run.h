/* One request from the command line, through the same pool and API as the daemon's. */
#pragma once

#include "server/service/render_task.h"

/* Runs the task's request to its end, showing progress on a terminal. The caller releases the task. */
void run_task(struct render_task *task, struct service *service);
