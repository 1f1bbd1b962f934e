#include "server/service/service.h"

#include "server/base/clock.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

bool service_open(struct service *service, const struct settings *settings, struct problem *problem)
{
    *service = (struct service){.settings = settings};
    if (settings->addresses_limited) /* glibc reserves 64 MiB of them for each further heap */
        mallopt(M_ARENA_MAX, 1);
    char *asset_dir;
    if (asprintf(&asset_dir, "%s/assets", settings->data_dir) < 0)
        return problem_out_of_memory(problem);
    service->asset_dir = asset_dir;
    service->api = api_create(&(struct api_config){.limits = settings->limits,
                                                   .cache_bytes = (size_t)settings->cache_mib << 20,
                                                   .asset_dir = asset_dir,
                                                   .interprets = !settings->native_shaders});
    service->pool = pool_create(&(struct pool_config){
        .threads = (int)settings->threads,
        .queue_size = (size_t)settings->queue_size,
        .memory_bytes = (size_t)(settings->memory_limit - settings->cache_mib) << 20,
        .simd = settings->simd_level,
        .quick_ns = 100 * NS_PER_MS,
        .addresses_limited = settings->addresses_limited,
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

struct api_request service_request(const struct service *service, enum api_action action)
{
    const struct settings *settings = service->settings;
    return (struct api_request){.action = action,
                                .library = settings->library,
                                .max_upload_bytes = (size_t)settings->max_body_mib << 20,
                                .max_parts = (size_t)settings->max_parts};
}

bool service_lacks_memory(const struct service *service, enum pool_outcome outcome, struct problem *problem)
{
    int64_t limit_mib = service->settings->memory_limit;
    if (outcome == POOL_TOO_LARGE)
        return problem_set(problem, FAULT_OVER_LIMIT,
                           "the scene needs more memory than the limit of %" PRId64 " MiB leaves it (%s)",
                           limit_mib, setting_mention("memory_limit").text);
    return problem_set(problem, FAULT_QUEUE_FULL,
                       "other requests hold too much of the %" PRId64 " MiB of memory (%s)", limit_mib,
                       setting_mention("memory_limit").text);
}

static bool reserve(void *context, size_t total_bytes)
{
    struct parsed_scene *scene = context;
    if (total_bytes <= scene->reserved_bytes)
        return true;
    scene->refusal = pool_reserve(scene->pool, total_bytes - scene->reserved_bytes,
                                  scene->held_bytes + scene->reserved_bytes);
    if (scene->refusal != POOL_OK)
        return false;
    if (scene->reserved_bytes) /* the pool counts reservations, and this is still one */
        pool_unreserve(scene->pool, 0);
    scene->reserved_bytes = total_bytes;
    return true;
}

/* What it needs shows only as it is unpacked. */
static void parse_packed(const struct service *service, const struct api_request *request,
                         struct parsed_scene *scene, struct problem *problem)
{
    struct runner runner = runner_serial();
    struct workspace work = {arena_create_in_blocks((size_t)service->settings->memory_limit << 20, 1 << 20),
                             &runner, service->settings->simd_level};
    if (!work.arena) {
        problem_out_of_memory(problem);
        return;
    }
    arena_set_guard(work.arena, reserve, scene);
    scene->request = api_parse_within(service->api, request, &work, &scene->outline, problem);
    arena_destroy(work.arena);
}

bool service_parse_scene(const struct service *service, const struct api_request *request,
                         struct parsed_scene *scene, struct problem *problem)
{
    *scene =
        (struct parsed_scene){.pool = service->pool, .held_bytes = request->body.size, .refusal = POOL_OK};
    size_t parse_bytes;
    for (size_t i = 0; i < request->part_count; i++)
        scene->held_bytes += request->parts[i].content.size;
    if (api_scene_is_packed(request))
        parse_packed(service, request, scene, problem);
    else if (api_measure(service->api, request, &parse_bytes, problem) && reserve(scene, parse_bytes))
        scene->request = api_parse(service->api, request, &scene->outline, problem);
    if (scene->request || scene->refusal == POOL_OK)
        return scene->request;
    *problem = (struct problem){0};
    return service_lacks_memory(service, scene->refusal, problem);
}

void service_forget_scene(const struct service *service, struct parsed_scene *scene)
{
    api_parsed_destroy(scene->request);
    if (scene->reserved_bytes)
        pool_unreserve(service->pool, scene->reserved_bytes);
    scene->request = NULL;
    scene->reserved_bytes = 0;
}
