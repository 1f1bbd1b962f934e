/* The probes and the metrics. */
#include "server/jobs/jobs.h"
#include "server/routes/routes.h"

#include <string.h>

static void reply_with_constant(struct exchange *exchange, const char *json)
{
    exchange_add_header(exchange, "Cache-Control", "no-store");
    exchange_reply(exchange, 200, "application/json", (struct bytes){(const uint8_t *)json, strlen(json)},
                   NULL, NULL);
}

void route_health(struct service *service, struct exchange *exchange)
{
    (void)service;
    reply_with_constant(exchange, "{\"status\": \"ok\", \"version\": \"" RASTERD_VERSION "\"}\n");
}

/* A daemon that cannot take jobs stays ready, or an orchestrator would stop the synchronous renders of a
 * whole fleet too. Not so one that has never seen the fleet's volume: the others can serve what it cannot. */
void route_readiness(struct service *service, struct exchange *exchange)
{
    struct problem problem = {0};
    if (service->draining) {
        exchange_reply_fault(exchange, FAULT_UNAVAILABLE, "the daemon is shutting down");
    } else if (jobs_available(service->jobs, &problem)) {
        reply_with_constant(exchange, "{\"status\": \"ready\", \"jobs\": \"available\"}\n");
    } else if (jobs_never_had_volume(service->jobs)) {
        exchange_reply_problem(exchange, &problem);
    } else {
        reply_with_constant(
            exchange,
            problem.fault == FAULT_STORAGE_FULL
                ? "{\"status\": \"ready\", \"jobs\": \"unavailable\", \"code\": \"storage_full\"}\n"
                : "{\"status\": \"ready\", \"jobs\": \"unavailable\", \"code\": \"unavailable\"}\n");
    }
}

static void sample_gauges(const struct service *service)
{
    struct pool_stats pool = pool_stats(service->pool);
    struct api_stats api = api_stats(service->api);
    metrics_set(METRIC_QUEUE_DEPTH, (int64_t)pool.queued);
    metrics_set(METRIC_RENDERS_RUNNING, (int64_t)pool.running);
    metrics_set(METRIC_THREADS, service->settings->threads);
    metrics_set(METRIC_MEMORY_USED, (int64_t)pool.used_bytes);
    metrics_set(METRIC_MEMORY_LIMIT, service->settings->memory_limit << 20);
    metrics_set(METRIC_JOB_QUOTA, service->settings->job_quota_mib << 20);
    metrics_set(METRIC_CACHE_HITS, (int64_t)api.cache_hits);
    metrics_set(METRIC_CACHE_MISSES, (int64_t)api.cache_misses);
    metrics_set(METRIC_CACHE_BYTES, (int64_t)api.cache_bytes);
}

void route_metrics(struct service *service, struct exchange *exchange)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        sample_gauges(service);
        metrics_write(out);
        fclose(out);
    }
    exchange_reply_text(exchange, 200, "text/plain; version=0.0.4; charset=utf-8", text);
}
