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
    _Atomic bool draining, jit_refusal_logged;
};

/* Starts the API and the pool. Close the service even after a failure. */
bool service_open(struct service *service, const struct settings *settings, struct problem *problem);
void service_close(struct service *service);

/* An empty request of a client's, with the daemon's library and limits. */
struct api_request service_request(const struct service *service, enum api_action action);

/* Records POOL_TOO_LARGE or POOL_CROWDED_OUT as a problem. Returns false. */
bool service_lacks_memory(const struct service *service, enum pool_outcome outcome, struct problem *problem);

/* A scene parsed on the calling thread, within the memory limit. */
struct parsed_scene {
    struct api_parsed *request;
    struct api_outline outline;
    /* Private. */
    struct pool *pool;
    size_t reserved_bytes, held_bytes;
    enum pool_outcome refusal;
};
/* Never waits for memory: FAULT_QUEUE_FULL means that it may succeed later. Call service_forget_scene
 * afterwards, even after a failure. */
bool service_parse_scene(const struct service *service, const struct api_request *request,
                         struct parsed_scene *scene, struct problem *problem);
void service_forget_scene(const struct service *service, struct parsed_scene *scene);
