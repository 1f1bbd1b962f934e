/* A request on its network thread: it is screened when its headers arrive, its body is gathered, its handler
 * is called, and when all is over it is logged and freed. */
#include "api/archive/gzip.h"
#include "server/base/log.h"
#include "server/http/state.h"

#include <gnutls/gnutls.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FIRST_BODY_BYTES = 256 << 10, STATUS_CLIENT_GONE = 499 };

static bool match_path(const char *pattern, const char *path, char subject[PATH_TEXT_BYTES])
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(pattern, path) == 0;
    size_t start = (size_t)(star - pattern);
    if (strncmp(pattern, path, start) != 0)
        return false;
    size_t length = strcspn(path + start, "/");
    if (!length || length >= PATH_TEXT_BYTES || strcmp(star + 1, path + start + length) != 0)
        return false;
    snprintf(subject, PATH_TEXT_BYTES, "%.*s", (int)length, path + start);
    return true;
}

static void answer_options(struct exchange *exchange, const char *allowed)
{
    if (access_allows_origin(&exchange->server->access, exchange->origin)) {
        exchange_add_header(exchange, "Access-Control-Allow-Methods", allowed);
        exchange_add_header(
            exchange, "Access-Control-Allow-Headers",
            "Authorization, Content-Encoding, Content-Type, Idempotency-Key, If-None-Match, X-Request-Id");
        exchange_add_header(exchange, "Access-Control-Max-Age", "7200");
    }
    exchange_reply(exchange, MHD_HTTP_NO_CONTENT, NULL, (struct bytes){0}, NULL, NULL);
}

/* Finds the route, or replies. */
static bool choose_route(struct exchange *exchange, const char *path)
{
    const char *method = strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method;
    char allowed[128] = "", *end = allowed;
    for (const struct route *route = exchange->server->routes; route->path; route++) {
        if (!match_path(route->path, path, exchange->subject))
            continue;
        if (strcmp(route->method, method) == 0) {
            exchange->route = route;
            return true;
        }
        if (!strstr(allowed, route->method))
            end = stpcpy(stpcpy(end, route->method), strcmp(route->method, "GET") == 0 ? ", HEAD, " : ", ");
    }
    if (end == allowed) {
        exchange_reply_fault(exchange, FAULT_NOT_FOUND, "there is no route %s; /openapi.json lists them",
                             exchange->path);
        return false;
    }
    stpcpy(end, "OPTIONS");
    exchange_add_header(exchange, "Allow", allowed);
    if (strcmp(method, "OPTIONS") == 0)
        answer_options(exchange, allowed);
    else
        exchange_reply_fault(exchange, FAULT_BAD_METHOD, "%s takes %s, not %s", exchange->path, allowed,
                             method);
    return false;
}

static bool check_body_size(const struct http_server *server, size_t size, struct problem *problem)
{
    size_t hold_limit = pool_hold_limit(server->service->pool);
    if (size > (size_t)server->settings->max_body_mib << 20)
        return problem_set(problem, FAULT_TOO_LARGE, "the body is larger than %" PRId64 " MiB (%s)",
                           server->settings->max_body_mib, setting_mention("max_body_mib").text);
    return size <= hold_limit ||
           problem_set(problem, FAULT_TOO_LARGE,
                       "the body is larger than the %zu MiB of memory that bodies may take (%s)",
                       hold_limit >> 20, setting_mention("memory_limit").text);
}

static bool check_request(struct exchange *exchange, struct problem *problem)
{
    const struct http_server *server = exchange->server;
    const char *authorization = exchange_header(exchange, "Authorization");
    const char *encoding = exchange_header(exchange, "Content-Encoding");
    bool probe = exchange->route->flags & ROUTE_PROBE;
    if (!probe && exchange->connection->excess)
        return problem_set(problem, FAULT_UNAVAILABLE, "%" PRId64 " connections are open already (%s)",
                           server->settings->max_connections, setting_mention("max_connections").text);
    if (!probe && server->service->draining)
        return problem_set(problem, FAULT_UNAVAILABLE, "the daemon is shutting down");
    if (!(exchange->route->flags & ROUTE_OPEN) && !access_authorizes(&server->access, authorization))
        return problem_set(problem, FAULT_UNAUTHORIZED, "%s; send the header \"Authorization: Bearer TOKEN\"",
                           authorization ? "the token is not valid" : "this route needs a token");
    bool gzipped = encoding && (strcasecmp(encoding, "gzip") == 0 || strcasecmp(encoding, "x-gzip") == 0);
    if (encoding && !gzipped && strcasecmp(encoding, "identity") != 0)
        return problem_set(problem, FAULT_BAD_REQUEST,
                           "Content-Encoding %.32s is not supported; send the body as it is, or as gzip",
                           encoding);
    if (gzipped && !(exchange->gzip = gzip_reader_create()))
        return problem_out_of_memory(problem);
    return check_body_size(server, exchange->declared_size, problem);
}

static void choose_id(struct exchange *exchange)
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
    const char *given = exchange_header(exchange, "X-Request-Id");
    if (given && *given && strlen(given) < sizeof exchange->id && !given[strspn(given, safe)])
        snprintf(exchange->id, sizeof exchange->id, "%s", given);
    else
        snprintf(exchange->id, sizeof exchange->id, "%016" PRIx64, (uint64_t)exchange->server->next_id++);
}

static struct exchange *open_exchange(struct http_server *server, struct MHD_Connection *handle,
                                      const char *path, const char *method)
{
    struct connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    struct exchange *exchange = connection ? malloc(sizeof *exchange) : NULL;
    if (!exchange)
        return NULL;
    memset(exchange, 0, offsetof(struct exchange, headers));
    exchange->server = server;
    exchange->handle = handle;
    exchange->connection = connection;
    exchange->arrived_ns = clock_now_ns();
    snprintf(exchange->method, sizeof exchange->method, "%s", method);
    snprintf(exchange->path, sizeof exchange->path, "%s", path);
    choose_id(exchange);
    exchange->origin = exchange_header(exchange, "Origin");
    const char *length = exchange_header(exchange, "Content-Length");
    exchange->declared_size = length ? strtoull(length, NULL, 10) : 0;

    pthread_mutex_lock(&server->lock);
    if (connection->excess && server->connection_count < server->settings->max_connections) {
        connection->excess = false;
        server->connection_count++;
    }
    connection->exchange = exchange;
    connection->deadline_ns = exchange->arrived_ns + server->settings->max_upload_seconds * NS_PER_SECOND;
    server->exchange_count++;
    pthread_mutex_unlock(&server->lock);
    return exchange;
}

static enum MHD_Result send_reply(struct exchange *exchange)
{
    return exchange->response
               ? MHD_queue_response(exchange->handle, (unsigned)exchange->status, exchange->response)
               : MHD_NO;
}

/* A reply at this point closes the connection, so one to a request with no body waits for the last call. */
static enum MHD_Result screen_request(struct exchange *exchange, const char *target)
{
    struct problem problem = {0};
    bool framed = screen_framing(exchange, &problem);
    if (framed && screen_caller(exchange, target, &problem) && choose_route(exchange, screen_path(target)) &&
        check_request(exchange, &problem))
        return MHD_YES;
    if (problem.fault)
        exchange_reply_problem(exchange, &problem);
    if (framed && !exchange->declared_size && !exchange_header(exchange, "Transfer-Encoding"))
        return MHD_YES;
    exchange->connection->lingers = true;
    return send_reply(exchange);
}

/* Memory is held as the body comes, so that a client cannot take it merely by announcing a size. */
static bool make_room(struct exchange *exchange, size_t size, struct problem *problem)
{
    const struct http_server *server = exchange->server;
    struct pool *pool = server->service->pool;
    if (!check_body_size(server, size, problem))
        return false;
    size_t most = size <= exchange->declared_size
                      ? exchange->declared_size
                      : MIN((size_t)server->settings->max_body_mib << 20, pool_hold_limit(pool));
    size_t capacity = MIN(most, MAX(size + size / 2, FIRST_BODY_BYTES));
    if (!pool_hold(pool, capacity - exchange->body_capacity))
        return problem_set(problem, FAULT_QUEUE_FULL,
                           "other requests hold the memory that this body needs (%s)",
                           setting_mention("memory_limit").text);
    exchange->body_capacity = capacity;
    uint8_t *body = realloc(exchange->body, capacity);
    if (!body)
        return problem_out_of_memory(problem);
    exchange->body = body;
    return true;
}

static enum MHD_Result refuse_midway(struct exchange *exchange, const struct problem *problem)
{
    char text[4096];
    size_t size = reply_format_last(exchange, problem, text, sizeof text);
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(exchange->handle, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    if (tls)
        gnutls_record_send(tls->tls_session, text, size);
    else
        send(exchange->connection->socket, text, size, MSG_NOSIGNAL);
    exchange->fault = problem->fault;
    exchange->status = fault_status(problem->fault);
    exchange->connection->lingers = true;
    return MHD_NO;
}

static bool append(struct exchange *exchange, const void *bytes, size_t size, struct problem *problem)
{
    if (exchange->body_size + size > exchange->body_capacity &&
        !make_room(exchange, exchange->body_size + size, problem))
        return false;
    if (size)
        memcpy(exchange->body + exchange->body_size, bytes, size);
    exchange->body_size += size;
    return true;
}

static bool refuse_gzip(struct problem *problem)
{
    return problem_set(problem, FAULT_BAD_REQUEST,
                       "the body is not whole gzip data, although Content-Encoding says so");
}

/* Unpacked as it comes, so that the body's limits hold for the result. A piece grows at most 1032-fold. */
static bool append_gunzipped(struct exchange *exchange, const char *piece, size_t size,
                             struct problem *problem)
{
    uint8_t plain[16 << 10];
    if (!check_body_size(exchange->server, exchange->packed_size += size, problem))
        return false;
    gzip_feed(exchange->gzip, (const uint8_t *)piece, size);
    for (size_t written = sizeof plain; written == sizeof plain;)
        if (!(gzip_read(exchange->gzip, plain, sizeof plain, &written) || refuse_gzip(problem)) ||
            !append(exchange, plain, written, problem))
            return false;
    return true;
}

static enum MHD_Result take_piece(struct exchange *exchange, const char *piece, size_t *piece_size)
{
    struct problem problem = {0};
    if (!(exchange->gzip ? append_gunzipped(exchange, piece, *piece_size, &problem)
                         : append(exchange, piece, *piece_size, &problem)))
        return refuse_midway(exchange, &problem);
    *piece_size = 0;
    return MHD_YES;
}

static void end_gzip(struct exchange *exchange)
{
    struct problem problem = {0};
    bool whole = !exchange->packed_size || gzip_is_whole(exchange->gzip) || refuse_gzip(&problem);
    gzip_reader_destroy(exchange->gzip);
    exchange->gzip = NULL;
    if (!whole)
        exchange_reply_problem(exchange, &problem);
}

/* Only a network thread may suspend, and a handler may reply before or after it does; the lock tells which.
 */
static enum MHD_Result call_handler(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    if (exchange->gzip)
        end_gzip(exchange);
    pthread_mutex_lock(&server->lock);
    if (exchange->state == EXCHANGE_RECEIVING) {
        if (server->stopping || exchange->connection->timed_out) {
            pthread_mutex_unlock(&server->lock);
            return MHD_NO;
        }
        exchange->state = EXCHANGE_HANDLING;
        exchange->connection->deadline_ns = CLOCK_NEVER;
        server->handling_count++;
        if (exchange->route->flags & ROUTE_BLOCKING) {
            blocking_add(exchange);
        } else {
            pthread_mutex_unlock(&server->lock);
            exchange->route->handle(server->service, exchange);
            pthread_mutex_lock(&server->lock);
        }
    }
    bool replied = exchange->state == EXCHANGE_REPLIED;
    if (!replied) {
        exchange->suspended = true;
        MHD_suspend_connection(exchange->handle);
        watch_closely(server);
    }
    pthread_mutex_unlock(&server->lock);
    return replied ? send_reply(exchange) : MHD_YES;
}

enum MHD_Result receive_request(void *server, struct MHD_Connection *handle, const char *target,
                                const char *method, const char *version, const char *piece,
                                size_t *piece_size, void **state)
{
    (void)version;
    if (*state)
        return *piece_size ? take_piece(*state, piece, piece_size) : call_handler(*state);
    *state = open_exchange(server, handle, screen_path(target), method);
    return *state ? screen_request(*state, target) : MHD_NO;
}

/* The query is left out, in case a client puts a secret there. */
static void log_exchange(const struct exchange *exchange)
{
    static const char *const phase_keys[PHASE_COUNT] = {"queue_ms", "parse_ms", "render_ms", "encode_ms"};
    struct log_line line;
    log_begin(&line, exchange->fault == FAULT_INTERNAL ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "request");
    log_text(&line, "request_id", exchange->id);
    log_text(&line, "client", exchange->connection->client);
    log_text(&line, "method", exchange->method);
    log_text(&line, "path", exchange->path);
    log_number(&line, "status", exchange->status);
    log_text(&line, "code", exchange->fault ? fault_name(exchange->fault) : NULL);
    log_number(&line, "request_bytes", (double)exchange->body_size);
    log_number(&line, "reply_bytes", (double)exchange->reply_size);
    log_number(&line, "duration_ms", clock_ms(clock_now_ns() - exchange->arrived_ns));
    for (int phase = 0; exchange->timed && phase < PHASE_COUNT; phase++)
        log_number(&line, phase_keys[phase], exchange->phase_ms[phase]);
    log_end(&line);
}

static void free_exchange(struct exchange *exchange)
{
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    if (exchange->release)
        exchange->release(exchange->release_context);
    gzip_reader_destroy(exchange->gzip);
    form_free(&exchange->form);
    free(exchange->parts);
    free(exchange->options);
    free(exchange->body);
    if (exchange->body_capacity)
        pool_release(exchange->server->service->pool, exchange->body_capacity);
    free(exchange);
}

void receive_end(void *server, struct MHD_Connection *handle, void **state,
                 enum MHD_RequestTerminationCode why)
{
    (void)handle;
    struct http_server *self = server;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    *state = NULL;
    struct connection *connection = exchange->connection;
    /* There is no telling when the next request begins, so its headers may take the idle time too. */
    int64_t seconds = self->settings->max_idle_seconds + self->settings->max_upload_seconds;
    pthread_mutex_lock(&self->lock);
    bool slow = connection->timed_out || why == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED;
    bool hung_up = exchange->abandoned && !self->stopping;
    connection->exchange = NULL;
    connection->deadline_ns = clock_now_ns() + seconds * NS_PER_SECOND;
    self->exchange_count--;
    pthread_mutex_unlock(&self->lock);

    if (!exchange->status || hung_up) {
        exchange->fault = slow ? FAULT_SLOW_UPLOAD : FAULT_NONE;
        exchange->status = slow ? fault_status(FAULT_SLOW_UPLOAD) : STATUS_CLIENT_GONE;
    }
    metrics_count_request(exchange->status, exchange->fault);
    log_exchange(exchange);
    free_exchange(exchange);
}
