/* A reply is built on whichever thread has it, and sent by the connection's network thread. */
#include "server/http/state.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROBLEM_TYPE "application/problem+json"
#define RETRY_SECONDS "1"

void exchange_add_header(struct exchange *exchange, const char *name, const char *value)
{
    char *start = exchange->headers + exchange->headers_size;
    size_t size = strlen(name) + strlen(value) + 2;
    if (size > sizeof exchange->headers - exchange->headers_size)
        return;
    stpcpy(stpcpy(start, name) + 1, value);
    exchange->headers_size += size;
}

void exchange_add_timing(struct exchange *exchange, const double *stage_ms)
{
    char text[STAGE_COUNT * 40];
    int size = 0;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        size += sprintf(text + size, "%s%s;dur=%.3f", size ? ", " : "", stage_name(stage),
                        stage_ms[stage] < 1e12 && stage_ms[stage] > 0 ? stage_ms[stage] : 0);
    exchange_add_header(exchange, "Server-Timing", text);
    memcpy(exchange->stage_ms, stage_ms, sizeof exchange->stage_ms);
    exchange->timed = true;
}

/* With its quotes, the tag is found in a list, or after W/, and nowhere by accident. */
void exchange_add_etag(struct exchange *exchange, const char *tag)
{
    char quoted[128];
    snprintf(quoted, sizeof quoted, "\"%s\"", tag);
    exchange_add_header(exchange, "ETag", quoted);
    const char *known = exchange_header(exchange, "If-None-Match");
    bool any = known && strcmp(known, "*") == 0 && strcmp(exchange->method, "POST") != 0;
    exchange->not_modified = any || (known && strstr(known, quoted));
}

static void add_cors_headers(struct exchange *exchange, struct MHD_Response *response)
{
    const char *origin = exchange_header(exchange, "Origin");
    MHD_add_response_header(response, "Vary", "Origin");
    if (access_allows_origin(&exchange->server->access, origin)) {
        MHD_add_response_header(response, "Access-Control-Allow-Origin", origin);
        MHD_add_response_header(response, "Access-Control-Expose-Headers", "*");
    }
}

/* libmicrohttpd drops a header whose value has a line break. */
static void add_headers(struct exchange *exchange, struct MHD_Response *response, const char *content_type)
{
    if (content_type)
        MHD_add_response_header(response, "Content-Type", content_type);
    for (const char *name = exchange->headers; name < exchange->headers + exchange->headers_size;) {
        const char *value = strchr(name, '\0') + 1;
        MHD_add_response_header(response, name, value);
        name = strchr(value, '\0') + 1;
    }
    MHD_add_response_header(response, "X-Request-Id", exchange->id);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (exchange->server->access.origins)
        add_cors_headers(exchange, response);
    if (exchange->connection->excess || exchange->server->service->draining)
        MHD_add_response_header(response, "Connection", "close");
}

/* With no response, for memory that ran out, the connection is closed. */
static void deliver(struct exchange *exchange, int status, const char *content_type,
                    struct MHD_Response *response, uint64_t size)
{
    struct http_server *server = exchange->server;
    bool unchanged = status == MHD_HTTP_OK && exchange->not_modified;
    if (response)
        add_headers(exchange, response, content_type);
    exchange->response = response;
    exchange->status =
        unchanged ? MHD_HTTP_NOT_MODIFIED : status; /* libmicrohttpd then leaves out the body */
    exchange->reply_size = unchanged || strcmp(exchange->method, "HEAD") == 0 ? 0 : size;

    pthread_mutex_lock(&server->lock);
    server->handling_count -= exchange->state != EXCHANGE_RECEIVING;
    exchange->state = EXCHANGE_REPLIED;
    exchange->connection->deadline_ns = clock_now_ns() + server->settings->max_upload_seconds * NS_PER_SECOND;
    if (exchange->suspended)
        MHD_resume_connection(exchange->handle);
    pthread_mutex_unlock(&server->lock);
}

void exchange_reply(struct exchange *exchange, int status, const char *content_type, struct bytes body,
                    void (*release)(void *context), void *context)
{
    exchange->release = release;
    exchange->release_context = context;
    deliver(exchange, status, content_type,
            MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_PERSISTENT), body.size);
}

void exchange_reply_text(struct exchange *exchange, int status, const char *content_type, char *text)
{
    if (text)
        exchange_reply(exchange, status, content_type, (struct bytes){(uint8_t *)text, strlen(text)}, free,
                       text);
    else
        exchange_reply(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, NULL, (struct bytes){0}, NULL, NULL);
}

void exchange_reply_json(struct exchange *exchange, int status, char *json)
{
    exchange_reply_text(exchange, status, "application/json", json);
}

void exchange_reply_file(struct exchange *exchange, const char *content_type, int descriptor, uint64_t size)
{
    struct MHD_Response *response = MHD_create_response_from_fd64(size, descriptor);
    if (!response)
        close(descriptor);
    deliver(exchange, MHD_HTTP_OK, content_type, response, size);
}

static bool invites_retry(int status)
{
    return status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE;
}

void exchange_reply_problem(struct exchange *exchange, const struct problem *problem)
{
    int status = fault_status(problem->fault);
    if (invites_retry(status))
        exchange_add_header(exchange, "Retry-After", RETRY_SECONDS);
    if (status == MHD_HTTP_UNAUTHORIZED)
        exchange_add_header(exchange, "WWW-Authenticate", "Bearer realm=\"rasterd\"");
    exchange->fault = problem->fault;
    exchange_reply_text(exchange, status, PROBLEM_TYPE, problem_to_json(problem));
}

void exchange_reply_fault(struct exchange *exchange, enum fault fault, const char *format, ...)
{
    struct problem problem = {.fault = fault};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.detail, sizeof problem.detail, format, arguments);
    va_end(arguments);
    exchange_reply_problem(exchange, &problem);
}

size_t reply_format_farewell(const struct problem *problem, char *text, size_t capacity)
{
    int status = fault_status(problem->fault);
    char *json = problem_to_json(problem);
    if (!json)
        return 0;
    int size =
        snprintf(text, capacity,
                 "HTTP/1.1 %d %s\r\nConnection: close\r\n%sContent-Type: " PROBLEM_TYPE
                 "\r\nContent-Length: %zu\r\n\r\n%s",
                 status, MHD_get_reason_phrase_for((unsigned)status),
                 invites_retry(status) ? "Retry-After: " RETRY_SECONDS "\r\n" : "", strlen(json), json);
    free(json);
    return (size_t)size < capacity ? (size_t)size : 0;
}
