/* What all requests share. Only the cache changes after api_create. */
#pragma once

#include "api/files/cache.h"

struct api {
    struct limits limits;
    struct cache *cache;
    bool interprets;
    char *asset_dir; /* or NULL */
};
