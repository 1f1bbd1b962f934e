#include "api/scene/materials/values.h"

#include "api/scene/resources/textures.h"
#include "api/scene/settings/cameras.h"

#include <stdio.h>
#include <string.h>

#define MAX_COMPONENT 1e9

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
        reading->wants_tangents |= property->type == PROPERTY_NORMAL_MAP;
        return texture_bind(reading, node, 0, &value->sampler);
    }
}

union value *values_default(struct scene_reading *reading, const struct program *program)
{
    union value *values = values_create(program, reading->scene.linear, reading->load->work->arena);
    if (!values)
        load_failed(reading->load);
    return values;
}

struct written_values {
    struct value_source source;
    struct scene_reading *reading;
    const struct node *properties;
};

static bool has_value(const struct value_source *source, const char *name)
{
    return node_has(((const struct written_values *)source)->properties, name);
}

static bool apply_values(const struct value_source *source, const struct program *program, bool uses_alpha,
                         union value *values)
{
    const struct written_values *written = (const struct written_values *)source;
    FOR_EACH_MEMBER(member, written->properties) {
        bool is_tiling;
        int index = program_find_key(program, member.key, &is_tiling);
        if (index < 0)
            continue;
        const struct property *property = program_property(program, index);
        if (!(is_tiling ? read_tiling(&member, &values[index].sampler)
                        : value_read(written->reading, &member, property,
                                     property_has_coverage(property, uses_alpha), &values[index])))
            return false;
    }
    return true;
}

const struct value_source *values_keep(struct scene_reading *reading, const struct node *properties)
{
    struct written_values *written = LOAD_NEW(reading->load, struct written_values, 1);
    const struct node *kept = reading_keep(reading, properties);
    if (!written || !kept)
        return NULL;
    *written = (struct written_values){{has_value, apply_values}, reading, kept};
    return &written->source;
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
