/* The OpenAPI document: the routes in openapi.json, with the version, the problem codes and the scene's
 * schemas filled in from the code. */
#include "api/api.h"
#include "api/scene/describe/schema.h"

__asm__(".pushsection .rodata\n"
        "openapi_text: .incbin \"api/openapi.json\"\n"
        ".byte 0\n"
        ".popsection");
extern const char openapi_text[] __attribute__((visibility("hidden")));

#define APPEND_CODE(constant, name, status, title) json_array_append_new(codes, json_string(name));

static json_t *parameters_of(const json_t *document, const char *path, const char *method)
{
    return json_object_get(json_object_get(json_object_get(json_object_get(document, "paths"), path), method),
                           "parameters");
}

/* A route's options are written once, and also serve the other ways to ask for the same. */
static void share_options(json_t *document, const char *source, const char *path, const char *method)
{
    size_t index;
    json_t *parameter;
    json_array_foreach(parameters_of(document, source, "post"), index, parameter)
        if (json_object_get(parameter, "in"))
            json_array_append(parameters_of(document, path, method), parameter);
}

char *api_describe_openapi(void)
{
    json_t *document = json_loads(openapi_text, 0, NULL), *codes = json_array();
    json_t *schemas = json_object_get(json_object_get(document, "components"), "schemas");
    json_t *problem_keys = json_object_get(json_object_get(schemas, "Problem"), "properties");
    share_options(document, "/v1/preview", "/v1/preview", "get");
    share_options(document, "/v1/preview", "/v1/jobs/preview", "post");
    share_options(document, "/v1/inspect", "/v1/jobs/inspect", "post");
    FAULTS(APPEND_CODE)
    json_object_set_new(json_object_get(problem_keys, "code"), "examples", codes);
    json_object_set_new(json_object_get(document, "info"), "version", json_string(RASTERD_VERSION));
    json_object_update_new(schemas, schema_definitions("#/components/schemas/"));
    return schema_dump(document);
}
