/* Turns placements into the renderer's objects, once for each time at which the models stand differently.
 * All snapshots are made before the first frame is drawn, because all frames are framed alike. */
#include "api/scene/contents/lights.h"
#include "api/scene/contents/parts.h"
#include "api/scene/settings/cameras.h"

#include <string.h>

#define FOR_EACH_PLACEMENT(placement, reading)                        \
    for (const struct placement *(placement) = (reading)->placements; \
         (placement) < (reading)->placements + (reading)->placement_count; (placement)++)

float frame_time(const struct scene_reading *reading, int frame)
{
    return reading->start_time + reading->motion.duration * (float)frame / (float)reading->frame_count;
}

bool object_is_subject(const struct object *object)
{
    /* Up to half way to Geometry, a queue counts as Background with an offset. */
    return object->material->queue >= (QUEUE_BACKGROUND + QUEUE_GEOMETRY) / 2;
}

static bool is_animated(const struct model_use *use)
{
    return use && (use->options.animation_name || use->options.animation_index >= 0);
}

static bool pose_model(struct scene_reading *reading, const struct placement *placement, float time)
{
    struct model_use *use = placement->model;
    if (use->model && (!is_animated(use) || use->options.time == time))
        return true;
    use->options.time = time;
    use->model = model_load(reading->load, use->file, &use->options);
    if (use->model && !use->materials)
        use->materials =
            LOAD_NEW(reading->load, const struct material *, (size_t)use->model->material_count + 1);
    struct node model = node_member(&placement->node, "model");
    return (use->model && use->materials) || node_blame(&model);
}

static bool add_object(struct scene_reading *reading, const struct placement *placement, struct object object,
                       struct snapshot *snapshot)
{
    struct box box = box_transform(object.mesh->bounds, &object.to_world);
    if (!box_is_empty(object.mesh->bounds) &&
        !(vec3_length(box.low) <= 4 * MAX_COORDINATE && vec3_length(box.high) <= 4 * MAX_COORDINATE))
        return node_fail(&placement->node, "reaches more than %g units from the origin", MAX_COORDINATE);
    if (object_is_subject(&object))
        reading->subject_bounds = box_union(reading->subject_bounds, box);
    if (placement->ignores_colors && object.mesh->colors) {
        struct mesh *plain = LOAD_NEW(reading->load, struct mesh, 1);
        if (!plain)
            return false;
        *plain = *object.mesh;
        plain->colors = NULL;
        object.mesh = plain;
    }
    snapshot->objects[snapshot->object_count++] = object;
    return true;
}

static bool add_parts(struct scene_reading *reading, const struct placement *placement,
                      struct snapshot *snapshot)
{
    const struct model_use *use = placement->model;
    for (const struct model_part *part = use->model->parts; part < use->model->parts + use->model->part_count;
         part++) {
        struct object object = placement->object;
        object.mesh = part->mesh;
        object.to_world = mat4_multiply(&placement->object.to_world, &part->to_model);
        if (!parts_apply(reading, placement, part, &object) ||
            !add_object(reading, placement, object, snapshot))
            return false;
    }
    return true;
}

static float mean_scale(const mat4 *to_world)
{
    float sum = 0;
    for (int column = 0; column < 3; column++)
        sum += vec3_length(mat4_column(to_world, column));
    return clamp_float(sum / 3, 1e-9f, 1e9f);
}

static vec3 bounded_point(const mat4 *to_world, vec3 point)
{
    const float bound = (float)MAX_COORDINATE;
    return vec3_min(vec3_max(mat4_point(to_world, point), (vec3){-bound, -bound, -bound}),
                    (vec3){bound, bound, bound});
}

/* A scaled model is lit by its own lights as it was before. */
static void add_lights(const struct placement *placement, struct snapshot *snapshot)
{
    const struct model *model = placement->model->model;
    const mat4 *to_world = &placement->object.to_world;
    float scale = mean_scale(to_world);
    struct node key = node_member(&placement->node, "lights");
    if (!model->light_count)
        node_warn(&key, "has no effect: the model has no lights");
    for (int i = 0; i < model->light_count; i++) {
        struct light light = model->lights[i];
        vec3 direction = vec3_normalize(mat4_direction(to_world, light.direction));
        light.name = light.name ? light.name : placement->object.name;
        light.position = bounded_point(to_world, light.position);
        light.direction = vec3_length(direction) > 0 ? direction : light.direction;
        light.range = clamp_float(light.range * scale, 1e-15f, (float)MAX_COORDINATE);
        if (light.type != LIGHT_DIRECTIONAL && light.attenuation == ATTENUATION_INVERSE_SQUARE)
            light.color = vec3_scale(light.color, scale * scale);
        snapshot->lights[snapshot->light_count++] = light;
    }
}

static bool choose_camera(const struct node *node, const struct model *model, int *index)
{
    const char *name = json_string_value(node->json);
    *index = 0;
    if (!model->camera_count)
        return node_fail(node, "asks for a camera, but the model has none");
    if (!name)
        return json_is_true(node->json) || node_integer(node, 0, model->camera_count - 1, index);
    struct suggestion nearest = {.wrong = name};
    for (; *index < model->camera_count; ++*index) {
        const char *known = model->cameras[*index].name;
        if (known && strcmp(known, name) == 0)
            return true;
        suggestion_offer(&nearest, known ? known : "");
    }
    return node_fail_unknown(node, "camera", &nearest, "an index chooses one too");
}

static bool add_camera(struct scene_reading *reading, const struct placement *placement,
                       struct snapshot *snapshot)
{
    const struct node *node = &placement->camera, *own = &reading->sections.camera;
    const mat4 *to_world = &placement->object.to_world;
    if (snapshot->camera || camera_is_placed(own) || node_has(own, "orbit") || reading->sections.cameras.json)
        return node_fail(node, "asks for the model's camera, but the scene has a camera already");
    int index;
    struct camera *camera = LOAD_NEW(reading->load, struct camera, 1);
    if (!camera || !choose_camera(node, placement->model->model, &index))
        return false;
    float scale = mean_scale(to_world);
    *camera = placement->model->model->cameras[index].camera;
    camera->position = bounded_point(to_world, camera->position);
    camera->look_at = bounded_point(to_world, camera->look_at);
    camera->up = mat4_direction(to_world, camera->up);
    /* A narrower picture gains height, so that all of the camera's own view stays in it. */
    float taller = max_float(placement->model->model->cameras[index].aspect / reading->main_shot->aspect, 1);
    if (taller > 1)
        camera->fov = min_float(atanf(tanf(radians(camera->fov) / 2) * taller) * (360 / PI_F), 179.9f);
    camera->ortho_size *= scale * taller;
    camera->near *= scale;
    camera->far *= scale;
    snapshot->camera = camera;
    return vec3_length(vec3_sub(camera->look_at, camera->position)) > 0 ||
           node_fail(node, "has no direction once the object's transform is applied");
}

/* Poses the models, checks the limits and makes room. */
static bool prepare_snapshot(struct scene_reading *reading, float time, struct snapshot *snapshot)
{
    double objects = 0, triangles = 0, lights = reading->light_count;
    FOR_EACH_PLACEMENT(placement, reading) {
        if (placement->model && !(pose_model(reading, placement, time) && parts_resolve(reading, placement)))
            return false;
        const struct model *model = placement->model ? placement->model->model : NULL;
        objects += model ? model->part_count : placement->object.mesh != NULL;
        lights += model && placement->wants_lights ? model->light_count : 0;
        triangles += placement->object.mesh ? placement->object.mesh->primitive_count : 0;
        for (int i = 0; model && i < model->part_count; i++)
            triangles += model->parts[i].mesh->primitive_count;
        if (!READING_LIMIT(reading, max_objects, objects, &placement->node) ||
            !READING_LIMIT(reading, max_triangles, triangles, &placement->node) ||
            !READING_LIMIT(reading, max_lights, lights, &placement->node))
            return false;
    }
    snapshot->objects = LOAD_NEW(reading->load, struct object, (size_t)objects + 1);
    snapshot->lights = LOAD_NEW(reading->load, struct light, (size_t)lights + RIG_LIGHT_COUNT + 1);
    return snapshot->objects && snapshot->lights;
}

static bool create_snapshot(struct scene_reading *reading, float time, struct snapshot *snapshot)
{
    if (!reading_continues(reading) || !prepare_snapshot(reading, time, snapshot))
        return false;
    for (int i = 0; i < reading->light_count; i++)
        snapshot->lights[snapshot->light_count++] = reading->lights[i];
    FOR_EACH_PLACEMENT(placement, reading) {
        if (placement->object.mesh && !add_object(reading, placement, placement->object, snapshot))
            return false;
        if (!placement->model)
            continue;
        bool wants_camera = placement->camera.json && !json_is_false(placement->camera.json);
        if (!add_parts(reading, placement, snapshot) ||
            (wants_camera && !add_camera(reading, placement, snapshot)))
            return false;
        if (placement->wants_lights)
            add_lights(placement, snapshot);
    }
    snapshot->subject_count = snapshot->object_count;
    return true;
}

bool snapshots_create(struct scene_reading *reading)
{
    bool animated = false;
    struct motion *motion = &reading->motion;
    FOR_EACH_PLACEMENT(placement, reading) {
        if (!is_animated(placement->model))
            continue;
        if (!pose_model(reading, placement, reading->start_time))
            return false;
        animated = true;
        if (motion->plays_animation)
            motion->duration = clamp_float(placement->model->model->duration, motion->duration, 1e9f);
    }
    if (motion->plays_animation && !animated) {
        struct node frames = node_member(&reading->sections.output, "frames");
        return node_fail(&frames, "has nothing to play: give it a turntable or a duration in seconds, or "
                                  "give a model an \"animation\"");
    }
    reading->subject_bounds = box_empty();
    reading->snapshot_count = animated && motion->duration > 0 ? reading->frame_count : 1;
    reading->snapshots = LOAD_NEW(reading->load, struct snapshot, (size_t)reading->snapshot_count);
    for (int i = 0; reading->snapshots && i < reading->snapshot_count; i++)
        if (!create_snapshot(reading, frame_time(reading, i), &reading->snapshots[i]))
            return false;
    return reading->snapshots != NULL;
}
