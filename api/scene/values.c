#include "api/scene/values.h"

#include "api/scene/cameras.h"
#include "api/scene/textures.h"

#include <stdio.h>
#include <string.h>

#define MAX_COMPONENT 1e9

int program_find_key(const struct program *program, const char *key, bool *is_tiling)
{
    const struct property *property;
    for (int i = 0; (property = program_property(program, i)); i++) {
        size_t length = strlen(property->name);
        if (strncmp(key, property->name, length) != 0)
            continue;
        *is_tiling = property_is_texture(property) && strcmp(key + length, TILING_SUFFIX) == 0;
        if (*is_tiling || !key[length])
            return i;
    }
    return -1;
}

/* Components that are left out keep their defaults. */
static bool read_vector(const struct node *node, vec4 *vector)
{
    size_t count = json_array_size(node->json);
    if (count < 2 || count > 4)
        return node_fail(node, "must be an array of 2 to 4 numbers");
    return node_numbers(node, count, -MAX_COMPONENT, MAX_COMPONENT, (float *)vector);
}

static bool read_tiling(const struct node *node, struct sampler *sampler)
{
    vec4 tiling = {1, 1, 0, 0};
    if (!read_vector(node, &tiling))
        return false;
    const float transform[2][3] = {{tiling.x, 0, tiling.z}, {0, tiling.y, tiling.w}};
    memcpy(sampler->transform, transform, sizeof transform);
    return true;
}

static bool read_kernel(struct scene_reading *reading, const struct node *node, union value *value)
{
    size_t height = json_array_size(node->json), width = json_array_size(json_array_get(node->json, 0));
    if (height % 2 == 0 || width % 2 == 0)
        return node_fail(node, "must be an odd number of rows, each an odd number of numbers");
    if (!READING_LIMIT(reading, max_kernel_size, width > height ? width : height, node))
        return false;
    float *weights = LOAD_NEW(reading->load, float, (width * height));
    for (size_t y = 0; weights && y < height; y++) {
        struct node row = node_item(node, y);
        if (!node_numbers(&row, width, -MAX_COMPONENT, MAX_COMPONENT, weights + y * width))
            return false;
    }
    *value = (union value){.kernel = {(int)width, (int)height, weights}};
    return weights != NULL;
}

static bool read_camera(struct scene_reading *reading, const struct node *node, union value *value)
{
    struct camera *camera = LOAD_NEW(reading->load, struct camera, 1);
    value->camera = camera;
    return camera &&
           camera_read(reading, node, reading->scene.output.width, reading->scene.output.height, camera);
}

bool property_is_switch(const struct property *property)
{
    return property->type <= PROPERTY_INTEGER && property->low == 0 && property->high == 1;
}

static bool read_number(const struct node *node, const struct property *property, float *number)
{
    if (json_is_boolean(node->json) && property_is_switch(property)) {
        *number = json_is_true(node->json);
        return true;
    }
    int whole;
    return (property->type != PROPERTY_INTEGER ||
            node_integer(node, property->low, property->high, &whole)) &&
           node_number(node, property->low, property->high, number);
}

bool value_read(struct scene_reading *reading, const struct node *node, const struct property *property,
                bool alpha_is_coverage, union value *value)
{
    switch (property->type) {
    case PROPERTY_NUMBER:
    case PROPERTY_INTEGER:
        return read_number(node, property, &value->number);
    case PROPERTY_VECTOR:
        return read_vector(node, &value->vector);
    case PROPERTY_COLOR:
        return node_color(node, &value->vector);
    case PROPERTY_COLOR_TEXTURE:
        return texture_bind(reading, node,
                            texture_color_use(reading) | (alpha_is_coverage ? TEXTURE_COVERAGE : 0),
                            &value->sampler);
    case PROPERTY_CUBEMAP:
        return texture_bind(reading, node, texture_color_use(reading) | TEXTURE_CUBE, &value->sampler);
    case PROPERTY_KERNEL:
        return read_kernel(reading, node, value);
    case PROPERTY_CAMERA:
        return read_camera(reading, node, value);
    default:
        reading->has_normal_maps |= property->type == PROPERTY_NORMAL_MAP;
        return texture_bind(reading, node, 0, &value->sampler);
    }
}

union value *values_create(struct scene_reading *reading, const struct program *program)
{
    int count = P_COMMON_COUNT + program->property_count;
    union value *values = LOAD_NEW(reading->load, union value, (size_t)count);
    for (int i = 0; values && i < count; i++)
        values[i] = property_default(program_property(program, i), reading->scene.linear);
    return values;
}

bool values_apply(struct scene_reading *reading, const struct node *properties, const struct pass *pass,
                  union value *values)
{
    const struct program *program = pass->program;
    FOR_EACH_MEMBER(member, properties) {
        bool is_tiling;
        int index = program_find_key(program, member.key, &is_tiling);
        if (index >= 0 && !(is_tiling ? read_tiling(&member, &values[index].sampler)
                                      : value_read(reading, &member, program_property(program, index),
                                                   property_has_coverage(program_property(program, index),
                                                                         pass_uses_alpha(pass)),
                                                   &values[index])))
            return false;
    }
    return true;
}

void values_copy(const struct program *from, const union value *source, const struct program *to,
                 union value *target)
{
    const struct property *property;
    for (int i = 0; (property = program_property(to, i)); i++) {
        bool is_tiling;
        int index = from == to ? i : program_find_key(from, property->name, &is_tiling);
        if (index >= 0 && program_property(from, index)->type == property->type)
            target[i] = source[index];
    }
}

static bool samplers_equal(const struct sampler *a, const struct sampler *b)
{
    for (int i = 0; i < 6; i++)
        if (a->transform[i / 3][i % 3] != b->transform[i / 3][i % 3])
            return false;
    return a->texture == b->texture && vectors_equal(a->constant, b->constant) && a->filter == b->filter &&
           a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v && a->second_uvs == b->second_uvs;
}

bool values_equal(const struct program *program, const union value *a, const union value *b)
{
    const struct property *property;
    for (int i = 0; (property = program_property(program, i)); i++)
        if (property_is_texture(property) ? !samplers_equal(&a[i].sampler, &b[i].sampler)
                                          : !vectors_equal(a[i].vector, b[i].vector))
            return false;
    return true;
}

static bool refuse_key(const struct node *member, const struct program *const *programs, int count)
{
    struct suggestion nearest = {.wrong = member->key};
    char hint[600] = "the shader has no passes";
    const struct property *property;
    if (count)
        snprintf(hint, sizeof hint, "%s has ", programs[0]->name);
    for (int k = 0; k < count; k++)
        for (int i = 0; (property = program_property(programs[k], i)); i++) {
            suggestion_offer(&nearest, property->name);
            if (k == 0)
                list_append(hint, sizeof hint, property->name);
        }
    return node_fail_unknown(member, "property", &nearest, hint);
}

bool values_check_keys(const struct node *properties, const struct program *const *programs, int count)
{
    if (!node_expect_object(properties))
        return false;
    FOR_EACH_MEMBER(member, properties) {
        bool is_tiling;
        int k = 0;
        while (k < count && program_find_key(programs[k], member.key, &is_tiling) < 0)
            k++;
        if (k == count)
            return refuse_key(&member, programs, count);
    }
    return true;
}

union value *value_named(const struct program *program, union value *values, const char *name)
{
    bool is_tiling;
    return &values[program_find_key(program, name, &is_tiling)];
}
