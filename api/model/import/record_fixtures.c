/* Cameras and lights. */
#include "api/model/import/reading.h"

static const float FARTHEST = 1e15f, WIDEST_DEGREES = 179.9f, NARROWEST_DEGREES = 0.001f;

static bool is_sound(struct reading *reading, const struct record *record, size_t size)
{
    const struct fixture_record *fixture = (const void *)record->content;
    return (record->header.size_bytes == size && !fixture->name[sizeof fixture->name - 1] &&
            fixture->node >= 0 && fixture->node < reading->builder->asset->nodes.count) ||
           records_refuse(reading->builder);
}

static vec3 within_reach(const float numbers[3])
{
    return (vec3){clamp_float(numbers[0], -FARTHEST, FARTHEST), clamp_float(numbers[1], -FARTHEST, FARTHEST),
                  clamp_float(numbers[2], -FARTHEST, FARTHEST)};
}

static vec3 direction_of(const float numbers[3], vec3 otherwise)
{
    vec3 direction = vec3_normalize(within_reach(numbers));
    return vec3_length(direction) > 0 ? direction : otherwise;
}

bool record_read_camera(struct reading *reading, const struct record *record)
{
    const struct camera_record *source = (const void *)record->content;
    if (!is_sound(reading, record, sizeof *source))
        return false;
    vec3 position = within_reach(source->fixture.position);
    vec3 forward = direction_of(source->fixture.direction, (vec3){0, 0, -1});
    struct camera camera = {
        .position = position,
        .look_at = vec3_add(position, vec3_scale(forward, max_float(vec3_length(position), 1))),
        .up = direction_of(source->fixture.up, (vec3){0, 1, 0}),
        .fov = clamp_float(source->fov, NARROWEST_DEGREES, WIDEST_DEGREES),
        .ortho_size = source->ortho_size > 0 ? clamp_float(source->ortho_size, 1 / FARTHEST, FARTHEST) : 0,
        .near = clamp_float(source->near, 0, FARTHEST),
        .far = clamp_float(source->far, 0, FARTHEST),
    };
    if (camera.far <= camera.near)
        camera.far = 0;
    struct asset_camera added = {source->fixture.node,
                                 {asset_copy_text(reading->builder, source->fixture.name), camera,
                                  source->aspect > 0 ? clamp_float(source->aspect, 0.001f, 1000) : 0}};
    return added.camera.name && LIST_ADD(reading->builder, reading->builder->asset->cameras, added) >= 0;
}

bool record_read_light(struct reading *reading, const struct record *record)
{
    struct asset_builder *builder = reading->builder;
    const struct light_record *source = (const void *)record->content;
    if (!is_sound(reading, record, sizeof *source))
        return false;
    if (source->type > LIGHT_SPOT)
        return records_refuse(builder);
    vec4 color = {clamp_float(source->color[0], 0, 1), clamp_float(source->color[1], 0, 1),
                  clamp_float(source->color[2], 0, 1), 1};
    struct light light = asset_plain_light();
    light.name = asset_copy_text(builder, source->fixture.name);
    light.type = source->type;
    light.color = vec3_scale(vec4_xyz(working_color(color, builder->options->linear)),
                             clamp_float(source->intensity, 0, FARTHEST));
    light.position = within_reach(source->fixture.position);
    light.direction = direction_of(source->fixture.direction, light.direction);
    light.spot_angle = clamp_float(source->outer_degrees, NARROWEST_DEGREES, WIDEST_DEGREES);
    light.inner_spot_angle = clamp_float(source->inner_degrees, 0, light.spot_angle);
    /* Over the farthest range, a linear fall is none. */
    light.attenuation = source->falls ? ATTENUATION_INVERSE_SQUARE : ATTENUATION_LINEAR;
    return light.name &&
           LIST_ADD(builder, builder->asset->lights, (struct asset_light){source->fixture.node, light}) >= 0;
}
