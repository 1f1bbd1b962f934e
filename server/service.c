#include "server/service.h"

#include <stdlib.h>

bool service_open(struct service *service, const struct settings *settings, struct problem *problem)
{
    *service = (struct service){.settings = settings};
    char *asset_dir;
    if (asprintf(&asset_dir, "%s/assets", settings->data_dir) < 0)
        return problem_out_of_memory(problem);
    service->asset_dir = asset_dir;
    service->api = api_create(&(struct api_config){.limits = settings->limits,
                                                   .cache_bytes = (size_t)settings->cache_mib << 20,
                                                   .asset_dir = asset_dir});
    service->pool = pool_create(&(struct pool_config){
        .threads = (int)settings->threads,
        .queue_size = (size_t)settings->queue_size,
        .memory_bytes = (size_t)(settings->memory_limit - settings->cache_mib) << 20,
        .simd = settings->simd_level,
    });
    return (service->api && service->pool) ||
           problem_set(problem, FAULT_UNAVAILABLE, "cannot start: memory or threads ran out");
}

void service_close(struct service *service)
{
    pool_destroy(service->pool);
    if (service->api)
        api_destroy(service->api);
    free(service->asset_dir);
}
