#include "api/preview/model_file.h"

#include "api/model/choose.h"
#include "api/model/model.h"
#include "api/preview/preview.h"

#define ADVICE " are models; send one, or choose with the option \"name\""

static bool open_named(struct load *load, const char *name, struct file *model)
{
    enum file_result result = load_find(load, name, NULL, model);
    if (result == FILE_MISSING && load->request->by_url)
        return problem_set(load->problem, FAULT_NOT_FOUND, "no asset or library file is named \"%.300s\"",
                           name);
    if (result == FILE_MISSING)
        problem_set(load->problem, FAULT_BAD_FILE, "%s, and no file is named \"%.300s\"",
                    load->request->part_count ? "no part is the model" : "the body is empty", name);
    return result == FILE_FOUND;
}

/* Clients also send the name of what they upload, which then is the archive's own. */
static bool open_zipped(struct load *load, const struct file *archive, const char *name, struct file *model)
{
    struct file_list files = {archive, 1}, members;
    enum file_result result = name ? load_find_member(load, archive, name, model) : FILE_MISSING;
    if (result != FILE_MISSING)
        return result == FILE_FOUND;
    if (!name || !model_recognize(name, (struct bytes){0}))
        return model_choose(load, files, ADVICE, model);
    if (load_members(load, archive, &members) == FILE_FOUND)
        refuse_listing(load, "the zip archive holds ", members, "");
    return problem_prefix(load->problem, "no file is named \"%.100s\"", name);
}

static bool open_upload(struct load *load, const struct file *upload, const char *name, struct file *model)
{
    struct file_list members;
    enum file_result result = load_upload_members(load, upload, &members);
    if (result == FILE_FOUND)
        return open_zipped(load, upload, name, model);
    *model = *upload;
    model->name = name ? name : *upload->name ? upload->name : "the model";
    return result == FILE_MISSING || problem_prefix(load->problem, "%.200s", model->name);
}

bool preview_choose_model(struct load *load, struct file *model)
{
    struct file body;
    struct file_list files = {&body, 1};
    return (load->request->body.size ? load_body(load, &body) : load_parts(load, &files)) &&
           model_choose(load, files, ADVICE, model);
}

bool preview_find_model(struct load *load, struct file *model)
{
    const struct api_request *request = load->request;
    const char *name = preview_option(request, "name");
    name = name && *name ? name : NULL;
    struct file body;
    struct file_list parts;
    if (request->body.size)
        return load_body(load, &body) && open_upload(load, &body, name, model);
    if (!load_parts(load, &parts))
        return false;
    if (parts.count == 1)
        return open_upload(load, parts.files, name, model);
    if (name)
        return open_named(load, name, model);
    if (parts.count)
        return model_choose(load, parts, ADVICE, model);
    if (request->by_url)
        return problem_set(load->problem, FAULT_BAD_OPTION,
                           "name a library file or an asset, as in ?name=chair.glb; or POST the model");
    return problem_set(load->problem, FAULT_BAD_FILE,
                       "the body is empty; send a model, as curl --data-binary @FILE does");
}
