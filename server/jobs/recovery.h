/* Keeps the store and the jobs' folders in agreement: the folders make up for a store that has lost records,
 * and the store for folders that 0.1.0 wrote without them. Every step may be repeated, by any daemon. All of
 * these block. */
#pragma once

#include "server/jobs/lifecycle.h"

/* Comes before any use of the store. Checks that data-dir is the store's volume, and rebuilds a store that
 * may have lost records, so that no new job gets ahead of the old ones or takes their keys. */
bool recovery_attach(struct jobs *jobs, bool create, struct problem *problem);

/* The same before only reading records, which a store on a full disk still allows. */
bool recovery_attach_to_read(struct jobs *jobs, struct problem *problem);

/* Puts back one record, if the folder has it. */
bool recovery_restore(struct jobs *jobs, const struct job_id *id, struct problem *problem);

/* For an unfinished job of 0.1.0, whose deadline may be one that its scene never set: corrects and measures
 * the record, and writes it to the folder. */
bool recovery_migrate(struct jobs *jobs, struct job_record *record, struct problem *problem);

/* Compares every record with its folder, mends either, and removes what crashes left behind. False if some of
 * that remains to be done. */
bool recovery_audit(struct jobs *jobs);
