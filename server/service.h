/* What the daemon's parts share. */
#pragma once

#include "server/pool/pool.h"
#include "server/settings/settings.h"

struct service {
    const struct settings *settings;
    struct api *api;
    struct pool *pool;
    char *asset_dir;       /* "assets" in the data folder, where the API looks for them */
    struct assets *assets; /* these two are NULL outside the daemon */
    struct jobs *jobs;
    _Atomic bool draining;
};

/* Starts the API and the pool. Close the service even after a failure. */
bool service_open(struct service *service, const struct settings *settings, struct problem *problem);
void service_close(struct service *service);
