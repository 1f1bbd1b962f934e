#include "server/jobs/store/redis_connection.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CONNECT_TIMEOUT_S = 1,
    COMMAND_TIMEOUT_S = 2,
    /* For this long after a failure, operations fail at once and do not queue up behind time-outs. */
    RETRY_PAUSE_MS = 250,
};

extern const char redis_store_script[];
__asm__(".pushsection .rodata\n"
        "redis_store_script: .incbin \"server/jobs/store/redis_store.lua\"\n"
        ".byte 0\n"
        ".popsection");

static bool is_error(const redisReply *reply, const char *prefix)
{
    return reply && reply->type == REDIS_REPLY_ERROR && strncmp(reply->str, prefix, strlen(prefix)) == 0;
}

void redis_problem(const char *error, struct problem *problem)
{
    /* Before version 7, Redis wraps an error that a script meets in words of its own. */
    if (strstr(error, "OOM command not allowed"))
        problem_set(problem, FAULT_STORAGE_FULL, "cannot store the job: Redis has reached its maxmemory");
    else
        problem_set(problem, FAULT_UNAVAILABLE, "jobs are unavailable: Redis answered: %s", error);
}

/* Passes on a good reply. Otherwise records why and returns NULL. */
static redisReply *accept_reply(struct redis_connection *redis, redisReply *reply)
{
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    if (!reply) {
        problem_set(&redis->failure, FAULT_UNAVAILABLE, "jobs are unavailable: cannot reach Redis: %s",
                    redis->context ? redis->context->errstr : "out of memory");
    } else if (is_error(reply, "FORMAT ")) {
        redis->format = strtoll(strchr(reply->str, ' '), NULL, 10);
        store_too_new("Redis", redis->format, &redis->failure);
    } else {
        redis_problem(reply->str, &redis->failure);
    }
    freeReplyObject(reply);
    return NULL;
}

static bool succeeded(struct redis_connection *redis, redisReply *reply)
{
    reply = accept_reply(redis, reply);
    bool good = reply != NULL;
    freeReplyObject(reply);
    return good;
}

static bool authenticate(struct redis_connection *redis)
{
    const struct redis_address *address = &redis->address;
    if (!address->user[0] && !address->password[0])
        return true;
    return succeeded(redis, redisCommand(redis->context, "AUTH %s %s",
                                         address->user[0] ? address->user : "default", address->password));
}

static bool load_script(struct redis_connection *redis)
{
    redisReply *digest =
        accept_reply(redis, redisCommand(redis->context, "SCRIPT LOAD %s", redis_store_script));
    if (!digest)
        return false;
    snprintf(redis->script_digest, sizeof redis->script_digest, "%s", digest->str);
    freeReplyObject(digest);
    return true;
}

/* An ACL may forbid INFO. A restart from an old snapshot is then mended by the audit, and out of order. */
static void read_run_id(struct redis_connection *redis)
{
    redisReply *info = redisCommand(redis->context, "INFO server");
    const char *line = info && info->type == REDIS_REPLY_STRING ? strstr(info->str, "\nrun_id:") : NULL;
    if (!line || sscanf(line, "\nrun_id:%40[0-9a-f]", redis->run_id) != 1)
        snprintf(redis->run_id, sizeof redis->run_id, "unknown");
    freeReplyObject(info);
}

static bool open_connection(struct redis_connection *redis)
{
    const struct redis_address *address = &redis->address;
    redisContext *context =
        redisConnectWithTimeout(address->host, address->port, (struct timeval){.tv_sec = CONNECT_TIMEOUT_S});
    redis->context = context;
    if (!context || context->err ||
        redisSetTimeout(context, (struct timeval){.tv_sec = COMMAND_TIMEOUT_S}) != REDIS_OK)
        return succeeded(redis, NULL);
    fcntl(context->fd, F_SETFD, FD_CLOEXEC);
    if (!authenticate(redis) ||
        (address->database && !succeeded(redis, redisCommand(context, "SELECT %d", address->database))) ||
        !load_script(redis))
        return false;
    read_run_id(redis);
    redis->connected_ms = job_clock_ms();
    return true;
}

static void disconnect(struct redis_connection *redis)
{
    redisFree(redis->context);
    redis->context = NULL;
    redis->failed_ms = job_clock_ms();
}

static redisReply *send_operation(struct redis_connection *redis, const char *operation, const char *format,
                                  va_list arguments)
{
    char command[320];
    snprintf(command, sizeof command, "EVALSHA %s 0 %s %s %s %s", redis->script_digest, operation,
             redis->name.text, redis->run_id, format);
    va_list copy;
    va_copy(copy, arguments);
    redisReply *reply = redisvCommand(redis->context, command, copy);
    va_end(copy);
    return reply;
}

redisReply *redis_call(struct redis_connection *redis, bool *unanswered, struct problem *problem,
                       const char *operation, const char *format, ...)
{
    redisReply *reply = NULL;
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&redis->mutex);
    if (redis->context || llabs(job_clock_ms() - redis->failed_ms) >= RETRY_PAUSE_MS) {
        redis->failure.fault = FAULT_NONE;
        if (redis->context || open_connection(redis)) {
            reply = send_operation(redis, operation, format, arguments);
            if (is_error(reply, "NOSCRIPT") && load_script(redis)) {
                freeReplyObject(reply);
                reply = send_operation(redis, operation, format, arguments);
            }
            if (unanswered)
                *unanswered = !reply;
            reply = accept_reply(redis, reply);
        }
        /* Connecting anew also leaves a server that has become a replica. */
        if (!reply && redis->failure.fault != FAULT_STORAGE_FULL)
            disconnect(redis);
    }
    if (!reply)
        problem_set(problem, redis->failure.fault, "%s", redis->failure.detail);
    pthread_mutex_unlock(&redis->mutex);
    va_end(arguments);
    return reply;
}

bool redis_init(struct redis_connection *redis, const char *url, struct problem *problem)
{
    *redis = (struct redis_connection){.mutex = PTHREAD_MUTEX_INITIALIZER};
    return redis_url_parse(url, &redis->address, problem) &&
           (job_id_generate(&redis->name) ||
            problem_set(problem, FAULT_INTERNAL, "cannot set up the job store: %m"));
}

void redis_destroy(struct redis_connection *redis)
{
    disconnect(redis);
    pthread_mutex_destroy(&redis->mutex);
}
