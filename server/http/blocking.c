/* Blocking handlers run on threads of their own, so that a slow disk or store delays neither the network nor
 * the renders. A long poll holds none of them: it is deferred, and the watcher sends it back here.
 *
 * A wake only stamps its topic's place in a table with a rising number. So it needs no lock and no list of
 * waiters, and one that comes before the deferral begins still counts. */
#include "server/base/thread.h"
#include "server/http/state.h"

#include <isa-l/crc64.h>
#include <string.h>
#include <sys/param.h>

enum { TOPIC_PLACES = 1024 };
static _Atomic uint64_t wake_count, last_wakes[TOPIC_PLACES];

static size_t topic_place(const char *topic)
{
    return crc64_ecma_refl(0, (const uint8_t *)topic, strlen(topic)) % TOPIC_PLACES;
}

static void *run_handlers(void *context)
{
    struct http_server *server = context;
    pthread_mutex_lock(&server->lock);
    while (!server->closing) {
        struct exchange *exchange = TAILQ_FIRST(&server->blocking_list);
        if (!exchange) {
            pthread_cond_wait(&server->blocking_added, &server->lock);
            continue;
        }
        TAILQ_REMOVE(&server->blocking_list, exchange, blocking_link);
        exchange->wakes_seen = wake_count;
        pthread_mutex_unlock(&server->lock);
        exchange->route->handle(server->service, exchange);
        pthread_mutex_lock(&server->lock);
        server->blocking_count--;
    }
    pthread_mutex_unlock(&server->lock);
    return NULL;
}

bool blocking_start(struct http_server *server)
{
    bool started = server->blocking_thread_count < BLOCKING_THREADS &&
                   thread_start(&server->blocking_threads[server->blocking_thread_count], "handler",
                                run_handlers, server);
    server->blocking_thread_count += started;
    return started;
}

void blocking_add(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    TAILQ_INSERT_TAIL(&server->blocking_list, exchange, blocking_link);
    if (++server->blocking_count > server->blocking_thread_count)
        blocking_start(server);
    pthread_cond_signal(&server->blocking_added);
}

void blocking_stop(struct http_server *server)
{
    for (int i = 0; i < server->blocking_thread_count; i++)
        pthread_join(server->blocking_threads[i], NULL);
}

static bool must_not_wait(const struct exchange *exchange)
{
    return exchange->abandoned || exchange->server->service->draining;
}

void blocking_check_deferred(struct exchange *exchange, int64_t now_ns)
{
    if (now_ns >= exchange->deferred_until_ns ||
        last_wakes[exchange->deferred_topic] > exchange->wakes_seen || must_not_wait(exchange)) {
        exchange->state = EXCHANGE_HANDLING;
        blocking_add(exchange);
    }
}

void exchange_defer(struct exchange *exchange, const char *topic, int64_t delay_ms)
{
    struct http_server *server = exchange->server;
    pthread_mutex_lock(&server->lock);
    exchange->state = EXCHANGE_DEFERRED;
    exchange->deferred_topic = topic_place(topic);
    exchange->deferred_until_ns = clock_now_ns() + delay_ms * NS_PER_MS;
    pthread_mutex_unlock(&server->lock);
}

int64_t exchange_wait_left_ms(const struct exchange *exchange, int64_t wait_ms)
{
    int64_t left_ms = wait_ms - (clock_now_ns() - exchange->arrived_ns) / NS_PER_MS;
    return must_not_wait(exchange) ? 0 : MAX(left_ms, 0);
}

void exchange_wake(const char *topic)
{
    last_wakes[topic_place(topic)] = ++wake_count;
}
