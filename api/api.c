/* A request, from its bytes to its reply: read the scene, render its frames, encode them. */
#include "api/api.h"

#include "api/check/check.h"
#include "api/files/shared.h"
#include "api/frames.h"
#include "api/json/survey.h"
#include "api/preview/preview.h"
#include "api/scene/describe/explain.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A model or an image usually decodes to a few times its size. The arena's guard has the last word. */
enum { DECODED_BYTES_PER_BYTE = 3, LARGE_DOCUMENT_BYTES = 4 << 20, CHECK_BYTES = 8 << 20 };

struct api_parsed {
    struct api *api;
    const struct api_request *request;
    json_t *document;
    size_t document_bytes;
    const struct arena *charged; /* where those are counted already, or NULL */
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* The time since *mark_ms, which moves to now. */
static double lap_ms(double *mark_ms)
{
    double before_ms = *mark_ms;
    *mark_ms = now_ms();
    return *mark_ms - before_ms;
}

static size_t uploaded_bytes(const struct api_request *request)
{
    size_t total = request->action == API_PREVIEW ? request->body.size : 0;
    for (size_t i = 0; i < request->part_count; i++)
        total += request->parts[i].content.size;
    return total;
}

bool api_measure(const struct api *api, const struct api_request *request, size_t *parse_bytes,
                 struct problem *problem)
{
    return json_survey(request->body, &api->limits, NULL, 0, parse_bytes, problem);
}

bool api_preread(const struct api *api, const struct api_request *request, struct api_outline *outline,
                 struct problem *problem)
{
    struct json_excerpt excerpts[] = {{.key = "job"}, {.key = "output"}};
    size_t count = sizeof excerpts / sizeof *excerpts, parse_bytes;
    if (!json_survey(request->body, &api->limits, excerpts, count, &parse_bytes, problem))
        return false;
    *outline = (struct api_outline){.priority = PRIORITY_NORMAL};
    json_t *document = json_pack("{s[]}", "objects");
    for (size_t i = 0; document && i < count; i++) {
        struct api_outline read = *outline;
        json_object_set_new(document, excerpts[i].key, json_loads(excerpts[i].text, 0, NULL));
        if (scene_outline(document, &api->limits, &read, &(struct problem){0})) /* parsing reports a fault */
            *outline = read;
    }
    json_decref(document);
    outline->estimated_bytes += parse_bytes + DECODED_BYTES_PER_BYTE * uploaded_bytes(request);
    return true;
}

struct api_parsed *api_parse_within(struct api *api, const struct api_request *request,
                                    const struct workspace *work, struct api_outline *outline,
                                    struct problem *problem)
{
    struct api_parsed *parsed = malloc(sizeof *parsed);
    if (!parsed) {
        problem_out_of_memory(problem);
        return NULL;
    }
    *parsed = (struct api_parsed){.api = api, .request = request, .charged = work ? work->arena : NULL};
    *outline = (struct api_outline){.priority = PRIORITY_NORMAL};
    if (request->action == API_CHECK) {
        outline->estimated_bytes =
            CHECK_BYTES + DECODED_BYTES_PER_BYTE * (request->body.size + uploaded_bytes(request));
        return parsed;
    }
    parsed->document = request->action == API_PREVIEW ? preview_document(request, problem)
                                                      : json_parse_limited(request->body, &api->limits, work,
                                                                           &parsed->document_bytes, problem);
    if (!parsed->document || !scene_outline(parsed->document, &api->limits, outline, problem)) {
        if (request->action == API_PREVIEW)
            preview_blame(problem);
        api_parsed_destroy(parsed);
        return NULL;
    }
    outline->estimated_bytes += parsed->document_bytes + DECODED_BYTES_PER_BYTE * uploaded_bytes(request);
    return parsed;
}

struct api_parsed *api_parse(struct api *api, const struct api_request *request, struct api_outline *outline,
                             struct problem *problem)
{
    return api_parse_within(api, request, NULL, outline, problem);
}

void api_parsed_destroy(struct api_parsed *parsed)
{
    if (!parsed)
        return;
    json_decref(parsed->document);
    /* Otherwise each thread's heap would keep its largest document, uncounted. */
    if (parsed->document_bytes > LARGE_DOCUMENT_BYTES)
        malloc_trim(0);
    free(parsed);
}

static void visit_assets(json_t *value, void (*visit)(void *context, const char *hex), void *context)
{
    char hex[ASSET_HEX_DIGITS + 1];
    if (json_is_string(value) && asset_name_parse(json_string_value(value), hex))
        visit(context, hex);
    for (size_t i = 0; i < json_array_size(value); i++)
        visit_assets(json_array_get(value, i), visit, context);
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
        if (!json_is_string(member) || (strcmp(key, "comment") != 0 && strcmp(key, "name") != 0))
            visit_assets(member, visit, context);
}

void api_parsed_assets(const struct api_parsed *parsed, void (*visit)(void *context, const char *hex),
                       void *context)
{
    visit_assets(parsed->document, visit, context);
}

__attribute__((format(printf, 3, 4))) static void add_header(struct api_reply *reply, const char *name,
                                                             const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reply->headers[reply->header_count].name = name;
    vsnprintf(reply->headers[reply->header_count++].value, sizeof reply->headers[0].value, format, arguments);
    va_end(arguments);
}

static bool deliver(struct load *load, const struct picture *picture, enum buffer buffer,
                    const struct delivery *delivery, struct api_reply *reply)
{
    int stacked = delivery->layout == FRAMES_ANIMATED ? delivery->frame_count : 1;
    add_header(reply, "Rasterd-Width", "%d", picture->width);
    add_header(reply, "Rasterd-Height", "%d", picture->height / stacked);
    if (delivery->frame_count > 1)
        add_header(reply, "Rasterd-Frames", "%d", delivery->frame_count);
    if (delivery->frame_count > 1 && delivery->layout == FRAMES_SHEET)
        add_header(reply, "Rasterd-Columns", "%d", frames_columns(delivery));
    if (delivery->format == FORMAT_RGBA) {
        reply->content_type = "application/octet-stream";
        reply->body = (struct bytes){picture->pixels, (size_t)4 * picture->width * picture->height};
        return true;
    }
    struct png_order order = {.picture = picture,
                              .compression = delivery->compression,
                              .depth_step = buffer == BUFFER_DEPTH ? png_depth_step(picture) : 0,
                              .frame_count = stacked,
                              .frames_per_second = delivery->frames_per_second};
    if (order.depth_step)
        add_header(reply, "Rasterd-Depth-Scale", DEPTH_STEP_FORMAT, order.depth_step);
    reply->content_type = "image/png";
    return png_encode(&order, load->work, &reply->body);
}

static bool run(struct api_parsed *parsed, struct load *load, struct api_reply *reply)
{
    double mark_ms = now_ms();
    struct preview_files files;
    struct scene_hints hints = {0};
    struct delivery delivery = {.frame_count = 1};
    if ((parsed->charged != load->work->arena && !load_reserve(load, parsed->document_bytes)) ||
        (parsed->request->action == API_PREVIEW && !preview_open(load, parsed->document, &files, &hints)))
        return false;
    struct scene_reading *reading = scene_read(load, parsed->document, &hints, &delivery);
    if (!reading)
        return false;
    if (parsed->request->action == API_PREVIEW)
        preview_warn(load, reading, &delivery);
    if (!load_warn_of_unused_parts(load, hints.model))
        return false;
    reply->parse_ms = lap_ms(&mark_ms);

    if (parsed->request->action == API_EXPLAIN) {
        bool explained = scene_explain(reading, &reply->body);
        reply->render_ms = lap_ms(&mark_ms);
        return explained;
    }
    struct picture picture;
    enum buffer buffer;
    if (!frames_render(reading, &delivery, &picture, &buffer))
        return false;
    scene_warn_of_unread(reading);
    reply->render_ms = lap_ms(&mark_ms);
    bool delivered = deliver(load, &picture, buffer, &delivery, reply);
    reply->encode_ms = lap_ms(&mark_ms);
    return delivered;
}

bool api_run(struct api_parsed *parsed, const struct workspace *work, struct api_reply *reply,
             struct problem *problem)
{
    *reply = (struct api_reply){0};
    struct load *load = load_create(parsed->api, parsed->request, work, &reply->warnings, problem);
    if (!load)
        return false;
    reply->content_type = "application/json";
    bool done =
        parsed->request->action == API_CHECK ? check_shader(load, &reply->body) : run(parsed, load, reply);
    reply->jit_refused = load->jit_refused;
    if (!done) {
        if (workspace_stopped(work))
            *problem = (struct problem){0}; /* whatever gave up first, the stop is the cause */
        load_failed(load);                  /* for what failed without a word of its own */
        if (parsed->request->action == API_PREVIEW)
            preview_blame(problem);
    }
    load_destroy(load);
    return done;
}
