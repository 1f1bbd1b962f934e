/* Cameras and KHR_lights_punctual. Both look along their node's -Z. */
#include "api/model/gltf/reader.h"

static const float FARTHEST_RANGE = 1e15f, WIDEST_DEGREES = 179.9f, NARROWEST_DEGREES = 0.001f,
                   WIDEST_ASPECT = 1000;

static float degrees_within_range(double angle)
{
    return clamp_float((float)(angle * (180 / M_PI)), NARROWEST_DEGREES, WIDEST_DEGREES);
}

static struct camera read_camera(struct gltf *gltf, const json_t *object)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    int type = gltf_choice(gltf, object, "type", types);
    const json_t *lens = gltf_object(gltf, object, types[type]);
    struct camera camera = {
        .look_at = {0, 0, -1},
        .up = {0, 1, 0},
        .fov = degrees_within_range(gltf_number(gltf, lens, "yfov", M_PI / 3)),
        .near = clamp_float((float)gltf_number(gltf, lens, "znear", 0), 0, FARTHEST_RANGE),
        .far = clamp_float((float)gltf_number(gltf, lens, "zfar", 0), 0, FARTHEST_RANGE),
    };
    if (camera.far <= camera.near)
        camera.far = 0;
    if (type == 1)
        camera.ortho_size =
            clamp_float((float)fabs(gltf_number(gltf, lens, "ymag", 1)), 1e-15f, FARTHEST_RANGE);
    return camera;
}

static float read_aspect(struct gltf *gltf, const json_t *object)
{
    const json_t *lens = gltf_object(gltf, object, "orthographic");
    double height = gltf_number(gltf, lens, "ymag", 0);
    double aspect = height != 0
                        ? fabs(gltf_number(gltf, lens, "xmag", 0) / height)
                        : gltf_number(gltf, gltf_object(gltf, object, "perspective"), "aspectRatio", 0);
    return (float)fmin(fmax(aspect, 0), WIDEST_ASPECT);
}

bool gltf_add_camera(struct gltf *gltf, const json_t *node, int place)
{
    int index = gltf_index(gltf, node, "camera", "cameras");
    if (index < 0)
        return gltf_ok(gltf);
    const json_t *object = gltf_item(gltf, "cameras", index);
    const json_t *named = json_object_get(object, "name") ? object : node;
    struct asset_camera camera = {
        place,
        {gltf_name(gltf, named, "camera", index), read_camera(gltf, object), read_aspect(gltf, object)}};
    return gltf_ok_at(gltf, "cameras", index) &&
           LIST_ADD(gltf->builder, gltf->builder->asset->cameras, camera) >= 0;
}

static struct light read_light(struct gltf *gltf, const json_t *object, int index)
{
    static const char *const types[] = {
        [LIGHT_DIRECTIONAL] = "directional", [LIGHT_POINT] = "point", [LIGHT_SPOT] = "spot", NULL};
    double color[3] = {1, 1, 1};
    gltf_numbers(gltf, object, "color", color, 3);
    vec4 tint = {min_float((float)color[0], 1), min_float((float)color[1], 1), min_float((float)color[2], 1),
                 1};
    /* Shaders multiply glTF's BRDF by π, so that a light of intensity 1 shows a surface's own colour. */
    float intensity = clamp_float((float)gltf_number(gltf, object, "intensity", 1), 0, 1e15f) / PI_F;
    float range = (float)gltf_number(gltf, object, "range", 0);
    const json_t *spot = gltf_object(gltf, object, "spot");
    float outer = degrees_within_range(2 * gltf_number(gltf, spot, "outerConeAngle", M_PI / 4));
    struct light light = asset_plain_light();
    light.name = gltf_name(gltf, object, "light", index);
    light.type = gltf_choice(gltf, object, "type", types);
    light.color = vec3_scale(vec4_xyz(working_color(tint, gltf->builder->options->linear)), intensity);
    light.range = range > 0 ? clamp_float(range, 1e-15f, FARTHEST_RANGE) : light.range;
    light.spot_angle = outer;
    light.inner_spot_angle =
        min_float(degrees_within_range(2 * gltf_number(gltf, spot, "innerConeAngle", 0)), outer);
    return light;
}

bool gltf_add_light(struct gltf *gltf, const json_t *node, int place)
{
    const json_t *extension = gltf_extension(gltf, node, "KHR_lights_punctual");
    if (!extension)
        return gltf_ok(gltf);
    const json_t *lights =
        gltf_array(gltf, gltf_extension(gltf, gltf->root, "KHR_lights_punctual"), "lights");
    uint32_t index = gltf_whole(gltf, extension, "light", 0);
    if (index >= json_array_size(lights))
        return GLTF_FAIL(gltf, "there is no lights[%u]: the file has %zu", index, json_array_size(lights));
    struct asset_light light = {place, read_light(gltf, json_array_get(lights, index), (int)index)};
    return gltf_ok_at(gltf, "lights", (int)index) &&
           LIST_ADD(gltf->builder, gltf->builder->asset->lights, light) >= 0;
}
