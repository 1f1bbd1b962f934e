/* Jobs in Redis. The operations are in redis_store.lua; this file converts their values. A running job is a
 * pending entry of a consumer group. Its daemon keeps claiming it, so an entry that has been idle for a whole
 * lease belongs to a dead daemon. */
#include "server/jobs/store/redis_volume.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEASE_MS = 8000,
    /* An outage lets every lease run out, so after connecting, live daemons get this long to renew theirs.
     * Meanwhile the lease is one that only a job that was handed back has passed. */
    GRACE_MS = 4000,
    GRACE_LEASE_MS = 999999999,
    RECORD_FIELDS = 14,
};

/* What the script's `add` gives, if not a record. */
enum { ADD_QUEUE_FULL = 0, ADD_OVER_QUOTA = -1 };

struct redis_store {
    struct job_store interface;
    struct redis_connection connection;
    struct redis_volume volume;
    char cursor[48]; /* in the stream of endings */
};

#define CALL(self, ...) redis_call(&((struct redis_store *)(self))->connection, NULL, __VA_ARGS__)

static const char *field_text(const redisReply *fields, int index)
{
    const char *text = fields->element[index]->str;
    return text ? text : "";
}

static int64_t field_number(const redisReply *fields, int index)
{
    return strtoll(field_text(fields, index), NULL, 10);
}

static bool read_record(const redisReply *fields, struct job_record *record)
{
    struct job_id id;
    if (fields->type != REDIS_REPLY_ARRAY || fields->elements != RECORD_FIELDS ||
        !job_id_parse(field_text(fields, 0), &id))
        return false;
    const char *error = field_text(fields, 10);
    *record = (struct job_record){
        .id = id,
        .status = field_number(fields, 1),
        .priority = field_number(fields, 2),
        .attempts = field_number(fields, 3),
        .progress_permille = field_number(fields, 4),
        .created_ms = field_number(fields, 5),
        .started_ms = field_number(fields, 6),
        .ended_ms = field_number(fields, 7),
        .due_ms = field_number(fields, 8),
        .error = error[0] ? strdup(error) : NULL,
        .bytes = field_number(fields, 12),
        .wanted_bytes = field_number(fields, 13),
    };
    snprintf(record->fingerprint, sizeof record->fingerprint, "%s", field_text(fields, 9));
    snprintf(record->key, sizeof record->key, "%s", field_text(fields, 11));
    return true;
}

/* Frees a reply that is 0, 1 or, if `record` is given, a record. */
static enum store_result conclude(redisReply *reply, struct job_record *record)
{
    if (!reply)
        return STORE_FAILED;
    bool yes = record ? read_record(reply, record) : reply->integer != 0;
    freeReplyObject(reply);
    return yes ? STORE_YES : STORE_NO;
}

static enum store_result check(struct job_store *self, struct problem *problem)
{
    enum store_result result = conclude(CALL(self, problem, "check", "%d", JOB_STORE_FORMAT), NULL);
    return ((struct redis_store *)self)->connection.format > JOB_STORE_FORMAT ? STORE_NO : result;
}

static enum store_result attach(struct job_store *self, bool create, struct problem *problem)
{
    struct redis_store *store = (struct redis_store *)self;
    return redis_volume_attach(&store->volume, &store->connection, self, create, problem);
}

static enum store_result mark_rebuilt(struct job_store *self, struct problem *problem)
{
    return conclude(CALL(self, problem, "mark_rebuilt", "%s", ((struct redis_store *)self)->volume.name.text),
                    NULL);
}

static enum store_result reindex(struct job_store *self, struct problem *problem)
{
    for (int set = -1; set < JOB_STATUS_COUNT; set++) {
        char cursor[32] = "0";
        do {
            redisReply *reply = CALL(self, problem, "reindex", "%d %s", set, cursor);
            if (!reply)
                return STORE_FAILED;
            snprintf(cursor, sizeof cursor, "%s", reply->str);
            freeReplyObject(reply);
        } while (strcmp(cursor, "0") != 0);
    }
    return STORE_YES;
}

static enum store_result add(struct job_store *self, struct job_record *record,
                             struct job_admission *admission, struct problem *problem)
{
    redisReply *reply =
        redis_call(&((struct redis_store *)self)->connection, &admission->unanswered, problem, "add",
                   "%lld %lld %d %s %s %lld %d %lld %lld %lld %s", (long long)admission->queue_limit,
                   (long long)admission->quota_bytes, admission->dry_run, record->id.text, record->key,
                   (long long)record->bytes, record->priority, (long long)job_rank(record),
                   (long long)record->created_ms, (long long)record->due_ms, record->fingerprint);
    if (!reply)
        return STORE_FAILED;
    enum store_result result = read_record(reply, record)         ? STORE_NO
                               : reply->integer == ADD_QUEUE_FULL ? store_queue_full(admission, problem)
                               : reply->integer == ADD_OVER_QUOTA ? store_over_quota(admission, problem)
                                                                  : STORE_YES;
    freeReplyObject(reply);
    return result;
}

static enum store_result restore(struct job_store *self, const struct job_record *record,
                                 struct problem *problem)
{
    return conclude(CALL(self, problem, "restore", "%s %s %lld %d %lld %lld %lld %s %d %d %d %lld %lld %s",
                         record->id.text, record->key, (long long)record->bytes, record->priority,
                         (long long)job_rank(record), (long long)record->created_ms,
                         (long long)record->due_ms, record->fingerprint, record->status, record->attempts,
                         record->progress_permille, (long long)record->started_ms,
                         (long long)record->ended_ms, record->error ? record->error : ""),
                    NULL);
}

static enum store_result get(struct job_store *self, const struct job_id *id, struct job_record *record,
                             struct problem *problem)
{
    return conclude(CALL(self, problem, "get", "%s", id->text), record);
}

static enum store_result update(struct job_store *self, const struct job_record *record,
                                struct problem *problem)
{
    return conclude(CALL(self, problem, "update", "%s %d %lld %lld", record->id.text, record->status,
                         (long long)record->due_ms, (long long)record->bytes),
                    NULL);
}

static enum store_result claim(struct job_store *self, const struct job_claim *room,
                               struct job_record *record, struct problem *problem)
{
    const struct redis_store *store = (struct redis_store *)self;
    int lease_ms = job_clock_ms() - store->connection.connected_ms < GRACE_MS ? GRACE_LEASE_MS : LEASE_MS;
    return conclude(CALL(self, problem, "claim", "%d %d %d %d %lld", room->lowest_priority,
                         room->most_attempts, room->only_retries, lease_ms, (long long)room->now_ms),
                    record);
}

static enum store_result renew(struct job_store *self, const struct job_record *record,
                               struct problem *problem)
{
    return conclude(CALL(self, problem, "renew", "%s %d %d", record->id.text, record->attempts,
                         record->progress_permille),
                    NULL);
}

static enum store_result reserve(struct job_store *self, const struct job_record *record, int64_t bytes,
                                 int64_t quota_bytes, struct problem *problem)
{
    return conclude(CALL(self, problem, "reserve", "%s %d %lld %lld", record->id.text, record->attempts,
                         (long long)bytes, (long long)quota_bytes),
                    NULL);
}

static enum store_result release(struct job_store *self, const struct job_record *record, int64_t retry_ms,
                                 struct problem *problem)
{
    return conclude(CALL(self, problem, "release", "%s %d %lld %lld %lld", record->id.text, record->attempts,
                         (long long)record->bytes, (long long)record->wanted_bytes, (long long)retry_ms),
                    NULL);
}

static enum store_result end(struct job_store *self, const struct job_record *ended, int attempt,
                             struct problem *problem)
{
    return conclude(CALL(self, problem, "finish", "%s %d %d %lld %lld %lld %s", ended->id.text, attempt,
                         ended->status, (long long)ended->ended_ms, (long long)ended->due_ms,
                         (long long)ended->bytes, ended->error ? ended->error : ""),
                    NULL);
}

static enum store_result remove_job(struct job_store *self, const struct job_id *id, struct problem *problem)
{
    return conclude(CALL(self, problem, "remove", "%s", id->text), NULL);
}

static enum store_result list(struct job_store *self, const struct job_page *page, struct job_record *records,
                              size_t *count, struct problem *problem)
{
    redisReply *reply = CALL(self, problem, "list", "%d %lld %s %d", page->status, (long long)page->after_ms,
                             page->after_id.text, (int)*count);
    *count = 0;
    if (!reply)
        return STORE_FAILED;
    for (size_t i = 0; i < reply->elements; i++)
        *count += read_record(reply->element[i], &records[*count]);
    freeReplyObject(reply);
    return STORE_YES;
}

static enum store_result list_due(struct job_store *self, int64_t now_ms, struct job_id *ids, size_t *count,
                                  struct problem *problem)
{
    redisReply *reply = CALL(self, problem, "list_due", "%lld %d", (long long)now_ms, (int)*count);
    *count = 0;
    if (!reply)
        return STORE_FAILED;
    for (size_t i = 0; i < reply->elements; i++)
        *count += job_id_parse(reply->element[i]->str, &ids[*count]);
    freeReplyObject(reply);
    return STORE_YES;
}

static enum store_result get_totals(struct job_store *self, struct store_totals *totals,
                                    struct problem *problem)
{
    redisReply *reply = CALL(self, problem, "totals", "%s", "");
    *totals = (struct store_totals){0};
    if (!reply)
        return STORE_FAILED;
    totals->queued = reply->element[0]->integer;
    totals->bytes = reply->element[1]->integer;
    totals->wanting = reply->element[2]->integer;
    totals->wanted_bytes = reply->element[3]->integer;
    if (reply->element[4]->len)
        redis_problem(reply->element[4]->str, &totals->refusal);
    freeReplyObject(reply);
    return STORE_YES;
}

static enum store_result poll_store(struct job_store *self, job_visitor *visit, void *context,
                                    struct problem *problem)
{
    struct redis_store *store = (struct redis_store *)self;
    redisReply *reply = CALL(self, problem, "poll", "%s", store->cursor);
    if (!reply)
        return STORE_FAILED;
    snprintf(store->cursor, sizeof store->cursor, "%s", reply->element[0]->str);
    for (size_t i = 1; i < reply->elements; i++) {
        struct job_id id;
        if (job_id_parse(reply->element[i]->str, &id))
            visit(context, &id);
    }
    freeReplyObject(reply);
    return STORE_YES;
}

static void destroy(struct job_store *self)
{
    redis_destroy(&((struct redis_store *)self)->connection);
    free(self);
}

struct job_store *redis_store_create(const char *url, const char *data_dir, struct problem *problem)
{
    struct redis_store *store = malloc(sizeof *store);
    if (!store) {
        problem_out_of_memory(problem);
        return NULL;
    }
    *store = (struct redis_store){
        .interface = {check,    attach,     mark_rebuilt, reindex,    add,
                      restore,  get,        update,       claim,      renew,
                      reserve,  release,    end,          remove_job, list,
                      list_due, get_totals, poll_store,   destroy,    .is_on_volume = false},
        .volume = {.data_dir = data_dir},
    };
    if (redis_init(&store->connection, url, problem))
        return &store->interface;
    free(store);
    return NULL;
}
