/* One try at a claimed job, on a thread of its own: it reads the request, waits for the pool to render it,
 * and stores the outcome, or hands the job back if the fault is the machine's. So neither the pool nor the
 * dispatcher waits for a job's files. */
#pragma once

#include "server/jobs/lifecycle.h"

enum attempt_order {
    ATTEMPT_GO_ON,
    ATTEMPT_HAND_BACK, /* stop, and return the job to the queue */
    ATTEMPT_ABANDON,   /* stop; the job has ended or is another daemon's */
};

struct attempt;

/* NULL if memory or threads ran out. The dispatcher is woken when the attempt is over. */
struct attempt *attempt_start(struct jobs *jobs, const struct job_record *record);

/* These three do not block. A later order in the list above overrides an earlier one. */
void attempt_stop(struct attempt *attempt, enum attempt_order order);
int attempt_progress_permille(struct attempt *attempt);
bool attempt_is_over(const struct attempt *attempt);

/* Waits until it is over. */
void attempt_destroy(struct attempt *attempt);
