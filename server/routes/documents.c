/* What does not change while the daemon runs: the API's descriptions, the playground and the examples. */
#include "server/routes/embedded.h"
#include "server/routes/routes.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <jansson.h>
#include <string.h>

static const char content_security_policy[] =
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

static const char *type_of(const char *name)
{
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".shader", "text/plain; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < sizeof types / sizeof *types; i++)
        if (strcmp(extension, types[i].extension) == 0)
            return types[i].type;
    return "application/octet-stream";
}

static void send_embedded(struct exchange *exchange, const char *folder, const char *name)
{
    const struct embedded_file *file = embedded_files;
    while (file->name && (strcmp(file->folder, folder) != 0 || strcmp(file->name, name) != 0))
        file++;
    if (!file->name) {
        exchange_reply_fault(exchange, FAULT_NOT_FOUND, "there is no file /%s/%s", folder, name);
        return;
    }
    struct bytes content = {file->start, (size_t)(file->end - file->start)};
    char tag[17];
    snprintf(tag, sizeof tag, "%016" PRIx64, crc64_ecma_refl(0, content.data, content.size));
    exchange_add_etag(exchange, tag);
    exchange_add_header(exchange, "Cache-Control", "no-cache");
    exchange_add_header(exchange, "Content-Security-Policy", content_security_policy);
    exchange_reply(exchange, 200, type_of(name), content, NULL, NULL);
}

void route_home(struct service *service, struct exchange *exchange)
{
    (void)service;
    send_embedded(exchange, "playground", "index.html");
}

void route_playground(struct service *service, struct exchange *exchange)
{
    (void)service;
    send_embedded(exchange, "playground", exchange_subject(exchange));
}

void route_example(struct service *service, struct exchange *exchange)
{
    (void)service;
    send_embedded(exchange, "examples", exchange_subject(exchange));
}

void route_example_index(struct service *service, struct exchange *exchange)
{
    (void)service;
    json_t *names = json_array();
    for (const struct embedded_file *file = embedded_files; file->name; file++)
        if (strcmp(file->folder, "examples") == 0 && strstr(file->name, ".json"))
            json_array_append_new(names, json_stringn(file->name, strlen(file->name) - strlen(".json")));
    exchange_reply_json(exchange, 200, json_dumps(names, 0));
    json_decref(names);
}

void route_shaders(struct service *service, struct exchange *exchange)
{
    (void)service;
    exchange_reply_json(exchange, 200, api_describe_shaders());
}

void route_openapi(struct service *service, struct exchange *exchange)
{
    (void)service;
    exchange_reply_json(exchange, 200, api_describe_openapi());
}

void route_scene_schema(struct service *service, struct exchange *exchange)
{
    (void)service;
    exchange_reply_json(exchange, 200, api_describe_scene_schema());
}
