/* Starting, draining and stopping, and the life of a connection. state.h has the map. */
#include "server/base/log.h"
#include "server/base/stream.h"
#include "server/base/thread.h"
#include "server/http/address.h"
#include "server/http/state.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    CORES_PER_NETWORK_THREAD = 4,
    /* libmicrohttpd leaves clients past its limit unanswered, so it admits this many more to be told why. */
    EXCESS_CONNECTIONS = 128,
    MAX_PEM_BYTES = 1 << 20,
};

static struct connection *open_connection(struct http_server *server, struct MHD_Connection *handle)
{
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return NULL;
    connection->socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct socket_name client =
        address_describe(MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    memcpy(connection->client, client.host, sizeof connection->client);

    pthread_mutex_lock(&server->lock);
    connection->excess = server->connection_count >= server->settings->max_connections;
    int64_t seconds = MIN(server->settings->max_upload_seconds, connection->excess ? 2 : INT64_MAX);
    connection->deadline_ns = clock_now_ns() + seconds * NS_PER_SECOND;
    server->connection_count += !connection->excess;
    if (LIST_EMPTY(&server->connections))
        watch_closely(server);
    LIST_INSERT_HEAD(&server->connections, connection, link);
    pthread_mutex_unlock(&server->lock);
    metrics_add(METRIC_CONNECTIONS, 1);
    return connection;
}

static void close_connection(struct http_server *server, struct connection *connection)
{
    pthread_mutex_lock(&server->lock);
    LIST_REMOVE(connection, link);
    server->connection_count -= !connection->excess;
    if (connection->lingers)
        watch_linger(server, connection->socket);
    pthread_mutex_unlock(&server->lock);
    metrics_add(METRIC_CONNECTIONS, -1);
    free(connection);
}

static void note_connection(void *server, struct MHD_Connection *handle, void **connection,
                            enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *connection = open_connection(server, handle);
    else if (*connection)
        close_connection(server, *connection);
}

static bool read_pem(const char *setting, const char *path, char **text, struct problem *problem)
{
    size_t size;
    if (!path)
        return problem_set(problem, FAULT_BAD_REQUEST, "%s is not set, and HTTPS needs both files", setting);
    *text = stream_read_file(path, MAX_PEM_BYTES, &size);
    return *text ||
           problem_set(problem, FAULT_BAD_REQUEST, "%s: cannot read %s: %s", setting, path, strerror(errno));
}

/* libmicrohttpd would only say that it failed to start. */
static bool check_key_pair(char *cert, char *key, struct problem *problem)
{
    gnutls_certificate_credentials_t credentials;
    int error = gnutls_certificate_allocate_credentials(&credentials);
    if (!error) {
        error = gnutls_certificate_set_x509_key_mem(
            credentials, &(gnutls_datum_t){(uint8_t *)cert, strlen(cert)},
            &(gnutls_datum_t){(uint8_t *)key, strlen(key)}, GNUTLS_X509_FMT_PEM);
        gnutls_certificate_free_credentials(credentials);
    }
    return error >= 0 || problem_set(problem, FAULT_BAD_REQUEST,
                                     "tls-cert and tls-key are not a PEM certificate and its key: %s",
                                     gnutls_strerror(error));
}

static bool load_tls(struct http_server *server, struct problem *problem)
{
    const struct settings *settings = server->settings;
    return (!settings->tls_cert && !settings->tls_key) ||
           (read_pem("tls-cert", settings->tls_cert, &server->tls_cert, problem) &&
            read_pem("tls-key", settings->tls_key, &server->tls_key, problem) &&
            check_key_pair(server->tls_cert, server->tls_key, problem));
}

static struct socket_name bound_name(const struct http_server *server)
{
    struct sockaddr_storage address = {0};
    getsockname(server->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return address_describe((struct sockaddr *)&address);
}

struct http_server *http_server_create(struct service *service, const struct route *routes,
                                       struct problem *problem)
{
    struct http_server *server = malloc(sizeof *server);
    if (!server) {
        problem_out_of_memory(problem);
        return NULL;
    }
    uint64_t first_id = 0; /* random, so that a fleet's request ids differ */
    if (getrandom(&first_id, sizeof first_id, 0) < 0)
        first_id = (uint64_t)clock_now_ns();
    *server = (struct http_server){
        .service = service,
        .settings = service->settings,
        .routes = routes,
        .listener = -1,
        .next_id = first_id,
        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
        .blocking_list = TAILQ_HEAD_INITIALIZER(server->blocking_list),
        .blocking_added = PTHREAD_COND_INITIALIZER,
        .watcher_needed = PTHREAD_COND_INITIALIZER,
    };
    if (access_load(&server->access, server->settings, problem) && load_tls(server, problem))
        server->listener = address_listen(server->settings->listen, problem);
    if (server->listener >= 0) {
        server->access.on_loopback = bound_name(server).loopback;
        return server;
    }
    http_server_destroy(server);
    return NULL;
}

static struct MHD_Daemon *start_daemon(struct http_server *server)
{
    const struct settings *settings = server->settings;
    intptr_t threads = MIN(howmany(settings->threads, CORES_PER_NETWORK_THREAD), 16);
    struct MHD_OptionItem options[12] = {
        {MHD_OPTION_LISTEN_SOCKET, server->listener, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)note_connection, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)receive_end, server},
        {MHD_OPTION_CONNECTION_LIMIT, settings->max_connections + EXCESS_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, settings->max_idle_seconds, NULL},
    };
    struct MHD_OptionItem *next = options;
    while (next->option != MHD_OPTION_END)
        next++;
    if (threads > 1)
        *next++ = (struct MHD_OptionItem){MHD_OPTION_THREAD_POOL_SIZE, threads, NULL};
    if (server->tls_cert) {
        *next++ = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_CERT, 0, server->tls_cert};
        *next++ = (struct MHD_OptionItem){MHD_OPTION_HTTPS_MEM_KEY, 0, server->tls_key};
        *next = (struct MHD_OptionItem){MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"};
    }
    unsigned flags =
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (server->tls_cert ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, NULL, NULL, receive_request, server, MHD_OPTION_ARRAY, options,
                            MHD_OPTION_END);
}

static void announce(const struct http_server *server)
{
    struct socket_name name = bound_name(server);
    char url[128];
    snprintf(url, sizeof url, strchr(name.host, ':') ? "%s://[%s]:%d" : "%s://%s:%d",
             server->tls_cert ? "https" : "http", name.host, name.port);

    struct log_line line;
    log_begin(&line, LOG_LEVEL_INFO, "listening");
    log_text(&line, "url", url);
    log_text(&line, "version", RASTERD_VERSION);
    log_text(&line, "simd", simd_name(server->settings->simd_level));
    log_number(&line, "threads", (double)server->settings->threads);
    log_number(&line, "memory_limit_mib", (double)server->settings->memory_limit);
    log_end(&line);
    if (!name.loopback && !server->access.token_count)
        log_message(LOG_LEVEL_WARNING,
                    "%s is beyond loopback and no token is set, so whoever can reach it can use it (%s)", url,
                    setting_mention("token").text);
}

bool http_server_start(struct http_server *server, struct problem *problem)
{
    server->has_watcher = thread_start(&server->watcher, "watcher", watch_connections, server);
    if (!server->has_watcher || !blocking_start(server) || !(server->daemon = start_daemon(server)))
        return problem_set(problem, FAULT_UNAVAILABLE,
                           "cannot start the HTTP server: memory, threads or files ran out");
    announce(server);
    return true;
}

void http_server_drain(struct http_server *server)
{
    server->service->draining = true;
}

bool http_server_is_idle(struct http_server *server)
{
    pthread_mutex_lock(&server->lock);
    bool idle = !server->exchange_count;
    pthread_mutex_unlock(&server->lock);
    return idle;
}

/* libmicrohttpd aborts if it is stopped with a connection suspended, so every handler must reply first. Their
 * replies then get a moment to go out. */
static void abandon_exchanges(struct http_server *server)
{
    pthread_mutex_lock(&server->lock);
    server->stopping = true;
    struct connection *connection;
    LIST_FOREACH(connection, &server->connections, link)
    if (connection->exchange)
        watch_abandon(connection->exchange);
    int64_t give_up_ns = clock_now_ns() + NS_PER_SECOND;
    while (server->handling_count || (server->exchange_count && clock_now_ns() < give_up_ns)) {
        pthread_mutex_unlock(&server->lock);
        usleep(2000);
        pthread_mutex_lock(&server->lock);
    }
    pthread_mutex_unlock(&server->lock);
}

void http_server_destroy(struct http_server *server)
{
    if (!server)
        return;
    http_server_drain(server);
    abandon_exchanges(server);
    if (server->daemon)
        MHD_stop_daemon(server->daemon); /* which closes the listener */
    else if (server->listener >= 0)
        close(server->listener);

    pthread_mutex_lock(&server->lock);
    server->closing = true;
    pthread_cond_signal(&server->watcher_needed);
    pthread_cond_broadcast(&server->blocking_added);
    pthread_mutex_unlock(&server->lock);
    if (server->has_watcher)
        pthread_join(server->watcher, NULL);
    blocking_stop(server);

    access_free(&server->access);
    free(server->tls_cert);
    free(server->tls_key);
    free(server);
}
