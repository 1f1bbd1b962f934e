/* A small request is parsed before it is queued, so that it waits with its own priority, deadline and size. A
 * large one would hold up its caller, so it waits as an ordinary job and revises its demand once parsed. */
#include "server/render_task.h"

#include "server/base/clock.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <string.h>
#include <sys/param.h>

enum {
    INLINE_PARSE_BYTES = 32 << 10,
    TREE_BYTES_PER_TEXT_BYTE = 12, /* for parsed JSON that is mostly numbers */
    UNPARSED_JOB_BYTES = 48 << 20, /* a guess that keeps such jobs out of the small ones' way */
    TAG_PIECE_BYTES = 128 << 10,
};

static int64_t deadline_ns(const struct render_task *task)
{
    return task->timeout_ms ? task->created_ns + (task->timeout_ms - task->waited_ms) * NS_PER_MS
                            : CLOCK_NEVER;
}

/* `work` is NULL off the pool. */
static bool parse(struct render_task *task, const struct workspace *work)
{
    const int64_t year_ms = INT64_C(365) * 24 * 3600 * 1000; /* keeps the deadline from overflowing */
    struct api_outline outline = {.priority = PRIORITY_NORMAL};
    int64_t start_ns = clock_now_ns();
    task->parsed = api_job_create_within(task->service->api, &task->request, work, &outline, &task->problem);
    task->stage_ms[STAGE_PARSE] = clock_ms(clock_now_ns() - start_ns);
    if (!task->parsed)
        return false;
    if (outline.timeout_ms > 0)
        task->timeout_ms = MIN(outline.timeout_ms, task->max_timeout_ms ? task->max_timeout_ms : year_ms);
    task->demand = (struct pool_demand){outline.priority, deadline_ns(task), outline.estimated_bytes,
                                        outline.pixel_count};
    return true;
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

/* Taken from the reply itself, so no change to a library file can leave a tag stale. */
static bool tag_reply(struct render_task *task, const struct workspace *work)
{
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
    task->stage_ms[STAGE_QUEUE] =
        (double)task->waited_ms + clock_ms(clock_now_ns() - task->created_ns) - task->stage_ms[STAGE_PARSE];
    if (!task->parsed && !(parse(task, work) && pool_job_revise(task->job, &task->demand)))
        return;
    task->succeeded = api_job_run(task->parsed, work, &task->reply, &task->problem) && tag_reply(task, work);
    task->stage_ms[STAGE_PARSE] += task->reply.parse_ms;
    task->stage_ms[STAGE_RENDER] = task->reply.render_ms;
    task->stage_ms[STAGE_ENCODE] = task->reply.encode_ms;
}

static bool explain_outcome(struct render_task *task, enum pool_outcome outcome)
{
    const struct settings *settings = task->service->settings;
    struct problem *problem = &task->problem;
    switch (outcome) {
    case POOL_OK:
        return problem_out_of_memory(problem);
    case POOL_CANCELLED:
        metrics_add(METRIC_RENDERS_CANCELLED, 1);
        return problem_set(problem, FAULT_CANCELLED, "the job was cancelled");
    case POOL_DEADLINE:
        return problem_set(problem, FAULT_DEADLINE,
                           "the job was not done within %" PRId64 " ms, queue time included (%s)",
                           task->timeout_ms,
                           task->timeout_ms == task->max_timeout_ms && task->timeout_setting
                               ? setting_mention(task->timeout_setting).text
                               : "the scene's job.timeout_ms");
    case POOL_QUEUE_FULL:
        return problem_set(problem, FAULT_QUEUE_FULL,
                           "every core is busy and %" PRId64 " renders are waiting (%s)",
                           settings->queue_size, setting_mention("queue_size").text);
    case POOL_TOO_LARGE:
        return problem_set(problem, FAULT_OVER_LIMIT,
                           "the job needs more memory than the limit of %" PRId64 " MiB leaves it (%s)",
                           settings->memory_limit, setting_mention("memory_limit").text);
    case POOL_CROWDED_OUT:
        return problem_set(problem, FAULT_QUEUE_FULL,
                           "other requests hold too much of the %" PRId64 " MiB of memory (%s)",
                           settings->memory_limit, setting_mention("memory_limit").text);
    }
    return false;
}

static void forget_parsed(struct render_task *task)
{
    if (task->parsed)
        api_job_destroy(task->parsed);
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
        for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
            metrics_observe_stage(stage, task->stage_ms[stage]);
    } else {
        if (outcome != POOL_OK) /* the API knows only that it was stopped */
            task->problem = (struct problem){0};
        explain_outcome(task, outcome);
    }
    task->done(task);
}

bool render_task_create(struct render_task *task, struct service *service)
{
    task->service = service;
    task->created_ns = clock_now_ns();
    task->timeout_ms = task->max_timeout_ms;
    task->job = pool_job_create(service->pool, &(struct pool_work){.run = run,
                                                                   .done = finish,
                                                                   .context = task,
                                                                   .held_bytes = task->held_bytes,
                                                                   .beyond_queue = task->beyond_queue});
    if (!task->job)
        return problem_out_of_memory(&task->problem);
    if (task->request.action == API_PREVIEW)
        return parse(task, NULL);
    size_t tree_bytes = task->request.body.size * TREE_BYTES_PER_TEXT_BYTE;
    if (task->request.body.size <= INLINE_PARSE_BYTES) {
        if (!pool_hold(service->pool, tree_bytes)) /* the tree waits in the queue, outside any grant */
            return explain_outcome(task, POOL_CROWDED_OUT);
        task->tree_bytes = tree_bytes;
        return parse(task, NULL);
    }
    size_t estimate = MAX(tree_bytes, UNPARSED_JOB_BYTES);
    size_t fair_share = pool_hold_limit(service->pool); /* a guess alone must not get the job refused */
    task->demand = (struct pool_demand){PRIORITY_NORMAL, deadline_ns(task), MIN(estimate, fair_share), 0};
    return true;
}

bool render_task_submit(struct render_task *task)
{
    enum pool_outcome outcome = pool_job_submit(task->job, &task->demand);
    return outcome == POOL_OK || explain_outcome(task, outcome);
}

void render_task_release(struct render_task *task)
{
    forget_parsed(task);
    pool_job_destroy(task->job);
    task->job = NULL;
}
