/* Jobs in Redis. The operations are in redis_store.lua; this file keeps the connection and converts values.
 * A running job is a pending entry of a consumer group. Its daemon keeps claiming it, so an entry that has
 * been idle for a whole lease belongs to a dead daemon. */
#include "server/jobs/redis_url.h"
#include "server/jobs/store.h"

#include <fcntl.h>
#include <hiredis/hiredis.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEASE_MS = 8000,
    /* An outage lets every lease run out, so after connecting, live daemons get this long to renew theirs.
     * Meanwhile the lease is one that only a job that was handed back has passed. */
    GRACE_MS = 4000,
    GRACE_LEASE_MS = 999999999,
    CONNECT_TIMEOUT_S = 1,
    COMMAND_TIMEOUT_S = 2,
    /* For this long after a failure, operations fail at once and do not queue up behind time-outs. */
    RETRY_PAUSE_MS = 250,
    RECORD_FIELDS = 11,
};

extern const char redis_store_script[];
__asm__(".pushsection .rodata\n"
        "redis_store_script: .incbin \"server/jobs/redis_store.lua\"\n"
        ".byte 0\n"
        ".popsection");

struct redis_store {
    struct job_store interface;
    struct redis_address address;
    struct job_id name; /* of this daemon, as a consumer */
    char cursor[48];    /* in the stream of endings */
    _Atomic int64_t connected_ms, format;
    pthread_mutex_t mutex; /* guards the rest */
    redisContext *connection;
    char script_digest[41];
    int64_t failed_ms;
    struct problem failure;
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Passes on a good reply. Otherwise records why and returns NULL. */
static redisReply *accept_reply(struct redis_store *store, redisReply *reply, struct problem *problem)
{
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    if (!reply) {
        problem_set(problem, FAULT_UNAVAILABLE, "jobs are unavailable: cannot reach Redis: %s",
                    store->connection ? store->connection->errstr : "out of memory");
    } else if (starts_with(reply->str, "FORMAT ")) {
        store->format = strtoll(strchr(reply->str, ' '), NULL, 10);
        store_too_new("Redis", store->format, problem);
    } else if (starts_with(reply->str, "OOM ")) {
        problem_set(problem, FAULT_STORAGE_FULL, "cannot store the job: Redis has reached its maxmemory");
    } else {
        problem_set(problem, FAULT_UNAVAILABLE, "jobs are unavailable: Redis answered: %s", reply->str);
    }
    freeReplyObject(reply);
    return NULL;
}

static bool succeeded(struct redis_store *store, redisReply *reply)
{
    reply = accept_reply(store, reply, &store->failure);
    bool good = reply != NULL;
    freeReplyObject(reply);
    return good;
}

static bool authenticate(struct redis_store *store)
{
    const struct redis_address *address = &store->address;
    if (!address->user[0] && !address->password[0])
        return true;
    return succeeded(store, redisCommand(store->connection, "AUTH %s %s",
                                         address->user[0] ? address->user : "default", address->password));
}

static bool open_connection(struct redis_store *store)
{
    const struct redis_address *address = &store->address;
    redisContext *connection =
        redisConnectWithTimeout(address->host, address->port, (struct timeval){.tv_sec = CONNECT_TIMEOUT_S});
    store->connection = connection;
    if (!connection || connection->err ||
        redisSetTimeout(connection, (struct timeval){.tv_sec = COMMAND_TIMEOUT_S}) != REDIS_OK)
        return succeeded(store, NULL);
    fcntl(connection->fd, F_SETFD, FD_CLOEXEC);
    if (!authenticate(store) ||
        (address->database && !succeeded(store, redisCommand(connection, "SELECT %d", address->database))))
        return false;
    redisReply *digest =
        accept_reply(store, redisCommand(connection, "SCRIPT LOAD %s", redis_store_script), &store->failure);
    if (!digest)
        return false;
    snprintf(store->script_digest, sizeof store->script_digest, "%s", digest->str);
    freeReplyObject(digest);
    store->connected_ms = job_clock_ms();
    return true;
}

static void disconnect(struct redis_store *store)
{
    redisFree(store->connection);
    store->connection = NULL;
    store->failed_ms = job_clock_ms();
}

static redisReply *send_operation(struct redis_store *store, const char *operation, const char *format,
                                  va_list arguments)
{
    char command[256];
    snprintf(command, sizeof command, "EVALSHA %s 0 %s %s %s", store->script_digest, operation,
             store->name.text, format);
    return accept_reply(store, redisvCommand(store->connection, command, arguments), &store->failure);
}

/* Runs one operation of the script; each % in `format` is one argument. The caller frees the reply. */
__attribute__((format(printf, 4, 5))) static redisReply *call(struct job_store *self, struct problem *problem,
                                                              const char *operation, const char *format, ...)
{
    struct redis_store *store = (struct redis_store *)self;
    redisReply *reply = NULL;
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&store->mutex);
    if (store->connection || llabs(job_clock_ms() - store->failed_ms) >= RETRY_PAUSE_MS) {
        store->failure.fault = FAULT_NONE;
        if (store->connection || open_connection(store))
            reply = send_operation(store, operation, format, arguments);
        /* Connecting anew also mends a flushed script cache and a server that has become a replica. */
        if (!reply && store->failure.fault != FAULT_STORAGE_FULL)
            disconnect(store);
    }
    if (!reply)
        problem_set(problem, store->failure.fault, "%s", store->failure.detail);
    pthread_mutex_unlock(&store->mutex);
    va_end(arguments);
    return reply;
}

static int64_t field_number(const redisReply *fields, int index)
{
    const char *text = fields->element[index]->str;
    return text ? strtoll(text, NULL, 10) : 0;
}

static bool read_record(const redisReply *fields, struct job_record *record)
{
    if (fields->type != REDIS_REPLY_ARRAY || fields->elements != RECORD_FIELDS)
        return false;
    const redisReply *error = fields->element[10];
    *record = (struct job_record){
        .status = field_number(fields, 1),
        .priority = field_number(fields, 2),
        .attempts = field_number(fields, 3),
        .progress_permille = field_number(fields, 4),
        .created_ms = field_number(fields, 5),
        .started_ms = field_number(fields, 6),
        .ended_ms = field_number(fields, 7),
        .due_ms = field_number(fields, 8),
        .error = error->len ? strdup(error->str) : NULL,
    };
    snprintf(record->fingerprint, sizeof record->fingerprint, "%s", fields->element[9]->str);
    return job_id_parse(fields->element[0]->str, &record->id);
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
    enum store_result result = conclude(call(self, problem, "check", "%d", JOB_STORE_FORMAT), NULL);
    return ((struct redis_store *)self)->format > JOB_STORE_FORMAT ? STORE_NO : result;
}

static enum store_result add(struct job_store *self, struct job_record *record,
                             const struct job_admission *admission, struct problem *problem)
{
    redisReply *reply = call(self, problem, "add", "%s %d %lld %lld %s %lld %s %lld %d", record->id.text,
                             record->priority, (long long)record->created_ms, (long long)record->due_ms,
                             record->fingerprint, (long long)job_rank(record), admission->key,
                             (long long)admission->queue_limit, admission->dry_run);
    bool key_is_taken = reply && read_record(reply, record);
    enum store_result result = conclude(reply, NULL);
    return key_is_taken ? STORE_NO : result == STORE_NO ? store_queue_full(admission, problem) : result;
}

static enum store_result get(struct job_store *self, const struct job_id *id, struct job_record *record,
                             struct problem *problem)
{
    return conclude(call(self, problem, "get", "%s", id->text), record);
}

static enum store_result claim(struct job_store *self, const struct job_claim *room,
                               struct job_record *record, struct problem *problem)
{
    const struct redis_store *store = (struct redis_store *)self;
    int lease_ms = job_clock_ms() - store->connected_ms < GRACE_MS ? GRACE_LEASE_MS : LEASE_MS;
    return conclude(call(self, problem, "claim", "%d %d %d %lld", room->lowest_priority, room->most_attempts,
                         lease_ms, (long long)room->now_ms),
                    record);
}

static enum store_result renew(struct job_store *self, const struct job_record *record,
                               struct problem *problem)
{
    return conclude(call(self, problem, "renew", "%s %d %d", record->id.text, record->attempts,
                         record->progress_permille),
                    NULL);
}

static enum store_result release(struct job_store *self, const struct job_record *record,
                                 struct problem *problem)
{
    return conclude(call(self, problem, "release", "%s %d", record->id.text, record->attempts), NULL);
}

static enum store_result end(struct job_store *self, const struct job_id *id, const struct job_ending *ending,
                             struct problem *problem)
{
    return conclude(call(self, problem, "finish", "%s %d %d %lld %lld %s", id->text, ending->attempt,
                         ending->status, (long long)ending->now_ms, (long long)ending->expires_ms,
                         ending->error ? ending->error : ""),
                    NULL);
}

static enum store_result remove_job(struct job_store *self, const struct job_id *id, struct problem *problem)
{
    return conclude(call(self, problem, "remove", "%s", id->text), NULL);
}

static enum store_result list_due(struct job_store *self, int64_t now_ms, struct job_id *ids, size_t *count,
                                  struct problem *problem)
{
    redisReply *reply = call(self, problem, "list_due", "%lld %d", (long long)now_ms, (int)*count);
    *count = 0;
    if (!reply)
        return STORE_FAILED;
    for (size_t i = 0; i < reply->elements; i++)
        *count += job_id_parse(reply->element[i]->str, &ids[*count]);
    freeReplyObject(reply);
    return STORE_YES;
}

static enum store_result poll_store(struct job_store *self, job_visitor *visit, void *context,
                                    int64_t *queued, struct problem *problem)
{
    struct redis_store *store = (struct redis_store *)self;
    redisReply *reply = call(self, problem, "poll", "%s", store->cursor);
    if (!reply)
        return STORE_FAILED;
    *queued = reply->element[0]->integer;
    snprintf(store->cursor, sizeof store->cursor, "%s", reply->element[1]->str);
    for (size_t i = 2; i < reply->elements; i++) {
        struct job_id id;
        if (job_id_parse(reply->element[i]->str, &id))
            visit(context, &id);
    }
    freeReplyObject(reply);
    return STORE_YES;
}

static void destroy(struct job_store *self)
{
    struct redis_store *store = (struct redis_store *)self;
    disconnect(store);
    pthread_mutex_destroy(&store->mutex);
    free(store);
}

struct job_store *redis_store_create(const char *url, struct problem *problem)
{
    struct redis_address address;
    if (!redis_url_parse(url, &address, problem))
        return NULL;
    struct job_id name;
    struct redis_store *store = job_id_generate(&name) ? malloc(sizeof *store) : NULL;
    if (!store) {
        problem_set(problem, FAULT_INTERNAL, "cannot set up the job store: %m");
        return NULL;
    }
    *store = (struct redis_store){
        .interface = {check, add, get, claim, renew, release, end, remove_job, list_due, poll_store, destroy},
        .address = address,
        .name = name,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    return &store->interface;
}
