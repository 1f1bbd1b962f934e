/* The synchronous routes: the connection waits, suspended, while the pool renders. */
#include "server/routes/routes.h"
#include "server/service/render_task.h"

#include <stdlib.h>
#include <string.h>

/* Up to this size, a copy costs less than keeping the render's arena from the next one. */
enum { COPIED_REPLY_BYTES = 32 << 10 };

static void discard_task(void *task)
{
    render_task_release(task);
    free(task);
}

static void cancel_task(void *context)
{
    struct render_task *task = context;
    pool_render_cancel(task->render);
}

static void reply_with_result(struct exchange *exchange, struct render_task *task)
{
    const struct api_reply *reply = &task->reply;
    for (int i = 0; i < reply->header_count; i++)
        exchange_add_header(exchange, reply->headers[i].name, reply->headers[i].value);
    for (int i = 0; i < reply->warnings.count; i++)
        exchange_add_header(exchange, "Rasterd-Warning", reply->warnings.texts[i]);
    exchange_add_timing(exchange, task->phase_ms);
    exchange_add_etag(exchange, task->tag);
    if (task->request.by_url)
        exchange_allow_caching(exchange, reply->lasting);
    size_t known_bytes = reply->known_bytes;
    if (known_bytes) {
        discard_task(task);
        exchange_reply_unchanged(exchange, known_bytes);
        return;
    }

    const char *type = reply->content_type;
    struct bytes body = reply->body;
    void *copy = body.size <= COPIED_REPLY_BYTES ? malloc(body.size) : NULL;
    if (!copy) {
        exchange_reply(exchange, 200, type, body, discard_task, task);
        return;
    }
    body.data = memcpy(copy, body.data, body.size);
    discard_task(task);
    exchange_reply(exchange, 200, type, body, free, copy);
}

static void finish(struct render_task *task)
{
    struct exchange *exchange = task->context;
    exchange_on_abandon(exchange, NULL, NULL);
    if (task->problem.fault == FAULT_NONE) {
        reply_with_result(exchange, task);
        return;
    }
    struct problem problem = task->problem;
    if (task->request.by_url) /* the file may yet be uploaded */
        exchange_add_header(exchange, "Cache-Control", "no-store");
    discard_task(task);
    if (problem.fault == FAULT_CANCELLED) /* a client that hung up will not read this */
        exchange_reply_fault(exchange, FAULT_UNAVAILABLE,
                             "the render was stopped: the daemon is shutting down, or the client closed its "
                             "side of the connection");
    else
        exchange_reply_problem(exchange, &problem);
}

static void start(struct service *service, struct exchange *exchange, enum api_action action)
{
    struct render_task *task = calloc(1, sizeof *task);
    if (!task) {
        struct problem problem = {0};
        problem_out_of_memory(&problem);
        exchange_reply_problem(exchange, &problem);
        return;
    }
    task->max_timeout_ms = service->settings->max_timeout_ms;
    task->timeout_setting = "max_timeout_ms";
    task->held_bytes = exchange_held_bytes(exchange);
    task->done = finish;
    task->context = exchange;
    if (exchange_api_request(exchange, action, &task->request, &task->problem) &&
        render_task_create(task, service)) {
        exchange_on_abandon(exchange, cancel_task, task);
        if (render_task_submit(task))
            return;
    }
    finish(task);
}

void route_render(struct service *service, struct exchange *exchange)
{
    start(service, exchange, API_RENDER);
}

void route_explain(struct service *service, struct exchange *exchange)
{
    start(service, exchange, API_EXPLAIN);
}

void route_preview(struct service *service, struct exchange *exchange)
{
    start(service, exchange, API_PREVIEW);
}

void route_check(struct service *service, struct exchange *exchange)
{
    start(service, exchange, API_CHECK);
}

void route_inspect(struct service *service, struct exchange *exchange)
{
    start(service, exchange, API_INSPECT);
}
