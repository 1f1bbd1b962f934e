#include "api/scene/framing/rig.h"

#include "api/scene/contents/lights.h"
#include "api/shader/values.h"
#include "api/source/declarations.h"
#include "api/source/passes.h"
#include "renderer/scene/view.h"

/* Directions point at the light, in the camera's frame: right, up, and towards the viewer. */
static const struct rig_light {
    const char *name;
    vec3 toward;
    float alone, with_environment; /* intensities in linear light */
} usual_lights[RIG_LIGHT_COUNT] = {
    {"key", {-0.5f, 0.6f, 0.62f}, 0.62f, 0.45f},
    {"fill", {0.8f, 0.05f, 0.55f}, 0.16f, 0.05f},
    {"rim", {0.45f, 0.55f, -0.75f}, 0.25f, 0.08f},
};

/* With no texture, only shading tells faces apart. A higher key gives a box's top, front and side three
 * tones, and weaker lamps leave more of the light to occlusion. */
static const struct rig_light form_lights[RIG_LIGHT_COUNT] = {
    {"key", {-0.42f, 0.9f, 0.14f}, 0.62f, 0.34f},
    {"fill", {0.8f, 0.05f, 0.55f}, 0.16f, 0.03f},
    {"rim", {0.45f, 0.55f, -0.75f}, 0.25f, 0.12f},
};

#define RIG_AMBIENT 0.1f
#define RIG_ENVIRONMENT 0.68f
#define FORM_ENVIRONMENT 0.92f
/* Beside a model's own lights, just enough to keep metals from black. */
#define MODEL_LIGHTS_ENVIRONMENT 0.1f
/* Under the form lights, anything paler would reach the tone map's shoulder, where its shading is lost. */
#define PALEST_ALBEDO 0.7f

enum { SAMPLED_COLORS = 4096 };

static const struct rig_light *rig_lights(const struct scene_reading *reading)
{
    return reading->rig.shows_form ? form_lights : usual_lights;
}

/* A shader's source may read anything. */
static bool has_textures(const struct material *material)
{
    const union value *seen = NULL;
    for (const struct pass *pass = material->passes; pass < material->passes + material->pass_count; pass++) {
        const struct property *property;
        if (pass->source)
            return true;
        if (pass->grab || pass->values == seen)
            continue;
        seen = pass->values;
        for (int i = 0; (property = program_property(pass->program, i)); i++)
            if (property_is_texture(property) && seen[i].sampler.texture)
                return true;
    }
    return false;
}

static bool is_untextured(const struct snapshot *snapshot)
{
    for (int i = 0; i < snapshot->subject_count; i++)
        if ((!i || snapshot->objects[i].material != snapshot->objects[i - 1].material) &&
            has_textures(snapshot->objects[i].material))
            return false;
    return true;
}

static float luminance_of(vec4 color, vec4 tint)
{
    return 0.2126f * color.x * tint.x + 0.7152f * color.y * tint.y + 0.0722f * color.z * tint.z;
}

/* What the light is multiplied by, as a photographer exposes for the whites. */
static float exposure_for_form(const struct snapshot *snapshot)
{
    float palest = PALEST_ALBEDO;
    uint32_t samples = 1 + SAMPLED_COLORS / (uint32_t)max_int(snapshot->subject_count, 1);
    for (int i = 0; i < snapshot->subject_count; i++) {
        const struct mesh *mesh = snapshot->objects[i].mesh;
        const struct material *material = snapshot->objects[i].material;
        const struct pass *pass = material->pass_count ? material->passes : NULL;
        if (!pass || pass->grab || !pass->program->lit)
            continue;
        vec4 color = pass->values[P_COLOR].vector;
        if (!mesh->colors)
            palest = max_float(luminance_of(color, (vec4){1, 1, 1, 1}), palest);
        for (uint32_t k = 0; mesh->colors && k < mesh->vertex_count; k += 1 + mesh->vertex_count / samples)
            palest = max_float(luminance_of(color, mesh->colors[k]), palest);
    }
    return PALEST_ALBEDO / min_float(palest, 1);
}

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

static void add_rig_lights(const struct scene_reading *reading, float exposure, struct snapshot *snapshot)
{
    for (int i = 0; i < RIG_LIGHT_COUNT; i++) {
        const struct rig_light *lamp = &rig_lights(reading)[i];
        struct light light = light_default(reading, lamp->name);
        float intensity = exposure * (reading->scene.environment ? lamp->with_environment : lamp->alone);
        light.color = (vec3){intensity, intensity, intensity};
        light.importance = LIGHT_IMPORTANT;
        snapshot->lights[snapshot->light_count++] = light;
    }
}

bool rig_add(struct scene_reading *reading)
{
    struct scene *scene = &reading->scene;
    reading->rig.lit = !reading->sections.lights.json && !reading->snapshots->light_count;
    reading->rig.shows_form = reading->hints.shows_form && is_untextured(reading->snapshots);
    float exposure = reading->rig.shows_form ? exposure_for_form(reading->snapshots) : 1;
    bool lacks_environment =
        !reading->sections.lights.json && !scene->environment && needs_environment(reading->snapshots);
    if (lacks_environment && !environment_use_studio(reading))
        return false;
    if (lacks_environment || reading->hints.adjusts_rig) {
        reading->rig.turns_environment = true;
        reading->rig.rotation = scene->environment_rotation;
        float beside_rig = reading->rig.shows_form ? FORM_ENVIRONMENT * exposure : RIG_ENVIRONMENT;
        scene->environment_intensity *= reading->rig.lit                  ? beside_rig
                                        : reading->snapshots->light_count ? MODEL_LIGHTS_ENVIRONMENT
                                                                          : 1;
    }
    if (reading->rig.lit && !scene->environment && !node_has(&reading->sections.settings, "ambient")) {
        float ambient = scene->linear ? RIG_AMBIENT : 2 * RIG_AMBIENT;
        scene->ambient = (vec3){ambient, ambient, ambient};
    }
    for (int i = 0; reading->rig.lit && i < reading->snapshot_count; i++)
        add_rig_lights(reading, exposure, &reading->snapshots[i]);
    return true;
}

vec3 rig_direction(const struct scene_reading *reading, const vec3 axes[3], vec3 local)
{
    mat4 turn = mat4_compose((vec3){0, 0, 0}, quaternion_from_euler((vec3){0, reading->rig.rotation, 0}),
                             (vec3){1, 1, 1});
    return mat4_direction(&turn,
                          vec3_add(vec3_add(vec3_scale(axes[0], local.x), vec3_scale(axes[1], local.y)),
                                   vec3_scale(axes[2], local.z)));
}

void rig_aim(struct scene_reading *reading, struct snapshot *snapshot)
{
    struct view view = view_of_camera(&reading->scene.camera, 1, 1, box_empty());
    const vec3 axes[3] = {view.right, view.up, vec3_scale(view.forward, -1)};
    if (reading->rig.turns_environment)
        reading->scene.environment_rotation =
            atan2f(-view.right.z, view.right.x) * (180 / PI_F) + reading->rig.rotation;
    for (int i = 0; reading->rig.lit && i < RIG_LIGHT_COUNT; i++)
        snapshot->lights[i].direction =
            vec3_normalize(vec3_scale(rig_direction(reading, axes, rig_lights(reading)[i].toward), -1));
}
