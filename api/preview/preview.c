#include "api/preview/preview.h"

#include "api/model/model.h"
#include "api/preview/shader.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_SIDE = 512, MIN_TEXTURE_SIDE = 1024 };

static bool open_named(struct load *load, const char *name, struct file *model)
{
    enum file_result result = load_find(load, name, NULL, model);
    if (result == FILE_MISSING)
        problem_set(load->problem, FAULT_BAD_FILE, "%s, and no file is named \"%.300s\"",
                    load->request->part_count ? "no part is the model" : "the body is empty", name);
    return result == FILE_FOUND;
}

static bool open_only_model(struct load *load, struct file *model)
{
    const struct api_request *request = load->request;
    const struct api_part *found = NULL;
    for (size_t i = 0; i < request->part_count; i++) {
        const struct api_part *part = &request->parts[i];
        if (request->part_count > 1 && !model_recognize(part->name, part->content))
            continue;
        if (found)
            return problem_set(
                load->problem, FAULT_BAD_FILE,
                "both \"%.200s\" and \"%.200s\" are models; send one, or choose with the option \"name\"",
                found->name, part->name);
        found = part;
    }
    if (!found)
        return problem_set(load->problem, FAULT_BAD_FILE, "%s",
                           request->part_count
                               ? "none of the parts is a model of a known format"
                               : "the body is empty; send a model, as curl --data-binary @FILE does");
    return load_wrap(load, found->name, found->content, model);
}

static bool open_model(struct load *load, struct file *model)
{
    const struct api_request *request = load->request;
    const char *name = preview_option(request, "name");
    bool named = name && *name;
    if (request->body.size)
        return load_wrap(load, named ? name : "the model", request->body, model);
    if (named && request->part_count == 1)
        return load_wrap(load, name, request->parts[0].content, model);
    return named ? open_named(load, name, model) : open_only_model(load, model);
}

static double number_or(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);
    return value ? json_number_value(value) : fallback;
}

/* About half of a model faces the camera, so an atlas twice as wide as the picture has a texel for each
 * pixel. A power of two lets pictures of similar sizes share cached textures. */
static int texture_side_for(const json_t *document)
{
    const json_t *output = json_object_get(document, "output");
    double zoom = number_or(json_object_get(json_object_get(document, "camera"), "orbit"), "zoom", 1);
    double needed =
        2 * zoom * fmax(number_or(output, "width", DEFAULT_SIDE), number_or(output, "height", DEFAULT_SIDE));
    int side = MIN_TEXTURE_SIDE;
    while (side < needed && side < TEXTURE_MAX_SIDE)
        side *= 2;
    return side;
}

bool preview_open(struct load *load, json_t *document, struct preview_files *files, struct scene_hints *hints)
{
    struct file *model = &files->model;
    *hints = (struct scene_hints){
        .model = model, .centre_models = true, .max_texture_side = texture_side_for(document)};
    bool is_subject;
    enum file_result shader = preview_find_shader(load, &files->shader, &is_subject);
    if (shader == FILE_MISSING && preview_option(load->request, "mesh"))
        return problem_set(load->problem, FAULT_BAD_OPTION,
                           "the option \"mesh\" is for a shader with no model");
    if (shader != FILE_FOUND)
        return shader == FILE_MISSING && open_model(load, model);
    const struct api_request *request = load->request;
    bool named = !is_subject && (request->body.size || preview_option(request, "name")), has_model = named;
    for (size_t i = 0; i < request->part_count; i++)
        has_model |= model_recognize(request->parts[i].name, request->parts[i].content);
    hints->shader = &files->shader;
    hints->model = has_model ? model : NULL;
    return preview_use_shader(load, document, has_model) &&
           (!has_model || (named ? open_model(load, model) : open_only_model(load, model)));
}
