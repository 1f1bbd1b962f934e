/* Blocking handlers run on threads of their own, so that a slow disk or store delays neither the network nor
 * the renders. A long poll holds none of them: it naps, and the watcher sends it back here.
 *
 * A wake only stamps its topic's place in a table with a rising number. So it needs no lock and no list of
 * nappers, and one that comes before the nap begins still counts. */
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

static void *run_errands(void *context)
{
    struct http_server *server = context;
    pthread_mutex_lock(&server->lock);
    while (!server->closing) {
        struct exchange *exchange = TAILQ_FIRST(&server->errands);
        if (!exchange) {
            pthread_cond_wait(&server->errand_added, &server->lock);
            continue;
        }
        TAILQ_REMOVE(&server->errands, exchange, errand_link);
        exchange->wakes_seen = wake_count;
        pthread_mutex_unlock(&server->lock);
        exchange->route->handle(server->service, exchange);
        pthread_mutex_lock(&server->lock);
        server->errand_count--;
    }
    pthread_mutex_unlock(&server->lock);
    return NULL;
}

bool errands_start(struct http_server *server)
{
    bool started =
        server->errand_thread_count < ERRAND_THREADS &&
        thread_start(&server->errand_threads[server->errand_thread_count], "errand", run_errands, server);
    server->errand_thread_count += started;
    return started;
}

void errands_add(struct exchange *exchange)
{
    struct http_server *server = exchange->server;
    TAILQ_INSERT_TAIL(&server->errands, exchange, errand_link);
    if (++server->errand_count > server->errand_thread_count)
        errands_start(server);
    pthread_cond_signal(&server->errand_added);
}

void errands_stop(struct http_server *server)
{
    for (int i = 0; i < server->errand_thread_count; i++)
        pthread_join(server->errand_threads[i], NULL);
}

static bool out_of_patience(const struct exchange *exchange)
{
    return exchange->abandoned || exchange->server->service->draining;
}

void errands_check_nap(struct exchange *exchange, int64_t now_ns)
{
    if (now_ns >= exchange->nap_end_ns || last_wakes[exchange->nap_topic] > exchange->wakes_seen ||
        out_of_patience(exchange)) {
        exchange->state = EXCHANGE_HANDLING;
        errands_add(exchange);
    }
}

void exchange_nap(struct exchange *exchange, const char *topic, int64_t nap_ms)
{
    struct http_server *server = exchange->server;
    pthread_mutex_lock(&server->lock);
    exchange->state = EXCHANGE_NAPPING;
    exchange->nap_topic = topic_place(topic);
    exchange->nap_end_ns = clock_now_ns() + nap_ms * NS_PER_MS;
    pthread_mutex_unlock(&server->lock);
}

int64_t exchange_patience_ms(const struct exchange *exchange, int64_t wait_ms)
{
    int64_t left_ms = wait_ms - (clock_now_ns() - exchange->arrived_ns) / NS_PER_MS;
    return out_of_patience(exchange) ? 0 : MAX(left_ms, 0);
}

void exchange_wake(const char *topic)
{
    last_wakes[topic_place(topic)] = ++wake_count;
}
