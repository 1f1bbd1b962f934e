#include "api/files/shared.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct api *api_create(const struct api_config *config)
{
    json_object_seed(0); /* jansson would otherwise seed itself in whichever thread comes first */
    struct api *api = malloc(sizeof *api);
    if (!api)
        return NULL;
    api->limits = config->limits;
    api->interprets = config->interprets;
    api->cache = cache_create(config->cache_bytes);
    api->asset_dir = config->asset_dir ? strdup(config->asset_dir) : NULL;
    if (api->cache && (api->asset_dir || !config->asset_dir))
        return api;
    api_destroy(api);
    return NULL;
}

void api_destroy(struct api *api)
{
    if (!api)
        return;
    cache_destroy(api->cache);
    free(api->asset_dir);
    free(api);
}

struct api_stats api_stats(struct api *api)
{
    return cache_stats(api->cache);
}
