/* The HTTP server's insides. Network threads are libmicrohttpd's, and each connection belongs to one of them.
 * One mutex guards the lists and the fields marked as shared; it is taken before the pool's, never after.
 *
 *   server.c    start, drain and stop; connections
 *   receive.c   a request from its headers to its handler, and its end
 *   screen.c    the checks of its headers
 *   exchange.c  the request as handlers see it
 *   reply.c     replies
 *   blocking.c  the threads of blocking handlers, and deferred requests
 *   watch.c     hang-ups, slow clients and closing sockets */
#pragma once

#include "server/base/clock.h"
#include "server/http/access.h"
#include "server/http/multipart.h"
#include "server/http/server.h"
#include "server/http/url.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum { BLOCKING_THREADS = 16, MAX_LINGERERS = 128, PATH_TEXT_BYTES = 256 };

struct connection {
    LIST_ENTRY(connection) link;
    int socket;
    char client[INET6_ADDRSTRLEN];
    bool lingers; /* it closes with its request unread */

    /* Shared. */
    bool excess; /* past max_connections */
    struct exchange *exchange;
    int64_t deadline_ns; /* for the client's present transfer */
    bool timed_out;
};

enum exchange_state { EXCHANGE_RECEIVING, EXCHANGE_HANDLING, EXCHANGE_DEFERRED, EXCHANGE_REPLIED };

struct exchange {
    struct http_server *server;
    struct MHD_Connection *handle;
    struct connection *connection;
    const struct route *route;
    int64_t arrived_ns;
    const char *origin; /* the header, or NULL */
    char id[65], method[16], path[PATH_TEXT_BYTES], subject[PATH_TEXT_BYTES];

    uint8_t *body;
    size_t body_size, body_capacity, declared_size, packed_size;
    struct gzip_reader *gzip; /* for a Content-Encoding */
    struct form form;
    struct api_part *parts;
    struct api_option *options;

    /* Shared. */
    enum exchange_state state;
    bool suspended;
    atomic_bool abandoned;
    void (*abandon)(void *context);
    void *abandon_context;
    TAILQ_ENTRY(exchange) blocking_link;
    uint64_t wakes_seen;
    size_t deferred_topic;
    int64_t deferred_until_ns;

    struct MHD_Response *response;
    int status;
    enum fault fault;
    uint64_t reply_size;
    bool not_modified, timed;
    double phase_ms[PHASE_COUNT];
    void (*release)(void *context);
    void *release_context;
    size_t headers_size;
    char headers[8192]; /* names and values, each ending in NUL; last, as it is not zeroed */
};

struct http_server {
    struct service *service;
    const struct settings *settings;
    const struct route *routes;
    struct access access;
    char *tls_cert, *tls_key;
    int listener;
    struct MHD_Daemon *daemon;
    _Atomic uint64_t next_id;

    pthread_mutex_t lock;
    LIST_HEAD(, connection) connections;
    int64_t connection_count; /* without the excess ones */
    size_t exchange_count, handling_count;
    bool stopping; /* no more handlers start */
    bool closing;  /* the threads end */

    TAILQ_HEAD(, exchange) blocking_list;
    pthread_cond_t blocking_added;
    pthread_t blocking_threads[BLOCKING_THREADS];
    int blocking_thread_count, blocking_count; /* exchanges are counted until their handlers return */

    pthread_t watcher;
    bool has_watcher, watcher_idle, recently_busy;
    pthread_cond_t watcher_needed;
    struct {
        int socket;
        int64_t until_ns;
    } lingerers[MAX_LINGERERS];
    int lingerer_count;
};

/* receive.c: libmicrohttpd's callbacks. */
enum MHD_Result receive_request(void *server, struct MHD_Connection *handle, const char *target,
                                const char *method, const char *version, const char *piece,
                                size_t *piece_size, void **state);
void receive_end(void *server, struct MHD_Connection *handle, void **state,
                 enum MHD_RequestTerminationCode why);

/* screen.c. `target` is from the request line: a path, or a whole URL. */
const char *screen_path(const char *target);
/* After a failure the connection must close. */
bool screen_framing(const struct exchange *exchange, struct problem *problem);
bool screen_caller(const struct exchange *exchange, const char *target, struct problem *problem);

/* reply.c. libmicrohttpd cannot reply in the middle of a request, so this gives the whole text of a last
 * reply, for writing to the socket. Returns its size. `exchange` is NULL if the headers are not in yet. */
size_t reply_format_last(const struct exchange *exchange, const struct problem *problem, char *text,
                         size_t capacity);

/* The rest are called with the lock held, except those that join threads. */

/* blocking.c*/
bool blocking_start(struct http_server *server);
void blocking_add(struct exchange *exchange);
/* Has a deferred exchange handled again if its wait is over. */
void blocking_check_deferred(struct exchange *exchange, int64_t now_ns);
void blocking_stop(struct http_server *server);

/* watch.c */
void *watch_connections(void *server);
/* Makes the watcher look often for a while. */
void watch_closely(struct http_server *server);
void watch_abandon(struct exchange *exchange);
/* Reads and drops what the client still sends after libmicrohttpd has closed this socket. */
void watch_linger(struct http_server *server, int socket);
