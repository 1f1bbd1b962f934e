/* What all requests share: limits, the cache and the asset folder. */
#pragma once

#include "api/problem/limits.h"

struct api_config {
    struct limits limits;
    size_t cache_bytes;    /* for decoded files that no render is using */
    const char *asset_dir; /* holds each asset in a file named by its lower-case hex digest; or NULL */
    bool interprets;       /* shaders never run as native code */
};

/* What all requests share. Thread-safe. Create it before starting threads. */
struct api;
struct api *api_create(const struct api_config *config);
void api_destroy(struct api *api);

struct api_stats {
    uint64_t cache_hits, cache_misses;
    size_t cache_bytes;
};
struct api_stats api_stats(struct api *api);
