/* The connection to Redis, through which the operations of redis_store.lua are run. Thread-safe. */
#pragma once

#include "server/jobs/store/redis_url.h"
#include "server/jobs/store/store.h"

#include <hiredis/hiredis.h>
#include <pthread.h>

struct redis_connection {
    struct redis_address address;
    struct job_id name; /* of this daemon, as a consumer */
    _Atomic int64_t connected_ms, format;
    pthread_mutex_t mutex; /* guards the rest */
    redisContext *context;
    char script_digest[41];
    char run_id[41]; /* which changes when Redis restarts or another server takes its place */
    int64_t failed_ms;
    struct problem failure;
};

/* Does not connect yet. */
bool redis_init(struct redis_connection *redis, const char *url, struct problem *problem);
void redis_destroy(struct redis_connection *redis);

/* Runs one operation; each % in `format` is one argument. The caller frees the reply. On a failure it gives
 * NULL, and sets *unanswered, if that is given, when the operation may have run all the same. */
redisReply *redis_call(struct redis_connection *redis, bool *unanswered, struct problem *problem,
                       const char *operation, const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Records the text of an error that Redis gave. */
void redis_problem(const char *error, struct problem *problem);
