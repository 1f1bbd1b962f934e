/* A reply is built on whichever thread has it, and sent by the connection's network thread. */
#include "server/http/state.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROBLEM_TYPE "application/problem+json"
#define RETRY_SECONDS "1"
#define WARNING_HEADER "Rasterd-Warning"

/* nginx answers 502 for a reply whose head is over one page. The margin is for the status line, the headers
 * of libmicrohttpd and the word that warnings were left out. */
enum { HEAD_BYTES = 4096, HEAD_MARGIN_BYTES = 320, MAX_ORIGIN_BYTES = 300 };

void exchange_add_header(struct exchange *exchange, const char *name, const char *value)
{
    char *start = exchange->headers + exchange->headers_size;
    size_t size = strlen(name) + strlen(value) + 2;
    if (size > sizeof exchange->headers - exchange->headers_size)
        return;
    stpcpy(stpcpy(start, name) + 1, value);
    exchange->headers_size += size;
}

void exchange_add_timing(struct exchange *exchange, const double *phase_ms)
{
    char text[PHASE_COUNT * 40];
    int size = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        size += sprintf(text + size, "%s%s;dur=%.3f", size ? ", " : "", phase_name(phase),
                        phase_ms[phase] < 1e12 && phase_ms[phase] > 0 ? phase_ms[phase] : 0);
    exchange_add_header(exchange, "Server-Timing", text);
    memcpy(exchange->phase_ms, phase_ms, sizeof exchange->phase_ms);
    exchange->timed = true;
}

struct tag_search {
    const char *quoted;
    bool takes_any, found;
};

/* With its quotes, the tag is found in a list, or after W/, and nowhere by accident. */
static enum MHD_Result seek_tag(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    struct tag_search *search = context;
    if (strcasecmp(name, "If-None-Match") == 0)
        search->found |= strstr(value, search->quoted) || (search->takes_any && strcmp(value, "*") == 0);
    return MHD_YES;
}

void exchange_add_etag(struct exchange *exchange, const char *tag)
{
    char quoted[128];
    snprintf(quoted, sizeof quoted, "\"%s\"", tag);
    exchange_add_header(exchange, "ETag", quoted);
    struct tag_search search = {.quoted = quoted, .takes_any = strcmp(exchange->method, "POST") != 0};
    MHD_get_connection_values(exchange->handle, MHD_HEADER_KIND, seek_tag, &search);
    exchange->not_modified = search.found;
}

void exchange_allow_caching(struct exchange *exchange, bool for_good)
{
    char value[64];
    snprintf(value, sizeof value, "%s, %s", exchange->server->access.token_count ? "private" : "public",
             for_good ? "max-age=31536000, immutable" : "no-cache");
    exchange_add_header(exchange, "Cache-Control", value);
}

typedef void header_sink(void *sink, const char *name, const char *value);

/* Those that every reply has, however it is sent. */
static void put_common_headers(const struct exchange *exchange, header_sink *put, void *sink)
{
    const char *origin = exchange->origin;
    put(sink, "X-Request-Id", exchange->id);
    put(sink, "X-Content-Type-Options", "nosniff");
    if (exchange->server->access.origins)
        put(sink, "Vary", "Origin");
    if (access_allows_origin(&exchange->server->access, origin) && strlen(origin) <= MAX_ORIGIN_BYTES &&
        !strpbrk(origin, "\r\n")) {
        put(sink, "Access-Control-Allow-Origin", origin);
        put(sink, "Access-Control-Expose-Headers", "*");
    }
}

struct head {
    struct MHD_Response *response;
    size_t size;
};

static size_t header_bytes(const char *name, const char *value)
{
    return strlen(name) + strlen(": \r\n") + strlen(value);
}

/* libmicrohttpd drops a header whose value has a line break. */
static void put_in_response(void *sink, const char *name, const char *value)
{
    struct head *head = sink;
    MHD_add_response_header(head->response, name, value);
    head->size += header_bytes(name, value);
}

/* Puts the handler's warnings, or its other headers. Returns how many did not fit. */
static int put_own_headers(const struct exchange *exchange, struct head *head, bool warnings)
{
    int left_out = 0;
    for (const char *name = exchange->headers, *value; name < exchange->headers + exchange->headers_size;
         name = strchr(value, '\0') + 1) {
        value = strchr(name, '\0') + 1;
        if ((strcmp(name, WARNING_HEADER) == 0) != warnings)
            continue;
        if (warnings && head->size + header_bytes(name, value) > HEAD_BYTES - HEAD_MARGIN_BYTES)
            left_out++;
        else
            put_in_response(head, name, value);
    }
    return left_out;
}

static void add_headers(struct exchange *exchange, struct MHD_Response *response, const char *content_type)
{
    struct head head = {response, 0};
    if (content_type)
        put_in_response(&head, "Content-Type", content_type);
    put_own_headers(exchange, &head, false);
    put_common_headers(exchange, put_in_response, &head);
    if (exchange->connection->excess || exchange->server->service->draining)
        put_in_response(&head, "Connection", "close");
    if (put_own_headers(exchange, &head, true))
        put_in_response(&head, WARNING_HEADER, "there are more warnings than these");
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

static ssize_t read_nothing(void *context, uint64_t position, char *buffer, size_t room)
{
    (void)context, (void)position, (void)buffer, (void)room;
    return MHD_CONTENT_READER_END_OF_STREAM;
}

/* libmicrohttpd states a length even here, which must be the body's (RFC 9110, 8.6). Told of none, it would
 * send a last chunk. */
void exchange_reply_unchanged(struct exchange *exchange, size_t size)
{
    deliver(exchange, MHD_HTTP_NOT_MODIFIED, NULL,
            MHD_create_response_from_callback(size, 1, read_nothing, NULL, NULL), 0);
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

static void put_in_stream(void *sink, const char *name, const char *value)
{
    fprintf(sink, "%s: %s\r\n", name, value);
}

size_t reply_format_last(const struct exchange *exchange, const struct problem *problem, char *text,
                         size_t capacity)
{
    int status = fault_status(problem->fault);
    char *json = problem_to_json(problem);
    FILE *out = json ? fmemopen(text, capacity, "w") : NULL;
    long size = 0;
    if (out) {
        fprintf(out, "HTTP/1.1 %d %s\r\n", status, MHD_get_reason_phrase_for((unsigned)status));
        put_in_stream(out, "Connection", "close");
        put_in_stream(out, "Content-Type", PROBLEM_TYPE);
        if (invites_retry(status))
            put_in_stream(out, "Retry-After", RETRY_SECONDS);
        if (exchange)
            put_common_headers(exchange, put_in_stream, out);
        fprintf(out, "Content-Length: %zu\r\n\r\n%s", strlen(json), json);
        size = fflush(out) == 0 ? ftell(out) : 0;
        fclose(out);
    }
    free(json);
    return size > 0 && (size_t)size < capacity ? (size_t)size : 0;
}
