#include "tests/fuzz/fuzz.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MEMORY_BYTES = 192 << 20, CACHE_BYTES = 32 << 20, COMPARE_ONE_IN = 4 };

/* A slow render is stopped as a deadline would stop it, so libFuzzer's time-out finds only work that cannot
 * be.
 */
static time_t deadline;

static bool past_deadline(struct runner *self)
{
    (void)self;
    return time(NULL) > deadline;
}

static bool within_memory(void *context, size_t total_bytes)
{
    (void)context;
    return total_bytes <= MEMORY_BYTES;
}

static struct api *shared_api(void)
{
    static struct api *api;
    if (api)
        return api;
    struct limits limits = limits_default();
    limits.max_json_values = 10000;
    limits.max_pixels = 128 * 128;
    limits.max_objects = 300;
    limits.max_triangles = 20000;
    limits.max_texture_pixels = 256 * 256;
    limits.max_shadow_pixels = 2048 * 2048;
    limits.max_file_mib = 1;
    limits.max_lights = 16;
    limits.max_frames = 4;
    return api = api_create(&(struct api_config){.limits = limits, .cache_bytes = CACHE_BYTES});
}

static void require(bool holds, const char *promise, const struct problem *problem)
{
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n%s %s\n", promise, problem->pointer, problem->detail);
    abort();
}

static void check_refusal(const struct problem *problem)
{
    require(!getenv("FUZZ_MUST_RENDER"), "a seed renders", problem);
    require(problem->fault != FAULT_NONE && problem->detail[0], "a failure has a reason", problem);
    /* The importer's readers have targets of their own, and its program is not built here. */
    bool needs_importer = strstr(problem->detail, "need rasterd-import") != NULL;
    require(fault_status(problem->fault) < 500 || needs_importer, "bad input is the client's fault", problem);
    char *text = problem_to_json(problem);
    require(text != NULL, "a problem can be written as JSON", problem);
    free(text);
}

static void check_reply(const struct api_reply *reply, const struct problem *problem)
{
    require(problem->fault == FAULT_NONE, "a success records no failure", problem);
    require(reply->content_type && reply->body.size, "a reply has a body", problem);
    if (strcmp(reply->content_type, "application/json") == 0) {
        json_t *document = json_loadb((const char *)reply->body.data, reply->body.size, 0, NULL);
        require(document != NULL, "an explanation is JSON", problem);
        json_decref(document);
    }
}

/* The reply's body stays in the arena. */
static struct bytes run(struct api_parsed *parsed, struct arena *arena, enum simd_level simd)
{
    struct runner runner = runner_serial();
    runner.stopped = past_deadline;
    deadline = time(NULL) + (getenv("FUZZ_MUST_RENDER") ? 600 : 2);
    struct api_reply reply;
    struct problem problem = {0};
    if (!api_run(parsed, &(struct workspace){arena, &runner, simd}, &reply, &problem)) {
        check_refusal(&problem);
        return (struct bytes){0};
    }
    check_reply(&reply, &problem);
    return reply.body;
}

void fuzz_request(const struct api_request *request, size_t input_bytes)
{
    static struct arena *arena;
    if (!arena) {
        arena = arena_create(MEMORY_BYTES);
        arena_set_guard(arena, within_memory, NULL);
    }
    struct api_outline outline;
    struct problem problem = {0};
    struct api_parsed *parsed = api_parse(shared_api(), request, &outline, &problem);
    if (!parsed) {
        check_refusal(&problem);
        return;
    }
    struct bytes best = run(parsed, arena, simd_detect());
    if (best.size && input_bytes % COMPARE_ONE_IN == 0) {
        struct bytes other =
            run(parsed, arena, (enum simd_level)(input_bytes / COMPARE_ONE_IN % (simd_detect() + 1)));
        require(!other.size || (other.size == best.size && memcmp(other.data, best.data, best.size) == 0),
                "every run and instruction set gives the same reply", &problem);
    }
    api_parsed_destroy(parsed);
    arena_reset(arena, 16 << 20);
}
