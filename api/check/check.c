#include "api/check/check.h"

#include "api/files/packed.h"
#include "api/files/path.h"
#include "api/shaderlab/shaderlab.h"
#include "api/source/request.h"

#include <jansson.h>
#include <stdlib.h>

#define DUMP_FLAGS (JSON_INDENT(1) | JSON_REAL_PRECISION(7))

static const char *const type_names[] = {
    [LAB_FLOAT] = "Float",   [LAB_RANGE] = "Range", [LAB_INTEGER] = "Integer", [LAB_COLOR] = "Color",
    [LAB_VECTOR] = "Vector", [LAB_2D] = "2D",       [LAB_CUBE] = "Cube",       [LAB_OTHER_TEXTURE] = "Other",
};

/* In the order of enum lab_attribute's bits. */
static const char *const attribute_names[] = {"Gamma",       "HDR",       "Normal", "HideInInspector",
                                              "MainTexture", "MainColor", "Toggle"};

/* Text in another encoding than UTF-8 keeps its ASCII. */
static json_t *describe_text(const char *text)
{
    json_t *whole = text ? json_string(text) : json_null();
    char *copy = whole || !text ? NULL : strdup(text);
    for (char *c = copy; c && *c; c++)
        if (*c & 0x80)
            *c = '?';
    whole = copy ? json_string(copy) : whole;
    free(copy);
    return whole;
}

static json_t *describe_texts(const char *const *texts, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, describe_text(texts[i]));
    return list;
}

static json_t *describe_number(float number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *describe_property(const struct lab_property *property)
{
    json_t *attributes = json_array();
    for (size_t i = 0; i < COUNT_OF(attribute_names); i++)
        if (property->attributes & 1u << i)
            json_array_append_new(attributes, json_string(attribute_names[i]));
    const float *value = property->value;
    json_t *initial = property->type >= LAB_2D ? describe_text(property->texture)
                      : property->type < LAB_COLOR
                          ? describe_number(value[0])
                          : json_pack("[o, o, o, o]", describe_number(value[0]), describe_number(value[1]),
                                      describe_number(value[2]), describe_number(value[3]));
    bool is_range = property->type == LAB_RANGE;
    return json_pack("{s:o, s:o, s:s, s:o, s:o*, s:o*, s:o, s:o}",                 //
                     "name", describe_text(property->name),                        //
                     "label", describe_text(property->label),                      //
                     "type", type_names[property->type],                           //
                     "default", initial,                                           //
                     "minimum", is_range ? describe_number(property->low) : NULL,  //
                     "maximum", is_range ? describe_number(property->high) : NULL, //
                     "attributes", attributes,                                     //
                     "keywords", describe_texts(property->keywords, property->keyword_count));
}

static json_t *describe_pass(const struct shader_pass *pass)
{
    const struct lab_pass *lab = ((const struct source_pass *)pass->source)->lab;
    const struct lab_tag *tag = lab->is_unused ? lab_tag_find(lab->tags, "LightMode") : NULL;
    const char *mode = pass->pass.grab ? "GrabPass" : tag ? tag->value : light_mode_names[lab->light_mode];
    return json_pack("{s:o, s:o}", "name", describe_text(pass->name), "light_mode", describe_text(mode));
}

static json_t *describe(const struct source_shader *source, const struct warnings *warnings)
{
    const struct lab_shader *lab = source->lab;
    const struct shader *drawn = shader_drawn(&source->shader);
    json_t *properties = json_array(), *passes = json_array(), *texts = json_array();
    for (int i = 0; i < lab->property_count; i++)
        json_array_append_new(properties, describe_property(&lab->properties[i]));
    for (int i = 0; i < drawn->subshaders->pass_count; i++)
        json_array_append_new(passes, describe_pass(&drawn->subshaders->passes[i]));
    for (int i = 0; i < warnings->count; i++)
        json_array_append_new(texts, json_string(warnings->texts[i]));
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", describe_text(lab->name), "properties", properties,
                     "keywords", describe_texts(lab->keywords, lab->keyword_count), "passes", passes,
                     "warnings", texts);
}

static bool open_shader(struct load *load, struct file *file)
{
    const struct api_request *request = load->request;
    const char *name = NULL;
    for (size_t i = 0; i < request->option_count; i++) {
        const struct api_option *option = &request->options[i];
        if (*option->name && strcmp(option->name, "name") != 0)
            return problem_set(load->problem, FAULT_BAD_OPTION,
                               "unknown option \"%.100s\"; the only one is name", option->name);
        name = option->value && *option->value ? option->value : name;
    }
    bool zipped = load_body_is_archive(load);
    if (request->body.size && !zipped)
        return load_wrap(load, name ? name : "shader", request->body, file);
    if (name && path_ends_with(name, ".zip") && (zipped || request->part_count)) /* the upload's own */
        name = NULL;
    enum file_result result = source_find_sent(load, name, file);
    if (result == FILE_MISSING && name)
        return problem_set(load->problem, FAULT_BAD_FILE, "no file is named \"%.300s\"", name);
    if (result == FILE_MISSING)
        return problem_set(load->problem, FAULT_BAD_FILE, "%s",
                           zipped ? "the zip archive holds no .shader file"
                           : request->part_count
                               ? "none of the parts is a .shader file"
                               : "the body is empty; send a shader, as curl --data-binary @FILE does");
    return result == FILE_FOUND;
}

/* Each other file that lends it a pass is compiled too. Ours have tests of their own. */
static bool compile(const struct source_shader *source)
{
    struct lab_context context = source_context(source->set);
    context.warnings = source->set->load->warnings;
    const struct subshader *subshader = shader_drawn(&source->shader)->subshaders;
    if (!shaderlab_check(source->lab, &context))
        return false;
    for (int i = 0; i < subshader->pass_count; i++) {
        const struct source_shader *owner = ((const struct source_pass *)subshader->passes[i].source)->owner;
        int first = 0;
        while (((const struct source_pass *)subshader->passes[first].source)->owner != owner)
            first++;
        if (first == i && owner != source && owner->file.source && !shaderlab_check(owner->lab, &context))
            return false;
    }
    return true;
}

bool check_shader(struct load *load, struct bytes *reply)
{
    struct source_set set = {.load = load, .linear = true};
    struct file file;
    struct source_shader *source = open_shader(load, &file) ? source_open(&set, &file) : NULL;
    if (!source || !source_link(source) || !compile(source))
        return false;
    json_t *document = describe(source, load->warnings);
    size_t size = json_dumpb(document, NULL, 0, DUMP_FLAGS);
    char *text = size ? LOAD_NEW(load, char, size + 1) : NULL;
    if (text) {
        json_dumpb(document, text, size, DUMP_FLAGS);
        text[size] = '\n';
        *reply = (struct bytes){(const uint8_t *)text, size + 1};
    }
    json_decref(document);
    return text || load_failed(load);
}
