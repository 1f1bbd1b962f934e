/* A request, from its bytes to its reply: read the scene, render its frames, encode them. */
#include "api/api.h"

#include "api/check/check.h"
#include "api/deliver.h"
#include "api/files/fingerprint.h"
#include "api/files/packed.h"
#include "api/files/shared.h"
#include "api/inspect/inspect.h"
#include "api/json/survey.h"
#include "api/lap.h"
#include "api/preview/preview.h"
#include "api/scene/describe/explain.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* A model or an image usually decodes to a few times its size. The arena's guard has the last word. */
enum { DECODED_BYTES_PER_BYTE = 3, LARGE_DOCUMENT_BYTES = 4 << 20, CHECK_BYTES = 8 << 20 };

struct api_parsed {
    struct api *api;
    const struct api_request *request;
    json_t *document;
    size_t document_bytes;
    const struct arena *charged; /* where those are counted already, or NULL */
};

static size_t uploaded_bytes(const struct api_request *request)
{
    size_t total = api_takes_model(request->action) || api_scene_is_packed(request) ? request->body.size : 0;
    for (size_t i = 0; i < request->part_count; i++)
        total += request->parts[i].content.size;
    return total;
}

bool api_scene_is_packed(const struct api_request *request)
{
    return api_takes_scene(request->action) && bytes_are_packed(request->body);
}

/* Empty unless the body is plainly the scene. */
static struct bytes scene_text(const struct api_request *request)
{
    return !api_takes_scene(request->action) || api_scene_is_packed(request)
               ? (struct bytes){(const uint8_t *)"", 0}
               : request->body;
}

bool api_measure(const struct api *api, const struct api_request *request, size_t *parse_bytes,
                 struct problem *problem)
{
    return json_survey(scene_text(request), &api->limits, NULL, 0, parse_bytes, problem);
}

bool api_preread(const struct api *api, const struct api_request *request, struct api_outline *outline,
                 struct problem *problem)
{
    struct json_excerpt excerpts[] = {{.key = "job"}, {.key = "output"}};
    size_t count = sizeof excerpts / sizeof *excerpts, parse_bytes;
    if (!json_survey(scene_text(request), &api->limits, excerpts, count, &parse_bytes, problem))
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

static json_t *parse_packed_scene(struct api_parsed *parsed, const struct workspace *work,
                                  struct problem *problem)
{
    struct load *load = load_create(parsed->api, parsed->request, work, &(struct warnings){0}, problem);
    struct file scene;
    struct bytes text;
    json_t *document = load && load_scene_file(load, &scene) && load_read(load, &scene, &text)
                           ? json_parse_limited(text, load->limits, work, &parsed->document_bytes, problem)
                           : NULL;
    load_destroy(load);
    return document;
}

static void default_format(json_t *document, const char *format)
{
    if (!format || !json_is_object(document))
        return;
    if (!json_object_get(document, "output"))
        json_object_set_new(document, "output", json_object());
    json_t *output = json_object_get(document, "output");
    if (!json_object_get(output, "format"))
        json_object_set_new(output, "format", json_string(format));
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
    if (api_takes_model(request->action))
        parsed->document = preview_document(request, problem);
    else if (work && api_scene_is_packed(request))
        parsed->document = parse_packed_scene(parsed, work, problem);
    else
        parsed->document =
            json_parse_limited(request->body, &api->limits, work, &parsed->document_bytes, problem);
    default_format(parsed->document, request->format);
    if (request->action == API_INSPECT) /* which draws nothing, so no limit on pictures concerns it */
        json_object_set_new(parsed->document, "output", json_pack("{sisi}", "width", 1, "height", 1));
    if (!parsed->document || !scene_outline(parsed->document, &api->limits, outline, problem)) {
        if (api_takes_model(request->action))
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
    char hex[ASSET_HEX_DIGITS + 1];
    for (size_t i = 0; api_takes_model(parsed->request->action) && i < parsed->request->option_count; i++)
        if (asset_name_parse(parsed->request->options[i].value, hex))
            visit(context, hex);
    visit_assets(parsed->document, visit, context);
}

/* Once the scene is read, every file that the picture depends on has been found. */
static void compare_tags(const struct load *load, struct api_reply *reply)
{
    load_fingerprint(load, reply->tag);
    reply->lasting = !load_used_library(load);
    const char *known = load->request->known_tags ? strstr(load->request->known_tags, reply->tag) : NULL;
    if (!known || known[FINGERPRINT_DIGITS] != '-')
        return;
    reply->known_bytes = strtoull(known + FINGERPRINT_DIGITS + 1, NULL, 16) & UINT32_MAX;
}

static bool run_inspection(struct load *load, struct api_reply *reply)
{
    double mark_ms = now_ms();
    bool inspected = inspect_model(load, &reply->body);
    reply->parse_ms = lap_ms(&mark_ms);
    return inspected;
}

static bool run(struct api_parsed *parsed, struct load *load, struct api_reply *reply)
{
    double mark_ms = now_ms();
    struct preview_files files;
    struct file scene;
    struct scene_hints hints = {0};
    struct delivery delivery = {.frame_count = 1};
    if ((parsed->charged != load->work->arena && !load_reserve(load, parsed->document_bytes)) ||
        (api_scene_is_packed(parsed->request) && !load_scene_file(load, &scene)) ||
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
    if (parsed->request->by_url)
        compare_tags(load, reply);
    if (reply->known_bytes)
        return true;

    if (parsed->request->action == API_EXPLAIN) {
        bool explained = scene_explain(reading, &reply->body);
        reply->render_ms = lap_ms(&mark_ms);
        return explained;
    }
    if (!deliver(reading, &delivery, reply))
        return false;
    scene_warn_of_unread(reading);
    return true;
}

bool api_run(struct api_parsed *parsed, const struct workspace *work, struct api_reply *reply,
             struct problem *problem)
{
    *reply = (struct api_reply){0};
    struct load *load = load_create(parsed->api, parsed->request, work, &reply->warnings, problem);
    if (!load)
        return false;
    reply->content_type = "application/json";
    bool done = parsed->request->action == API_CHECK     ? check_shader(load, &reply->body)
                : parsed->request->action == API_INSPECT ? run_inspection(load, reply)
                                                         : run(parsed, load, reply);
    reply->jit_refused = load->jit_refused;
    if (!done) {
        if (workspace_stopped(work))
            *problem = (struct problem){0}; /* whatever gave up first, the stop is the cause */
        load_failed(load);                  /* for what failed without a word of its own */
        if (api_takes_model(parsed->request->action))
            preview_blame(problem);
    }
    load_destroy(load);
    return done;
}
