/* Where jobs' records live: SQLite for one machine, Redis for several. Each operation is atomic among all
 * the daemons on a store, is thread-safe, and blocks. A store connects when it is used, and again after a
 * failure. Times are milliseconds since 1970. */
#pragma once

#include "api/api.h"

enum { JOB_ID_DIGITS = 32, JOB_DIGEST_DIGITS = 64 };

/* The version of the records and of the jobs' files. A store that has a higher one is refused. */
enum { JOB_STORE_FORMAT = 1 };

/* These numbers are stored. From JOB_DONE on, a job has ended. */
enum job_status { JOB_QUEUED = 0, JOB_RUNNING = 1, JOB_DONE = 2, JOB_FAILED = 3, JOB_CANCELLED = 4 };

struct job_id {
    char text[JOB_ID_DIGITS + 1];
};

struct job_record {
    struct job_id id;
    enum job_status status;
    enum job_priority priority;
    int attempts; /* the times it was started, less those it was handed back */
    int progress_permille;
    int64_t created_ms, started_ms, ended_ms;
    int64_t due_ms;                          /* its deadline, or once it has ended, its expiry */
    char fingerprint[JOB_DIGEST_DIGITS + 1]; /* of its request, if it has an idempotency key */
    char *error;                             /* a failed job's problem document; see job_record_clear */
};

struct job_admission {
    const char *key;     /* the digest of an idempotency key, or "" */
    int64_t queue_limit; /* of jobs that wait */
    bool dry_run;
};

/* Which jobs a daemon has room for. */
struct job_claim {
    enum job_priority lowest_priority; /* of a job that waits */
    int most_attempts;                 /* of a job whose daemon died */
    int64_t now_ms;
};

struct job_ending {
    enum job_status status;
    const char *error;
    int64_t now_ms, expires_ms;
    int attempt; /* ends the job only if this daemon still runs that attempt; 0 ends it in any case */
};

/* STORE_FAILED comes with a problem. */
enum store_result { STORE_FAILED, STORE_YES, STORE_NO };

typedef void job_visitor(void *context, const struct job_id *id);

struct job_store {
    /* NO if the stored format is newer than ours, with the problem. Creates nothing on the disk. */
    enum store_result (*check)(struct job_store *self, struct problem *problem);
    /* Adds a waiting job. NO if its key is taken, and `record` is then that job. A full queue is a failure.
     */
    enum store_result (*add)(struct job_store *self, struct job_record *record,
                             const struct job_admission *admission, struct problem *problem);
    enum store_result (*get)(struct job_store *self, const struct job_id *id, struct job_record *record,
                             struct problem *problem);
    /* Starts an attempt at a job whose daemon died, or else at the waiting job of the lowest job_rank. */
    enum store_result (*claim)(struct job_store *self, const struct job_claim *claim,
                               struct job_record *record, struct problem *problem);
    /* Saves a claimed job's progress and shows that it is alive. NO if the attempt is no longer ours. */
    enum store_result (*renew)(struct job_store *self, const struct job_record *record,
                               struct problem *problem);
    /* Hands a claimed job back without counting the attempt. */
    enum store_result (*release)(struct job_store *self, const struct job_record *record,
                                 struct problem *problem);
    /* NO if it is unknown, has ended already, or the attempt is no longer ours. */
    enum store_result (*end)(struct job_store *self, const struct job_id *id, const struct job_ending *ending,
                             struct problem *problem);
    /* Forgets a job that has ended, and its key. */
    enum store_result (*remove)(struct job_store *self, const struct job_id *id, struct problem *problem);
    /* Gives up to *count jobs whose due_ms has come. */
    enum store_result (*list_due)(struct job_store *self, int64_t now_ms, struct job_id *ids, size_t *count,
                                  struct problem *problem);
    /* Visits the jobs that have ended, on any daemon, since the last call; `visit` must not use the store.
     * Gives the number that wait. One thread calls this. */
    enum store_result (*poll)(struct job_store *self, job_visitor *visit, void *context, int64_t *queued,
                              struct problem *problem);
    void (*destroy)(struct job_store *self);
};

struct job_store *sqlite_store_create(const char *data_dir, struct problem *problem);
/* `url` is redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. */
struct job_store *redis_store_create(const char *url, struct problem *problem);

void job_record_clear(struct job_record *record);
const char *job_status_name(enum job_status status);

static inline bool job_has_ended(const struct job_record *record)
{
    return record->status >= JOB_DONE;
}

/* A waiting job's place in line. A lower priority counts as a later arrival, so no job waits for ever. */
int64_t job_rank(const struct job_record *record);

/* 128 random bits. */
bool job_id_generate(struct job_id *id);
/* False if the untrusted `text` is not shaped like an id. */
bool job_id_parse(const char *text, struct job_id *id);

int64_t job_clock_ms(void);

/* Each records its problem and returns its result, so that both stores say the same. */
enum store_result store_queue_full(const struct job_admission *admission, struct problem *problem);
enum store_result store_too_new(const char *where, int64_t format, struct problem *problem);
