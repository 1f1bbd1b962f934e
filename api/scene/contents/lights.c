#include "api/scene/contents/lights.h"

#include "api/scene/resources/textures.h"

enum { POINT_SHADOW_RESOLUTION = 512, CUBE_FACES = 6 };

struct light_keys {
    struct light light;
    vec4 color;
    float intensity;
    vec3 look_at;
    struct node cookie, attenuation;
};

struct attenuation_keys {
    struct node texture;
};

#define LIGHT(field, kind) KEY_AT(light_keys, #field, light.field, kind)

static const struct key light_keys[] = {
    {LIGHT(name, TEXT), .summary = "Its name in `/v1/explain`; its place, like `lights/0`, if left out."},
    {LIGHT(type, CHOICE), CHOICES("directional", "point", "spot"), DEFAULT(LIGHT_DIRECTIONAL),
     .summary = "A light with a `position` must give it."},
    {KEY(light_keys, color, COLOR), DEFAULT(1, 1, 1, 1), .summary = "Its colour."},
    {KEY(light_keys, intensity, NUMBER), RANGE(0, 1e12), DEFAULT(1),
     .summary = "Multiplies the decoded colour."},
    {LIGHT(direction, VECTOR3), ANY_COORDINATE, DEFAULT(0, -1, 0), .summary = "The way the light travels."},
    {KEY(light_keys, look_at, VECTOR3), ANY_COORDINATE,
     .summary = "In place of `direction`: the point that it shines at from `position`."},
    {LIGHT(position, VECTOR3), ANY_COORDINATE, DEFAULT(0, 0, 0),
     .summary = "Where it is, or the centre of a directional light's cookie."},
    {LIGHT(range, NUMBER), RANGE(1e-15, MAX_COORDINATE), DEFAULT(10),
     .summary = "Where a point or spot light ends."},
    {LIGHT(spot_angle, NUMBER), RANGE(0.01, 179), DEFAULT(30), .summary = "The full angle of a spot's cone."},
    {LIGHT(inner_spot_angle, NUMBER), RANGE(0, 179),
     .summary = "The angle within which a spot is full; 0.8 of `spot_angle` if left out."},
    {KEY(light_keys, attenuation, NODE), .form = "'default'|'linear'|'inverse_square'|attenuation",
     .summary =
         "With s = distance² / range²: `default` is clamp((1 - s) / 0.36, 0, 1) / (1 + 25 s), `linear` "
         "is 1 - √s, and `inverse_square` is glTF's."},
    {KEY(light_keys, cookie, NODE), .form = "texture_reference",
     .summary =
         "Its alpha scales the light, or its luminance if it is opaque. A point light's is a cubemap."},
    {LIGHT(cookie_size, NUMBER), RANGE(1e-15, MAX_COORDINATE), DEFAULT(10),
     .summary = "The side of a directional light's cookie, in scene units."},
    {KEY_AT(light_keys, "render_mode", light.importance, CHOICE),
     CHOICES("auto", "important", "not_important"), DEFAULT(LIGHT_AUTO),
     .summary = "An important light is always per pixel, and a not important one never."},
    {LIGHT(shadows, CHOICE), CHOICES("none", "hard", "soft"), DEFAULT(SHADOWS_NONE),
     .summary = "`hard` is one comparison, and `soft` a tent filter."},
    {LIGHT(shadow_strength, NUMBER), RANGE(0, 1), DEFAULT(1),
     .summary = "The share of the light that a shadow takes."},
    {LIGHT(shadow_resolution, INTEGER), RANGE(64, 8192), DEFAULT(2048),
     .summary = "The side of each shadow map; 512 for a point light. A directional light's is halved where "
                "the picture is too small to show the difference."},
    {LIGHT(shadow_softness, NUMBER), RANGE(1, SHADOW_MAX_SOFTNESS), DEFAULT(1),
     .summary = "The soft filter's radius, in texels of the map."},
    {LIGHT(shadow_cascades, INTEGER), CHOICES("1", "2", "4"), DEFAULT(1),
     .summary = "Splits a directional light's map by distance from the camera."},
    {LIGHT(shadow_bias, NUMBER), RANGE(0, 1000), DEFAULT(0.25f),
     .summary = "Towards the light, in texels of the map."},
    {LIGHT(shadow_normal_bias, NUMBER), RANGE(0, 1000), DEFAULT(1.5f),
     .summary = "Along the normal, in texels of the map."},
};

static const struct key attenuation_keys[] = {
    {KEY(attenuation_keys, texture, NODE), .form = "texture_reference", .required = true,
     .summary = "Its red channel is read at (s, s), undecoded and clamped at its edges."},
};

const struct key_table light_table = {"light", "A directional, point or spot light.", KEYS(light_keys)};
const struct key_table attenuation_table = {"attenuation", "A light's falloff, from a texture.",
                                            KEYS(attenuation_keys)};

/* Reads all that needs no file. */
static bool read_keys(const struct node *node, struct light_keys *keys)
{
    struct light *light = &keys->light;
    if (!keys_read(&light_table, node, keys) || !keys_exclude(node, "direction", "look_at"))
        return false;
    if (node_has(node, "position") && !node_has(node, "type"))
        return node_fail(node, "has a position, so it needs a \"type\": point, spot or directional");
    struct node aim = node_member(node, node_has(node, "look_at") ? "look_at" : "direction");
    light->direction = vec3_normalize(node_has(node, "look_at") ? vec3_sub(keys->look_at, light->position)
                                                                : light->direction);
    if (vec3_length(light->direction) == 0)
        return node_fail(&aim, "gives the light no direction");
    struct node inner = node_member(node, "inner_spot_angle");
    if (!inner.json)
        light->inner_spot_angle = 0.8f * light->spot_angle;
    if (light->inner_spot_angle > light->spot_angle)
        return node_fail(&inner, "must not be more than spot_angle, %g", light->spot_angle);
    if (light->type == LIGHT_POINT && !node_has(node, "shadow_resolution"))
        light->shadow_resolution = POINT_SHADOW_RESOLUTION;
    light->color = vec3_scale(vec4_xyz(keys->color), keys->intensity);
    return true;
}

struct light light_default(const struct scene_reading *reading, const char *name)
{
    struct light_keys keys = {.light.name = name};
    read_keys(&(struct node){.context = &reading->context}, &keys);
    return keys.light;
}

static double shadow_texels(const struct light *light)
{
    int maps = light->type == LIGHT_POINT  ? CUBE_FACES
               : light->type == LIGHT_SPOT ? 1
                                           : light->shadow_cascades;
    return light->shadows == SHADOWS_NONE
               ? 0
               : (double)maps * light->shadow_resolution * light->shadow_resolution;
}

double lights_count_shadow_texels(const struct node *lights)
{
    struct problem ignored = {0};
    struct node_context context = {.problem = &ignored};
    double texels = 0;
    for (size_t i = 0; !ignored.fault && i < json_array_size(lights->json); i++) {
        struct node node = {.json = json_array_get(lights->json, i), .context = &context};
        struct light_keys keys = {0};
        if (node_has(&node, "shadows") && read_keys(&node, &keys))
            texels += shadow_texels(&keys.light);
    }
    return texels;
}

static bool read_attenuation(struct scene_reading *reading, const struct node *node, struct light *light)
{
    static const char *const names[] = {"default", "linear", "inverse_square", NULL};
    if (!json_is_object(node->json))
        return !node->json || node_choice(node, names, (int *)&light->attenuation);
    struct attenuation_keys keys;
    struct sampler *sampler = &light->attenuation_texture;
    *sampler = sampler_of(NULL, (vec4){0});
    if (!keys_read(&attenuation_table, node, &keys) ||
        !texture_bind(reading, &keys.texture, TEXTURE_STORED, sampler))
        return false;
    light->attenuation = ATTENUATION_TEXTURE;
    sampler->wrap_u = sampler->wrap_v = WRAP_CLAMP;
    return true;
}

static bool read_light(struct scene_reading *reading, const struct node *node, struct light *light)
{
    struct light_keys keys = {.light.cookie = sampler_of(NULL, (vec4){1, 1, 1, 1})};
    if (!read_keys(node, &keys))
        return false;
    *light = keys.light;
    int cookie_use = TEXTURE_STORED | (light->type == LIGHT_POINT ? TEXTURE_CUBE : 0);
    return (light->name || (light->name = reading_name(reading, node))) &&
           read_attenuation(reading, &keys.attenuation, light) &&
           (!keys.cookie.json || texture_bind(reading, &keys.cookie, cookie_use, &light->cookie));
}

bool lights_read(struct scene_reading *reading)
{
    const struct node *list = &reading->sections.lights;
    size_t count = json_array_size(list->json);
    if (!node_expect_array(list) || !READING_LIMIT(reading, max_lights, count, list))
        return false;
    reading->lights = LOAD_NEW(reading->load, struct light, count + 1);
    reading->light_count = (int)count;
    double texels = 0;
    for (size_t i = 0; reading->lights && i < count; i++) {
        struct node node = node_item(list, i);
        if (!read_light(reading, &node, &reading->lights[i]))
            return false;
        texels += shadow_texels(&reading->lights[i]);
        if (!READING_LIMIT(reading, max_shadow_pixels, texels, &node))
            return false;
    }
    return reading->lights != NULL;
}
