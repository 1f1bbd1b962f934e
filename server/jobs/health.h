/* Whether this daemon can take new jobs. Admission and /readyz ask the same questions. */
#pragma once

#include "server/jobs/lifecycle.h"

/* Whether the store, the disk and the quota have room for a new job, after the results that wait for some.
 * Blocks, as does the next. */
bool health_has_room(struct jobs *jobs, const struct store_totals *totals, struct problem *problem);
/* Whether the jobs' folders may be written, room aside. */
bool health_can_write(const struct jobs *jobs);

/* Tells how the writing of a result went, since some faults show in no other way. */
void health_note_write(struct jobs *jobs, const struct problem *problem);

/* Keeps what was found for jobs_available, and logs a change. */
void health_report(struct jobs *jobs, const struct problem *problem);
