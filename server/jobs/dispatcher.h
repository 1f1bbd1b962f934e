/* The thread that claims jobs for this daemon, keeps their claims alive, and hears of jobs that end on other
 * daemons. Only dispatcher_destroy blocks. */
#pragma once

#include "server/jobs/lifecycle.h"

/* Sets jobs->dispatcher and starts it. */
bool dispatcher_start(struct jobs *jobs);
void dispatcher_drain(struct dispatcher *dispatcher);
/* Drains, and waits for the last attempt. */
void dispatcher_destroy(struct dispatcher *dispatcher);

/* There may be a job to claim, or room for one. */
void dispatcher_wake(struct dispatcher *dispatcher);
/* Stops this daemon's work on a job that has ended. */
void dispatcher_notice_ending(struct dispatcher *dispatcher, const struct job_id *id);
/* Has endings on other daemons looked for often during the next `span_ms`, for a long poll's sake. */
void dispatcher_watch(struct dispatcher *dispatcher, int64_t span_ms);
