/* What is known of a job, apart from its files. Times are milliseconds since 1970. */
#pragma once

#include "api/api.h"

enum { JOB_ID_DIGITS = 32, JOB_DIGEST_DIGITS = 64 };

/* The version of the records and of the jobs' files. A store that has a higher one is refused. */
enum { JOB_STORE_FORMAT = 1 };

/* The due_ms of a job whose scene sets no deadline: the end of the year 9999. */
#define JOB_NEVER_DUE INT64_C(253402300799999)

/* These numbers are stored. From JOB_DONE on, a job has ended. */
enum job_status { JOB_QUEUED = 0, JOB_RUNNING = 1, JOB_DONE = 2, JOB_FAILED = 3, JOB_CANCELLED = 4 };
enum { JOB_STATUS_COUNT = JOB_CANCELLED + 1 };

struct job_id {
    char text[JOB_ID_DIGITS + 1];
};

struct job_record {
    enum job_status status;
    enum priority priority;
    int attempts; /* the times it was started, less those it was handed back */
    int progress_permille;
    int64_t created_ms, started_ms, ended_ms;
    int64_t due_ms;       /* its deadline, or once it has ended, its expiry */
    int64_t bytes;        /* against the quota; 0 until a job of 0.1.0 is migrated */
    int64_t wanted_bytes; /* of a result for which there was no room */
    struct job_id id;
    char key[JOB_DIGEST_DIGITS + 1];         /* the digest of its idempotency key, or "" */
    char fingerprint[JOB_DIGEST_DIGITS + 1]; /* of its request, if it has a key */
    char *error;                             /* a failed job's problem document; see job_record_clear */
};

void job_record_clear(struct job_record *record);
const char *job_status_name(enum job_status status);

static inline bool job_has_ended(const struct job_record *record)
{
    return record->status >= JOB_DONE;
}

/* A waiting job's place in the queue. A lower priority counts as a later arrival, so no job waits for ever.
 */
int64_t job_rank(const struct job_record *record);

/* 128 random bits. */
bool job_id_generate(struct job_id *id);
/* False if the untrusted `text` is not shaped like an id. */
bool job_id_parse(const char *text, struct job_id *id);

int64_t job_clock_ms(void);
