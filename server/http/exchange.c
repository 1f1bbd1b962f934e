/* The request, as handlers see it. */
#include "server/http/state.h"

#include <stdlib.h>
#include <string.h>

const char *exchange_id(const struct exchange *exchange)
{
    return exchange->id;
}

const char *exchange_subject(const struct exchange *exchange)
{
    return exchange->subject;
}

const char *exchange_header(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->handle, MHD_HEADER_KIND, name);
}

const char *exchange_query(const struct exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->handle, MHD_GET_ARGUMENT_KIND, name);
}

struct bytes exchange_body(const struct exchange *exchange)
{
    return (struct bytes){exchange->body ? exchange->body : (const uint8_t *)"", exchange->body_size};
}

size_t exchange_held_bytes(const struct exchange *exchange)
{
    return exchange->body_capacity;
}

/* A scene is a scene whatever its Content-Type claims. */
bool exchange_is_multipart(const struct exchange *exchange)
{
    static const char prefix[] = "multipart/";
    const char *type = exchange_header(exchange, "Content-Type");
    return type && strncasecmp(type, prefix, strlen(prefix)) == 0 && exchange->body_size &&
           exchange->body[0] != '{';
}

static enum MHD_Result add_option(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    struct api_option **next = context;
    if (*name)
        *(*next)++ = (struct api_option){name, value ? value : ""};
    return MHD_YES;
}

static bool read_query(struct exchange *exchange, struct api_request *request, struct problem *problem)
{
    int count = MHD_get_connection_values(exchange->handle, MHD_GET_ARGUMENT_KIND, NULL, NULL);
    if (count <= 0)
        return true;
    struct api_option *next = exchange->options = calloc((size_t)count, sizeof *next);
    if (!next)
        return problem_out_of_memory(problem);
    MHD_get_connection_values(exchange->handle, MHD_GET_ARGUMENT_KIND, add_option, &next);
    request->options = exchange->options;
    request->option_count = (size_t)(next - exchange->options);
    return true;
}

/* Such as -F width=256, which would otherwise be taken for a side file and ignored. */
static bool looks_like_option(const struct form_field *field)
{
    return !field->file_name && !strchr(field->name, '.') && field->content.size < 32;
}

static bool read_form(struct exchange *exchange, struct api_request *request, struct problem *problem)
{
    const struct form *form = &exchange->form;
    if (!form_parse(&exchange->form, exchange_header(exchange, "Content-Type"), exchange_body(exchange),
                    (size_t)exchange->server->settings->max_parts, problem))
        return false;
    request->parts = exchange->parts = calloc(form->count + 1, sizeof *exchange->parts);
    if (!exchange->parts)
        return problem_out_of_memory(problem);
    bool wants_scene = api_takes_scene(request->action);
    request->body = (struct bytes){0};
    for (const struct form_field *field = form->fields; field < form->fields + form->count; field++) {
        if (wants_scene && strcasecmp(field->name, "scene") == 0) {
            if (request->body.data)
                return problem_set(problem, FAULT_BAD_REQUEST, "the form has two parts named \"scene\"");
            request->body = field->content;
        } else if (!field->file_name && !field->content.size) {
            continue; /* a browser's empty file input */
        } else if (looks_like_option(field)) {
            return problem_set(problem, FAULT_BAD_REQUEST,
                               "the form's part \"%.64s\" is not a file; options go in the %s", field->name,
                               wants_scene ? "scene" : "query");
        } else {
            exchange->parts[request->part_count++] =
                (struct api_part){field->file_name ? field->file_name : field->name, field->content};
        }
    }
    return request->body.data || !wants_scene ||
           problem_set(problem, FAULT_BAD_REQUEST,
                       "the form has no part named \"scene\"; with curl, add -F scene=@scene.json");
}

bool exchange_api_request(struct exchange *exchange, enum api_action action, struct api_request *request,
                          struct problem *problem)
{
    form_free(&exchange->form); /* a deferred handler asks again */
    free(exchange->parts);
    free(exchange->options);
    exchange->parts = NULL;
    exchange->options = NULL;
    *request = service_request(exchange->server->service, action);
    if (strcmp(exchange->method, "POST") != 0) {
        request->by_url = true;
        request->known_tags = exchange_header(exchange, "If-None-Match");
        return read_query(exchange, request, problem);
    }
    request->body = exchange_body(exchange);
    return read_query(exchange, request, problem) &&
           (!exchange_is_multipart(exchange) || read_form(exchange, request, problem));
}
