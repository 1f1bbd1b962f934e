/* What a scene gets without asking: lights that follow the camera as a photographer's would, and on request
 * a floor that shows only the shadow. */
#include "api/scene/framing/rig.h"

#include "api/scene/contents/lights.h"
#include "api/scene/framing/framing.h"
#include "api/scene/materials/materials.h"
#include "api/scene/materials/values.h"
#include "api/scene/resources/meshes.h"
#include "renderer/plan/view.h"

#include <string.h>

/* Directions point at the light, in the camera's frame: right, up, and towards the viewer. */
static const struct {
    const char *name;
    vec3 toward;
    float alone, with_environment; /* intensities in linear light */
} rig_lights[RIG_LIGHT_COUNT] = {
    {"key", {-0.5f, 0.6f, 0.62f}, 0.62f, 0.45f},
    {"fill", {0.8f, 0.05f, 0.55f}, 0.16f, 0.05f},
    {"rim", {0.45f, 0.55f, -0.75f}, 0.25f, 0.08f},
};

#define RIG_AMBIENT 0.1f
#define RIG_ENVIRONMENT 0.68f
#define MODEL_LIGHTS_ENVIRONMENT                                               \
    0.1f /* beside a model's own lights, just enough to keep metals from black \
          */
/* A steep key light keeps the floor's shadow under the subject, and so inside the picture. */
#define FLOOR_LIGHT_LEAN 0.22f

enum { FLOOR_SHADOW_RESOLUTION = 128, FLOOR_SHADOW_SOFTNESS = 7 };

/* Metals show only what they reflect. */
static bool needs_environment(const struct snapshot *snapshot)
{
    const struct program *seen = NULL;
    for (int i = 0; i < snapshot->object_count; i++) {
        const struct material *material = snapshot->objects[i].material;
        for (const struct pass *pass = material->passes; pass < material->passes + material->pass_count;
             pass++) {
            if (!pass->grab && pass->program != seen &&
                program_find_role(seen = pass->program, PROPERTY_METALNESS))
                return true;
        }
    }
    return false;
}

static void add_rig_lights(const struct scene_reading *reading, struct snapshot *snapshot)
{
    for (int i = 0; i < RIG_LIGHT_COUNT; i++) {
        struct light light = light_default(reading, rig_lights[i].name);
        float intensity = reading->scene.environment ? rig_lights[i].with_environment : rig_lights[i].alone;
        light.color = (vec3){intensity, intensity, intensity};
        light.importance = LIGHT_IMPORTANT;
        snapshot->lights[snapshot->light_count++] = light;
    }
}

static float brightness(const struct light *light)
{
    return vec3_dot(light->color, (vec3){0.3f, 0.59f, 0.11f});
}

/* The floor shows the main light's shadow. A scene with no such light gets one too faint to see. */
static void cast_on_floor(const struct scene_reading *reading, struct snapshot *snapshot)
{
    struct light *main = NULL;
    for (struct light *light = snapshot->lights; light < snapshot->lights + snapshot->light_count; light++)
        if (light->type == LIGHT_DIRECTIONAL && light->importance != LIGHT_NOT_IMPORTANT &&
            brightness(light) > (main ? brightness(main) : 0))
            main = light;
    if (!main) {
        main = &snapshot->lights[snapshot->light_count++];
        *main = light_default(reading, "shadow_floor");
        main->color = (vec3){1e-6f, 1e-6f, 1e-6f};
    }
    if (main->shadows != SHADOWS_NONE)
        return;
    struct light usual = light_default(reading, NULL);
    main->shadows = SHADOWS_SOFT;
    main->shadow_strength = usual.shadow_strength;
    main->shadow_bias = usual.shadow_bias;
    main->shadow_normal_bias = usual.shadow_normal_bias;
    main->shadow_cascades = 1;
    main->shadow_resolution = FLOOR_SHADOW_RESOLUTION;
    main->shadow_softness = FLOOR_SHADOW_SOFTNESS;
}

static bool add_floor(struct scene_reading *reading)
{
    const struct program *program = program_find("ShadowCatcher");
    union value *values = values_default(reading, program);
    float lowest;
    if (!values || !subject_find_lowest(reading, &lowest))
        return false;
    values[P_COLOR].vector.w = reading->floor_opacity;
    struct box bounds = reading->subject_bounds;
    float size = vec3_length(vec3_sub(bounds.high, bounds.low));
    vec3 centre = box_centre(bounds);
    struct object floor = {
        .name = "shadow_floor",
        .id = (uint32_t)reading->placement_count + 1,
        .mesh = mesh_find_primitive(reading, "quad"),
        .material = material_from_preset(
            reading, &(struct model_material){.name = "shadow_floor", .program = program, .values = values}),
        .to_world =
            mat4_compose((vec3){centre.x, lowest - 1e-3f * size, centre.z},
                         quaternion_from_euler((vec3){-90, 0, 0}), (vec3){3 * size, 3 * size, 3 * size}),
        .receive_shadows = true,
    };
    if (!floor.mesh || !floor.material)
        return false;
    for (struct snapshot *snapshot = reading->snapshots;
         snapshot < reading->snapshots + reading->snapshot_count; snapshot++) {
        snapshot->objects[snapshot->object_count++] = floor;
        cast_on_floor(reading, snapshot);
    }
    return true;
}

bool rig_add(struct scene_reading *reading)
{
    struct scene *scene = &reading->scene;
    reading->rig.lit = !reading->sections.lights.json && !reading->snapshots->light_count;
    if (!reading->sections.lights.json && !scene->environment && needs_environment(reading->snapshots)) {
        if (!environment_use_studio(reading))
            return false;
        reading->rig.turns_environment = true;
        scene->environment_intensity = reading->rig.lit ? RIG_ENVIRONMENT : MODEL_LIGHTS_ENVIRONMENT;
    }
    if (reading->rig.lit && !scene->environment && !node_has(&reading->sections.settings, "ambient")) {
        float ambient = scene->linear ? RIG_AMBIENT : 2 * RIG_AMBIENT;
        scene->ambient = (vec3){ambient, ambient, ambient};
    }
    for (int i = 0; reading->rig.lit && i < reading->snapshot_count; i++)
        add_rig_lights(reading, &reading->snapshots[i]);
    return reading->floor_opacity == 0 || scene->output.buffer != BUFFER_COLOR ||
           box_is_empty(reading->subject_bounds) || add_floor(reading);
}

void rig_aim(struct scene_reading *reading, struct snapshot *snapshot)
{
    struct view view = view_of_camera(&reading->scene.camera, 1, 1, box_empty());
    if (reading->rig.turns_environment)
        reading->scene.environment_rotation = atan2f(-view.right.z, view.right.x) * (180 / PI_F);
    for (int i = 0; reading->rig.lit && i < RIG_LIGHT_COUNT; i++) {
        vec3 local = rig_lights[i].toward;
        vec3 toward = vec3_add(vec3_add(vec3_scale(view.right, local.x), vec3_scale(view.up, local.y)),
                               vec3_scale(view.forward, -local.z));
        if (snapshot->lights[i].shadows != SHADOWS_NONE)
            toward = (vec3){FLOOR_LIGHT_LEAN * toward.x, 1, FLOOR_LIGHT_LEAN * toward.z};
        snapshot->lights[i].direction = vec3_normalize(vec3_scale(toward, -1));
    }
}
