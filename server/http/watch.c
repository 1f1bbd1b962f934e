/* What libmicrohttpd does not watch: a client that hangs up while its connection is suspended, and one that
 * drips bytes to outlive the idle timeout. One thread looks over all connections on a tick, which costs a
 * request no system call. With nothing suspended the tick is slow, and with no connection there is none.
 *
 * It also keeps reading from clients that were refused before their body was in. Closing such a socket would
 * reset the connection, and the client would get a broken pipe in place of the reason. */
#include "server/http/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#define LINGER_TICK_NS (1 * NS_PER_MS)
#define CLOSE_TICK_NS (10 * NS_PER_MS)
#define IDLE_TICK_NS (500 * NS_PER_MS)
#define LINGER_NS (10 * NS_PER_SECOND)

enum { POLL_BATCH = 256 };

struct poll_batch {
    struct pollfd sockets[POLL_BATCH];
    struct exchange *exchanges[POLL_BATCH]; /* NULL unless the connection is suspended */
    nfds_t count;
};

void watch_closely(struct http_server *server)
{
    server->recently_busy = true;
    if (server->watcher_idle)
        pthread_cond_signal(&server->watcher_needed);
}

void watch_abandon(struct exchange *exchange)
{
    if (exchange->abandoned || exchange->state == EXCHANGE_REPLIED)
        return;
    exchange->abandoned = true;
    if (exchange->abandon)
        exchange->abandon(exchange->abandon_context);
}

void exchange_on_abandon(struct exchange *exchange, void (*abandon)(void *context), void *context)
{
    pthread_mutex_lock(&exchange->server->lock);
    exchange->abandon = abandon;
    exchange->abandon_context = context;
    if (abandon && exchange->abandoned)
        abandon(context);
    pthread_mutex_unlock(&exchange->server->lock);
}

static void find_hang_ups(struct poll_batch *batch)
{
    nfds_t count = batch->count && poll(batch->sockets, batch->count, 0) > 0 ? batch->count : 0;
    for (nfds_t i = 0; i < count; i++) {
        if (!batch->sockets[i].revents)
            continue;
        /* libmicrohttpd's epoll is edge-triggered, and misses an end that came along with the last bytes.
         * This makes a new edge and drops nothing that is unread. */
        if (batch->exchanges[i])
            watch_abandon(batch->exchanges[i]);
        else
            shutdown(batch->sockets[i].fd, SHUT_RD);
    }
    batch->count = 0;
}

/* The network thread sees the socket end and cleans up. A TLS session is its own, so that gets no reason. */
static void cut_off(struct http_server *server, struct connection *connection)
{
    if (!server->tls_cert && (!connection->exchange || connection->exchange->state == EXCHANGE_RECEIVING)) {
        struct problem problem = {0};
        char text[2048];
        problem_set(&problem, FAULT_SLOW_UPLOAD, "the request did not arrive within %" PRId64 " seconds (%s)",
                    server->settings->max_upload_seconds, setting_mention("max_upload_seconds").text);
        send(connection->socket, text, reply_format_last(connection->exchange, &problem, text, sizeof text),
             MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    shutdown(connection->socket, SHUT_RDWR);
    connection->timed_out = true;
    connection->deadline_ns = CLOCK_NEVER;
}

static void check_connections(struct http_server *server, int64_t now_ns)
{
    struct poll_batch batch;
    batch.count = 0;
    struct connection *connection;
    LIST_FOREACH(connection, &server->connections, link)
    {
        struct exchange *exchange = connection->exchange;
        if (now_ns >= connection->deadline_ns)
            cut_off(server, connection);
        bool waiting = exchange && exchange->suspended && exchange->state != EXCHANGE_REPLIED;
        if (waiting && exchange->state == EXCHANGE_DEFERRED)
            blocking_check_deferred(exchange, now_ns);
        batch.sockets[batch.count] = (struct pollfd){.fd = connection->socket, .events = POLLRDHUP};
        batch.exchanges[batch.count++] = waiting ? exchange : NULL;
        if (batch.count == POLL_BATCH)
            find_hang_ups(&batch);
    }
    find_hang_ups(&batch);
}

void watch_linger(struct http_server *server, int socket)
{
    int copy = server->lingerer_count < MAX_LINGERERS ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    shutdown(copy, SHUT_WR);
    server->lingerers[server->lingerer_count].socket = copy;
    server->lingerers[server->lingerer_count++].until_ns = clock_now_ns() + LINGER_NS;
    watch_closely(server);
}

/* With MSG_TRUNC, TCP drops the bytes and never touches the buffer. */
static void check_lingerers(struct http_server *server, int64_t now_ns)
{
    static char untouched[1 << 20];
    for (int i = server->lingerer_count - 1; i >= 0; i--) {
        ssize_t count =
            recv(server->lingerers[i].socket, untouched, sizeof untouched, MSG_TRUNC | MSG_DONTWAIT);
        if ((count > 0 || (count < 0 && errno == EAGAIN)) && now_ns < server->lingerers[i].until_ns)
            continue;
        close(server->lingerers[i].socket);
        server->lingerers[i] = server->lingerers[--server->lingerer_count];
    }
}

void *watch_connections(void *server)
{
    struct http_server *self = server;
    pthread_mutex_lock(&self->lock);
    while (!self->closing) {
        int64_t now_ns = clock_now_ns();
        check_connections(self, now_ns);
        check_lingerers(self, now_ns);
        self->watcher_idle = !self->recently_busy && !self->handling_count && !self->lingerer_count;
        self->recently_busy = false;
        int64_t tick_ns = self->lingerer_count ? LINGER_TICK_NS
                          : self->watcher_idle ? IDLE_TICK_NS
                                               : CLOSE_TICK_NS;
        bool nothing_to_watch = self->watcher_idle && LIST_EMPTY(&self->connections);
        clock_wait(&self->watcher_needed, &self->lock, nothing_to_watch ? CLOCK_NEVER : now_ns + tick_ns);
    }
    check_lingerers(self, CLOCK_NEVER);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}
