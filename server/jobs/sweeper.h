/* The thread that fails overdue jobs, forgets expired ones, and audits the store against the volume. */
#pragma once

#include "server/jobs/lifecycle.h"

/* NULL if memory or threads ran out. */
struct sweeper *sweeper_start(struct jobs *jobs);
void sweeper_destroy(struct sweeper *sweeper);
