/* A job's record as its folder keeps it, from which a store is rebuilt. It is the last entry of the request
 * and of the result, so it costs no write of its own and appears together with them. The file "record" is
 * for a job that ends without a result, and for one that 0.1.0 stored; its body is the problem document.
 * Those that return bool leave the reason for a failure in errno. */
#pragma once

#include "server/jobs/archive.h"
#include "server/jobs/job_files.h"

/* The entry's content; its name is the job's id. Numbers are little-endian, texts padded with NULs. */
struct packed_record {
    uint64_t status, priority, attempts, progress_permille;
    uint64_t created_ms, started_ms, ended_ms, due_ms;
    uint64_t written_ns; /* orders the jobs of one millisecond */
    char key[JOB_DIGEST_DIGITS], fingerprint[JOB_DIGEST_DIGITS];
};

/* The entry borrows from both. */
struct archive_entry record_entry(const struct job_record *record, struct packed_record *packed);

enum record_source {
    RECORD_UNREADABLE, /* for now; see errno */
    RECORD_ABSENT,
    RECORD_GUESSED, /* from the times of files that 0.1.0 wrote, with no priority, deadline or key */
    RECORD_READ,
};

/* Clear the record afterwards, whatever the result. */
enum record_source record_file_read(const struct service *service, const struct job_id *id,
                                    struct job_record *record);
/* The same, with the time at which an unfinished job's record was written. */
enum record_source record_file_read_timed(const struct service *service, const struct job_id *id,
                                          struct job_record *record, int64_t *written_ns);

/* Into a folder that exists. */
bool record_file_write(const struct service *service, const struct job_record *record);
/* Makes the folder say that the job has ended so, and removes what it no longer needs. */
bool record_file_save_ending(const struct service *service, const struct job_record *ended);
