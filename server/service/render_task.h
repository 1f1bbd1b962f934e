/* One API request on the pool, from its bytes to its reply or its problem. The synchronous routes, the
 * asynchronous jobs and the command line all render through it. */
#pragma once

#include "server/base/metrics.h"
#include "server/service/service.h"

struct render_task {
    /* The caller zeroes the task and sets these. What `request` points to must last until `done`. */
    struct api_request request;
    int64_t waited_ms;           /* in a store, before now: it counts against the timeout and as queue time */
    int64_t max_timeout_ms;      /* caps job.timeout_ms and stands in for it; 0 for no cap */
    const char *timeout_setting; /* that cap's name, for the message */
    size_t held_bytes;           /* see struct pool_work, for these two */
    bool beyond_queue;
    /* Called once, on one of the pool's threads. It may release the task. */
    void (*done)(struct render_task *task);
    void *context;

    /* The result. With no fault, the reply is valid until the task is released. FAULT_QUEUE_FULL means that
     * the same request may succeed later. */
    struct problem problem;
    struct api_reply reply;
    double phase_ms[PHASE_COUNT];
    char tag[API_TAG_BYTES + 17]; /* for an ETag */

    /* For pool_render_cancel and pool_render_progress, once the task is created. */
    struct pool_render *render;

    /* Private. */
    struct service *service;
    struct api_parsed *parsed;
    size_t tree_bytes;
    struct pool_demand demand;
    int64_t created_ns, timeout_ms;
    bool succeeded;
};

/* Both return false with the task's problem, and then `done` is not called. Only a small scene is parsed on
 * the calling thread. `done` may run before render_task_submit returns. */
bool render_task_create(struct render_task *task, struct service *service);
bool render_task_submit(struct render_task *task);

/* Gives back the task's memory, after `done` or a failure to start. Doing it twice is harmless. */
void render_task_release(struct render_task *task);
