/* The environment that lights a scene, and the skybox behind it. */
#include "api/scene/contents/lights.h"
#include "api/scene/materials/materials.h"
#include "api/scene/materials/values.h"
#include "api/scene/resources/textures.h"
#include "renderer/programs/builtin.h"

#include <string.h>

struct environment_keys {
    struct node source;
    float intensity, rotation;
};

static const struct key environment_keys[] = {
    {KEY(environment_keys, source, NODE), .form = "'studio'|texture_reference",
     .summary = "An equirectangular panorama; the built-in `studio` if left out."},
    {KEY(environment_keys, intensity, NUMBER), RANGE(0, 1e6), DEFAULT(1), .summary = "Multiplies its light."},
    {KEY(environment_keys, rotation, NUMBER), ANY_ANGLE, DEFAULT(0), .summary = "Turns it about +Y."},
};

const struct key_table environment_table = {"environment", "Light from a panorama.", KEYS(environment_keys)};

static void destroy_environment(void *environment)
{
    environment_destroy(environment);
}

/* With no panorama, the studio. */
static bool use_environment(struct scene_reading *reading, const struct found_texture *panorama)
{
    struct load *load = reading->load;
    struct cache_key key = {.variant = "environment"};
    if (panorama)
        memcpy(key.identity, panorama->identity, sizeof key.identity);
    const struct environment *environment = load_cached(load, &key);
    if (!environment) {
        struct environment *made = panorama ? environment_create(panorama->sampler.texture, load->work)
                                            : environment_create_studio(load->work);
        environment = load_cache(load, &key, made, made ? made->size_bytes : 0, destroy_environment);
    }
    reading->scene.environment = environment;
    return environment != NULL;
}

bool environment_use_studio(struct scene_reading *reading)
{
    reading->scene.environment_intensity = 1;
    return use_environment(reading, NULL);
}

bool environment_read(struct scene_reading *reading, const struct node *node)
{
    if (!node->json)
        return true;
    struct environment_keys keys = {.source = *node, .intensity = 1};
    if (!json_is_string(node->json) && !keys_read(&environment_table, node, &keys))
        return false;
    reading->scene.environment_intensity = keys.intensity;
    reading->scene.environment_rotation = keys.rotation;
    if (!keys.source.json || node_is(&keys.source, "studio"))
        return use_environment(reading, NULL);
    const struct found_texture *panorama =
        texture_find(reading, &keys.source, texture_color_use(reading) | TEXTURE_STORED);
    return panorama && use_environment(reading, panorama);
}

bool skybox_read(struct scene_reading *reading, const struct node *node)
{
    if (!node->json || json_is_false(node->json))
        return true;
    struct scene *scene = &reading->scene;
    const char *name = json_string_value(node->json);
    if (node_has(node, "shader") || (name && node_has(&reading->sections.materials, name) &&
                                     !node_has(&reading->sections.textures, name)))
        return (scene->skybox = material_find(reading, node)) &&
               ((scene->skybox->pass_count && !scene->skybox->passes->grab) ||
                node_fail(node, "needs a shader whose first pass draws"));
    const struct program *program = program_find("Skybox");
    union value *values = values_default(reading, program);
    if (!values)
        return false;
    struct sampler *cube = &value_named(program, values, "_Cubemap")->sampler;
    if (json_is_true(node->json)) {
        if (!scene->environment && !environment_use_studio(reading))
            return false;
        *cube = sampler_of(scene->environment->sky, (vec4){1, 1, 1, 1});
        value_named(program, values, "_Exposure")->number = scene->environment_intensity;
        value_named(program, values, "_Rotation")->number = scene->environment_rotation;
    } else if (!texture_bind(reading, node, texture_color_use(reading) | TEXTURE_CUBE, cube)) {
        return false;
    }
    scene->skybox = material_from_preset(
        reading, &(struct model_material){.name = "skybox", .program = program, .values = values});
    return scene->skybox != NULL;
}
