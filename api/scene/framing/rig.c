#include "api/scene/framing/rig.h"

#include "api/scene/contents/lights.h"
#include "api/shader/values.h"
#include "api/source/declarations.h"
#include "api/source/passes.h"
#include "renderer/scene/view.h"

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
/* Beside a model's own lights, just enough to keep metals from black. */
#define MODEL_LIGHTS_ENVIRONMENT 0.1f

/* Metals show only what they reflect. */
static bool needs_environment(const struct snapshot *snapshot)
{
    const struct program *seen = NULL;
    const struct source_pass *seen_source = NULL;
    for (int i = 0; i < snapshot->object_count; i++) {
        const struct material *material = snapshot->objects[i].material;
        for (const struct pass *pass = material->passes; pass < material->passes + material->pass_count;
             pass++) {
            const struct source_pass *source = source_of_pass(pass);
            if (source && source != seen_source && pass->light_mode <= PASS_FORWARD_BASE &&
                source_reflects(seen_source = source))
                return true;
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
    return true;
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
        snapshot->lights[i].direction = vec3_normalize(vec3_scale(toward, -1));
    }
}
