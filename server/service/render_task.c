/* A small request is parsed before it is queued. A large one would hold up its caller, so it is only looked
 * over for its priority, deadline and size, and revises its demand once it has been parsed on the pool. */
#include "server/service/render_task.h"

#include "server/base/clock.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

enum { INLINE_PARSE_BYTES = 32 << 10, TAG_PIECE_BYTES = 128 << 10 };

static int64_t deadline_ns(const struct render_task *task)
{
    return task->timeout_ms ? task->created_ns + (task->timeout_ms - task->waited_ms) * NS_PER_MS
                            : CLOCK_NEVER;
}

static void set_demand(struct render_task *task, const struct api_outline *outline)
{
    const int64_t year_ms = INT64_C(365) * 24 * 3600 * 1000; /* keeps the deadline from overflowing */
    if (outline->timeout_ms > 0)
        task->timeout_ms = MIN(outline->timeout_ms, task->max_timeout_ms ? task->max_timeout_ms : year_ms);
    task->demand = (struct pool_demand){outline->priority, deadline_ns(task), outline->estimated_bytes,
                                        outline->pixel_count};
}

/* `work` is NULL off the pool. */
static bool parse(struct render_task *task, const struct workspace *work)
{
    struct api_outline outline;
    task->parsed = api_parse_within(task->service->api, &task->request, work, &outline, &task->problem);
    if (task->parsed)
        set_demand(task, &outline);
    return task->parsed;
}

struct tagging {
    struct bytes body;
    uint64_t *checksums;
};

static void checksum_piece(void *context, size_t index, int slot)
{
    (void)slot;
    struct tagging *tagging = context;
    size_t start = index * TAG_PIECE_BYTES;
    tagging->checksums[index] =
        crc64_ecma_refl(0, tagging->body.data + start, MIN(tagging->body.size - start, TAG_PIECE_BYTES));
}

/* Taken from the reply itself, unless the API has one. */
static bool tag_reply(struct render_task *task, const struct workspace *work)
{
    if (*task->reply.tag) {
        snprintf(task->tag, sizeof task->tag, "%s-%zx", task->reply.tag,
                 task->reply.known_bytes ? task->reply.known_bytes : task->reply.body.size);
        return true;
    }
    size_t count = howmany(task->reply.body.size, TAG_PIECE_BYTES);
    struct tagging tagging = {task->reply.body, ARENA_NEW(work->arena, uint64_t, count)};
    if (!tagging.checksums || !workspace_run(work, count, checksum_piece, &tagging))
        return false;
    uint64_t sum = crc64_ecma_refl(0, (const uint8_t *)tagging.checksums, count * sizeof(uint64_t));
    for (int i = 0; i < task->reply.header_count; i++) { /* the same raw bytes may have another shape */
        const char *value = task->reply.headers[i].value;
        sum = crc64_ecma_refl(sum, (const uint8_t *)value, strlen(value) + 1);
    }
    snprintf(task->tag, sizeof task->tag, "%016" PRIx64, sum);
    return true;
}

static void run(void *context, const struct workspace *work)
{
    struct render_task *task = context;
    task->phase_ms[PHASE_QUEUE] =
        (double)task->waited_ms + clock_ms(clock_now_ns() - task->created_ns) - task->phase_ms[PHASE_PARSE];
    if (!task->parsed) {
        int64_t start_ns = clock_now_ns();
        if (!parse(task, work))
            return;
        int64_t parsed_ns = clock_now_ns();
        if (!pool_render_revise(task->render, &task->demand))
            return;
        task->phase_ms[PHASE_PARSE] += clock_ms(parsed_ns - start_ns);
        task->phase_ms[PHASE_QUEUE] += clock_ms(clock_now_ns() - parsed_ns);
    }
    task->succeeded = api_run(task->parsed, work, &task->reply, &task->problem) && tag_reply(task, work);
    if (task->reply.jit_refused && !atomic_exchange(&task->service->jit_refusal_logged, true))
        log_message(LOG_LEVEL_WARNING,
                    "the system forbids executable memory, so shaders run in the interpreter");
    task->phase_ms[PHASE_PARSE] += task->reply.parse_ms;
    task->phase_ms[PHASE_RENDER] = task->reply.render_ms;
    task->phase_ms[PHASE_ENCODE] = task->reply.encode_ms;
}

static bool explain_outcome(struct render_task *task, enum pool_outcome outcome)
{
    const struct settings *settings = task->service->settings;
    struct problem *problem = &task->problem;
    switch (outcome) {
    case POOL_OK:
    case POOL_NO_MEMORY:
        return problem_out_of_memory(problem);
    case POOL_CANCELLED:
        metrics_add(METRIC_RENDERS_CANCELLED, 1);
        return problem_set(problem, FAULT_CANCELLED, "the render was cancelled");
    case POOL_DEADLINE:
        return problem_set(problem, FAULT_DEADLINE,
                           "the render was not done within %" PRId64 " ms, queue time included (%s)",
                           task->timeout_ms,
                           task->timeout_ms == task->max_timeout_ms && task->timeout_setting
                               ? setting_mention(task->timeout_setting).text
                               : "the scene's job.timeout_ms");
    case POOL_QUEUE_FULL:
        return problem_set(problem, FAULT_QUEUE_FULL,
                           "every core is busy and %" PRId64 " renders are waiting (%s)",
                           settings->queue_size, setting_mention("queue_size").text);
    case POOL_TOO_LARGE:
    case POOL_CROWDED_OUT:
        return service_lacks_memory(task->service, outcome, problem);
    }
    return false;
}

static void forget_parsed(struct render_task *task)
{
    if (task->parsed)
        api_parsed_destroy(task->parsed);
    task->parsed = NULL;
    if (task->tree_bytes)
        pool_release(task->service->pool, task->tree_bytes);
    task->tree_bytes = 0;
}

static void finish(void *context, enum pool_outcome outcome)
{
    struct render_task *task = context;
    forget_parsed(task);
    if (task->succeeded) {
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            metrics_observe_phase(phase, task->phase_ms[phase]);
    } else {
        if (outcome != POOL_OK) /* the API knows only that it was stopped */
            task->problem = (struct problem){0};
        explain_outcome(task, outcome);
    }
    task->done(task);
}

static bool prepare(struct render_task *task)
{
    const struct service *service = task->service;
    if (!api_takes_scene(task->request.action))
        return parse(task, NULL);
    if (task->request.body.size <= INLINE_PARSE_BYTES && !api_scene_is_packed(&task->request)) {
        size_t tree_bytes;
        if (!api_measure(service->api, &task->request, &tree_bytes, &task->problem))
            return false;
        if (pool_hold(service->pool, tree_bytes)) { /* the tree waits in the queue, outside any grant */
            task->tree_bytes = tree_bytes;
            return parse(task, NULL);
        }
    }
    struct api_outline outline;
    if (!api_preread(service->api, &task->request, &outline, &task->problem))
        return false;
    set_demand(task, &outline);
    return true;
}

bool render_task_create(struct render_task *task, struct service *service)
{
    task->service = service;
    task->created_ns = clock_now_ns();
    task->timeout_ms = task->max_timeout_ms;
    task->render = pool_render_create(service->pool, &(struct pool_work){.run = run,
                                                                         .done = finish,
                                                                         .context = task,
                                                                         .held_bytes = task->held_bytes,
                                                                         .beyond_queue = task->beyond_queue});
    if (!task->render)
        return problem_out_of_memory(&task->problem);
    bool prepared = prepare(task);
    task->phase_ms[PHASE_PARSE] = clock_ms(clock_now_ns() - task->created_ns);
    return prepared;
}

bool render_task_submit(struct render_task *task)
{
    enum pool_outcome outcome = pool_render_submit(task->render, &task->demand);
    return outcome == POOL_OK || explain_outcome(task, outcome);
}

void render_task_release(struct render_task *task)
{
    forget_parsed(task);
    pool_render_destroy(task->render);
    task->render = NULL;
}
