#include "api/preview/shader.h"

#include "api/files/packed.h"
#include "api/preview/preview.h"
#include "api/source/request.h"

#define DEFAULT_MESH "sphere"
#define DEFAULT_SECONDS 2

enum file_result preview_find_shader(struct load *load, struct file *shader, bool *is_subject)
{
    const struct api_request *request = load->request;
    const char *name = preview_option(request, "name"), *named = preview_option(request, "shader");
    *is_subject = !named && source_is_shader(name, request->body);
    if (*is_subject && request->body.size && !load_body_is_archive(load))
        return load_wrap(load, name && *name ? name : "shader", request->body, shader) ? FILE_FOUND
                                                                                       : FILE_FAILED;
    named = *is_subject ? name : named;
    enum file_result result = source_find_sent(load, named, shader);
    if (result != FILE_MISSING || !named)
        return result;
    problem_set(load->problem, FAULT_BAD_FILE, "no file is named \"%.300s\"", named);
    return FILE_FAILED;
}

/* Its frames let time pass, unless the camera or the model is asked to move. */
bool preview_use_shader(struct load *load, json_t *document, bool has_model)
{
    const struct api_request *request = load->request;
    json_t *object = json_array_get(json_object_get(document, "objects"), 0);
    json_t *frames = json_object_get(json_object_get(document, "output"), "frames");
    json_t *defaults = json_pack("{s:{}}", "settings");
    int failed = json_object_update_missing_new(document, defaults) |
                 json_object_set_new(object, "material", json_pack("{s:s}", "shader", SOURCE_SUFFIX));
    if (!has_model) {
        json_object_del(object, "model");
        failed |= json_object_update_missing_new(object, json_pack("{s:s}", "mesh", DEFAULT_MESH)) |
                  json_object_update_missing_new(json_object_get(document, "settings"),
                                                 json_pack("{s:b}", "shadow_floor", true));
    }
    if (frames && !preview_option(request, "animation") && !preview_option(request, "turntable")) {
        json_object_del(frames, "turntable");
        failed |= json_object_update_missing_new(frames, json_pack("{s:i}", "duration", DEFAULT_SECONDS));
    }
    return !failed || problem_out_of_memory(load->problem);
}
