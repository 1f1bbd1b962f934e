#include "api/preview/preview.h"

#include "api/files/packed.h"
#include "api/files/path.h"
#include "api/model/model.h"
#include "api/preview/model_file.h"
#include "api/preview/shader.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_SIDE = 512 };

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
    int side = PREVIEW_TEXTURE_SIDE;
    while (side < needed && side < TEXTURE_MAX_SIDE)
        side *= 2;
    return side;
}

/* A studio that is named or shown stands still, as any other environment does. */
static bool adjusts_rig(const struct api_request *request, const json_t *document)
{
    const json_t *settings = json_object_get(document, "settings");
    return json_object_get(settings, "environment") && !preview_option(request, "environment") &&
           !json_is_true(json_object_get(settings, "skybox"));
}

bool preview_open(struct load *load, json_t *document, struct preview_files *files, struct scene_hints *hints)
{
    struct file *model = &files->model;
    *hints = (struct scene_hints){.model = model,
                                  .centre_models = true,
                                  .shows_form = true,
                                  .adjusts_rig = adjusts_rig(load->request, document),
                                  .max_texture_side = texture_side_for(document)};
    bool is_subject;
    enum file_result shader = preview_find_shader(load, &files->shader, &is_subject);
    if (shader == FILE_MISSING && preview_option(load->request, "mesh"))
        return problem_set(load->problem, FAULT_BAD_OPTION,
                           "the option \"mesh\" is for a shader with no model");
    if (shader != FILE_FOUND)
        return shader == FILE_MISSING && preview_find_model(load, model);
    const struct api_request *request = load->request;
    const char *name = preview_option(request, "name");
    bool named = !is_subject && ((request->body.size && !load_body_is_archive(load)) ||
                                 (name && !path_ends_with(name, ".zip")));
    bool has_model = named || (!is_subject && name && !request->body.size && !request->part_count);
    struct file_list uploads;
    if (!load_uploads(load, &uploads))
        return false;
    for (size_t i = 0; i < uploads.count; i++)
        has_model |= model_recognize(uploads.files[i].name, (struct bytes){0});
    for (size_t i = 0; i < request->part_count; i++)
        has_model |= model_recognize(request->parts[i].name, request->parts[i].content);
    hints->shader = &files->shader;
    hints->model = has_model ? model : NULL;
    return preview_use_shader(load, document, has_model) &&
           (!has_model || (is_subject ? preview_choose_model(load, model) : preview_find_model(load, model)));
}
