/* Where jobs' records are looked up and queued: SQLite for one machine, Redis for several. Each operation is
 * atomic among all the daemons on a store, is thread-safe, and blocks. A store connects when it is used, and
 * again after a failure. */
#pragma once

#include "server/jobs/store/record.h"

/* In data-dir; it holds a folder for each job. */
#define JOB_FOLDERS_NAME "jobs"

struct job_admission {
    int64_t queue_limit; /* of jobs that wait */
    int64_t quota_bytes; /* which must also hold the results that wait for room */
    bool dry_run;
    bool unanswered; /* set by a store that fell silent, and so may have added the job */
};

/* Which jobs a daemon has room for. */
struct job_claim {
    enum priority lowest_priority; /* of a job that waits */
    int most_attempts;             /* of a job whose daemon died */
    bool only_retries;             /* leave the jobs that have not been started yet */
    int64_t now_ms;
};

/* Jobs in order of created_ms and then id, from after the one given. */
struct job_page {
    int status; /* or negative for all */
    int64_t after_ms;
    struct job_id after_id;
};

struct store_totals {
    int64_t queued, bytes;
    int64_t wanting, wanted_bytes; /* the jobs that wait for room, and the sum of their results' sizes */
    struct problem refusal;        /* why the store takes no new jobs, if it knows that */
};

/* STORE_FAILED comes with a problem. */
enum store_result { STORE_FAILED, STORE_YES, STORE_NO };

typedef void job_visitor(void *context, const struct job_id *id);

struct job_store {
    /* NO if the stored format is newer than ours, with the problem. Creates nothing on the disk. */
    enum store_result (*check)(struct job_store *self, struct problem *problem);
    /* Fails unless data-dir is the volume that holds the files of this store's jobs. `create` says that a job
     * is about to be added. NO if the store may have lost records, until mark_rebuilt. One thread at a time
     * calls these two. */
    enum store_result (*attach)(struct job_store *self, bool create, struct problem *problem);
    enum store_result (*mark_rebuilt)(struct job_store *self, struct problem *problem);
    /* Brings the lists and totals up to date with what 0.1.0 has stored, which kept none. */
    enum store_result (*reindex)(struct job_store *self, struct problem *problem);

    /* Adds a waiting job. NO if its key is taken, and `record` is then that job. Passing a limit is a
     * failure. */
    enum store_result (*add)(struct job_store *self, struct job_record *record,
                             struct job_admission *admission, struct problem *problem);
    /* Puts back a record that the store has lost, past any limit. NO if it is there, or if it is unfinished
     * and another job has its key. */
    enum store_result (*restore)(struct job_store *self, const struct job_record *record,
                                 struct problem *problem);
    enum store_result (*get)(struct job_store *self, const struct job_id *id, struct job_record *record,
                             struct problem *problem);
    /* Saves due_ms and bytes. NO if the job's status is no longer the record's. */
    enum store_result (*update)(struct job_store *self, const struct job_record *record,
                                struct problem *problem);
    /* Starts an attempt at a job whose daemon died, or else at the waiting job of the lowest job_rank. */
    enum store_result (*claim)(struct job_store *self, const struct job_claim *claim,
                               struct job_record *record, struct problem *problem);
    /* Saves a claimed job's progress and shows that it is alive. NO if the attempt is no longer ours. */
    enum store_result (*renew)(struct job_store *self, const struct job_record *record,
                               struct problem *problem);
    /* Lets a claimed job grow to `bytes`. NO past the quota, unless no result is stored and this is the
     * oldest running job: requests alone must not fill the quota for ever. */
    enum store_result (*reserve)(struct job_store *self, const struct job_record *record, int64_t bytes,
                                 int64_t quota_bytes, struct problem *problem);
    /* Hands a claimed job back without counting the attempt, to be claimed from `retry_ms` on. Saves bytes
     * and wanted_bytes. */
    enum store_result (*release)(struct job_store *self, const struct job_record *record, int64_t retry_ms,
                                 struct problem *problem);
    /* Saves status, error, ended_ms, due_ms and bytes. NO if the job is unknown, has ended already, or if
     * `attempt` is not 0 and this daemon no longer runs that attempt. */
    enum store_result (*end)(struct job_store *self, const struct job_record *ended, int attempt,
                             struct problem *problem);
    /* Forgets a job and its key. */
    enum store_result (*remove)(struct job_store *self, const struct job_id *id, struct problem *problem);

    /* These two give up to *count jobs: those of a page, and those whose due_ms has come. */
    enum store_result (*list)(struct job_store *self, const struct job_page *page, struct job_record *records,
                              size_t *count, struct problem *problem);
    enum store_result (*list_due)(struct job_store *self, int64_t now_ms, struct job_id *ids, size_t *count,
                                  struct problem *problem);
    /* Costs the same however many jobs there are. */
    enum store_result (*totals)(struct job_store *self, struct store_totals *totals, struct problem *problem);
    /* Visits the jobs that have ended, on any daemon, since the last call; `visit` must not use the store.
     * One thread calls this. */
    enum store_result (*poll)(struct job_store *self, job_visitor *visit, void *context,
                              struct problem *problem);
    void (*destroy)(struct job_store *self);

    bool is_on_volume;             /* so a full or read-only disk can stop it while the files can be read */
    _Atomic bool lacks_volume;     /* as of the last attach */
    _Atomic bool has_found_volume; /* at any time */
};

struct job_store *sqlite_store_create(const char *data_dir, struct problem *problem);
/* `url` is redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]. */
struct job_store *redis_store_create(const char *url, const char *data_dir, struct problem *problem);

/* Each records its problem and returns its result, so that both stores say the same. */
enum store_result store_queue_full(const struct job_admission *admission, struct problem *problem);
enum store_result store_over_quota(const struct job_admission *admission, struct problem *problem);
enum store_result store_too_new(const char *where, int64_t format, struct problem *problem);
/* For a store that has jobs. */
bool store_finds_folders(const char *data_dir, struct problem *problem);
