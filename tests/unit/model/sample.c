#include "tests/unit/model/sample.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sample sample;

void sample_begin(void)
{
    sample.api = api_create(&(struct api_config){.limits = limits_default(), .cache_bytes = 1 << 26});
    sample.request.parts = sample.parts;
    sample.options = (struct model_options){.linear = true, .animation_index = -1};
    sample.runner = runner_serial();
    sample.work = (struct workspace){.arena = arena_create(1 << 28), .runner = &sample.runner};
    sample.views = json_array();
    sample.accessors = json_array();
}

void sample_end(void)
{
    load_destroy(sample.load);
    api_destroy(sample.api);
    arena_destroy(sample.work.arena);
    json_decref(sample.views);
    json_decref(sample.accessors);
    free(sample.glb);
}

json_t *sample_json(const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_error_t error;
    json_t *value = json_loads(text, 0, &error);
    cr_assert(value, "%s in %s", error.text, text);
    return value;
}

int sample_view(const void *data, size_t size)
{
    cr_assert(sample.binary_bytes + size <= sizeof sample.binary);
    memcpy(sample.binary + sample.binary_bytes, data, size);
    json_array_append_new(sample.views, sample_json("{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu}",
                                                    sample.binary_bytes, size));
    sample.binary_bytes += (size + 3) / 4 * 4;
    return (int)json_array_size(sample.views) - 1;
}

int sample_bare_accessor(json_t *accessor)
{
    json_array_append_new(sample.accessors, accessor);
    return (int)json_array_size(sample.accessors) - 1;
}

int sample_accessor(const char *type, int component_type, const void *data, size_t size)
{
    size_t width = type[0] == 'S' ? 1 : type[0] == 'M' ? 16 : (size_t)(type[3] - '0');
    size_t component_bytes = component_type >= U32 ? 4 : component_type >= I16 ? 2 : 1;
    return sample_bare_accessor(
        sample_json("{'bufferView': %d, 'type': '%s', 'componentType': %d, 'count': %zu}",
                    sample_view(data, size), type, component_type, size / width / component_bytes));
}

int sample_triangle(void)
{
    return FLOATS("VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

void sample_amend(json_t *list, int index, json_t *keys)
{
    json_object_update_new(json_array_get(list, (size_t)index), keys);
}

const struct model *sample_load_file(const char *name, const void *content, size_t size)
{
    load_destroy(sample.load);
    arena_reset(sample.work.arena, 0);
    sample.problem = (struct problem){0};
    sample.warnings.count = 0;
    sample.load = load_create(sample.api, &sample.request, &sample.work, &sample.warnings, &sample.problem);
    struct file file;
    cr_assert(load_wrap(sample.load, name, (struct bytes){content, size}, &file));
    return model_load(sample.load, &file, &sample.options);
}

struct bytes sample_pack(json_t *document)
{
    json_object_update_missing_new(
        document,
        sample_json("{'asset': {'version': '2.0'}, 'buffers': [{'byteLength': %zu}]}", sample.binary_bytes));
    json_object_set(document, "bufferViews", sample.views);
    json_object_set(document, "accessors", sample.accessors);
    size_t length = json_dumpb(document, NULL, 0, JSON_COMPACT), padded = (length + 3) / 4 * 4;
    size_t size = 28 + padded + sample.binary_bytes;
    free(sample.glb);
    sample.glb = malloc(size);
    memset(sample.glb, ' ', size);
    memcpy(sample.glb, (uint32_t[]){0x46546c67, 2, (uint32_t)size, (uint32_t)padded, 0x4e4f534a}, 20);
    json_dumpb(document, (char *)sample.glb + 20, length, JSON_COMPACT);
    memcpy(sample.glb + 20 + padded, (uint32_t[]){(uint32_t)sample.binary_bytes, 0x004e4942}, 8);
    memcpy(sample.glb + 28 + padded, sample.binary, sample.binary_bytes);
    json_decref(document);
    return (struct bytes){sample.glb, size};
}

const struct model *sample_try(json_t *document)
{
    struct bytes glb = sample_pack(document);
    return sample_load_file("sample.glb", glb.data, glb.size);
}

const struct model *sample_load(json_t *document)
{
    const struct model *model = sample_try(document);
    cr_assert(model, "%s", sample.problem.detail);
    return model;
}

void assert_refused(const struct model *model, const char *words)
{
    cr_assert_null(model, "accepted, where \"%s\" was due", words);
    cr_assert_eq(fault_status(sample.problem.fault), 422, "%s", sample.problem.detail);
    cr_assert(strstr(sample.problem.detail, words), "\"%s\" lacks \"%s\"", sample.problem.detail, words);
}

const struct vertex *corner_vertex(const struct model *model, int part, int corner)
{
    cr_assert_lt(part, model->part_count);
    const struct mesh *mesh = model->parts[part].mesh;
    return &mesh->vertices[mesh->indices[corner]];
}

vec3 corner_position(const struct model *model, int part, int corner)
{
    return mat4_point(&model->parts[part].to_model, corner_vertex(model, part, corner)->position);
}
