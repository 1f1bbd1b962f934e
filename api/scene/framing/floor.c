#include "api/scene/framing/floor.h"
#include "renderer/programs/builtin.h"

#include "api/scene/contents/lights.h"
#include "api/scene/framing/rig.h"
#include "api/scene/materials/materials.h"
#include "api/scene/materials/values.h"
#include "api/scene/resources/meshes.h"
#include "renderer/scene/view.h"

/* Under the rig, the shadow leans this far away from the key light: in the camera's frame, the way to it. */
static const vec3 rig_lean = {-0.11f, 0.13f, 0.14f};

enum { SHADOW_RESOLUTION = 128, SHADOW_SOFTNESS = 9 };
/* How far that softness spreads a shadow, as a share of the subject's size across the light. */
#define SHADOW_SPREAD 0.11f
#define FLOOR_SIZES 3 /* its side, in diagonals of the subject */
/* The contact shadow's reach sideways and upwards, as shares of contact_size. */
#define CONTACT_SPREAD 0.12f
#define CONTACT_HEIGHT 0.3f

/* The height of the subject's lowest vertex in any frame. */
static bool find_lowest(struct scene_reading *reading, float *height)
{
    vec3 down[EXTENT_DIRECTIONS], origin = box_centre(reading->subject_bounds);
    float reach[EXTENT_DIRECTIONS];
    for (int k = 0; k < EXTENT_DIRECTIONS; k++) {
        down[k] = (vec3){0, -1, 0};
        reach[k] = -INFINITY;
    }
    for (int i = 0; i < reading->snapshot_count; i++)
        if (!extent_measure(reading->load, &reading->snapshots[i], origin, down, reach))
            return false;
    *height = origin.y - reach[0];
    return true;
}

static float brightness(const struct light *light)
{
    return vec3_dot(light->color, (vec3){0.3f, 0.59f, 0.11f});
}

/* The brightest directional light, or NULL. */
static const struct light *find_main_light(const struct snapshot *snapshot)
{
    const struct light *main = NULL;
    for (const struct light *light = snapshot->lights; light < snapshot->lights + snapshot->light_count;
         light++)
        if (light->type == LIGHT_DIRECTIONAL && light->importance != LIGHT_NOT_IMPORTANT &&
            brightness(light) > (main ? brightness(main) : 0))
            main = light;
    return main;
}

/* The way that the shadow is cast. */
static vec3 shadow_direction(const struct scene_reading *reading, const struct snapshot *snapshot,
                             const vec3 axes[3])
{
    if (!reading->rig.lit) {
        const struct light *main = find_main_light(snapshot);
        return main ? main->direction : (vec3){0, -1, 0};
    }
    vec3 lean = rig_direction(reading, axes, rig_lean);
    return vec3_normalize((vec3){-lean.x, -1, -lean.z});
}

/* Unless the main light casts shadows already, the floor gets a light of its own, so that nothing else
 * changes. */
static const struct light *add_light(const struct scene_reading *reading, struct snapshot *snapshot)
{
    const struct light *main = find_main_light(snapshot);
    if (main && main->shadows != SHADOWS_NONE)
        return main;
    struct light *own = &snapshot->lights[snapshot->light_count++];
    *own = light_default(reading, "shadow_floor");
    own->reserved = true;
    own->color = (vec3){0, 0, 0};
    own->direction = main ? main->direction : own->direction;
    own->shadows = SHADOWS_SOFT;
    own->shadow_resolution = SHADOW_RESOLUTION;
    own->shadow_softness = SHADOW_SOFTNESS;
    return own;
}

/* A plate or a pole shades less floor than its diagonal would say. */
static float contact_size(struct box bounds)
{
    vec3 size = vec3_sub(bounds.high, bounds.low);
    float diagonal = vec3_length(size), slightest = min_float(size.y, hypotf(size.x, size.z));
    return max_float(min_float(diagonal, 3 * slightest + 0.1f * diagonal), 1e-15f);
}

/* Asks the renderer for the contact shadow, and lays it on the floor. */
static bool add_contact(struct scene_reading *reading, struct sampler *sampler)
{
    struct box bounds = reading->subject_bounds;
    float size = contact_size(bounds), margin = 2.2f * CONTACT_SPREAD * size;
    struct contact_shadow *contact = &reading->scene.contact;
    *contact = (struct contact_shadow){.target = LOAD_NEW(reading->load, struct texture, 1),
                                       .centre = reading->floor.centre,
                                       .width = bounds.high.x - bounds.low.x + margin,
                                       .depth = bounds.high.z - bounds.low.z + margin,
                                       .height = CONTACT_HEIGHT * size,
                                       .spread = CONTACT_SPREAD * size};
    float across = reading->floor.side / contact->width, along = -reading->floor.side / contact->depth;
    *sampler = (struct sampler){.texture = contact->target,
                                .filter = FILTER_BILINEAR,
                                .wrap_u = WRAP_CLAMP,
                                .wrap_v = WRAP_CLAMP,
                                .transform = {{across, 0, (1 - across) / 2}, {0, along, (1 - along) / 2}}};
    return contact->target != NULL;
}

static bool add_objects(struct scene_reading *reading)
{
    const struct program *program = program_find("ShadowCatcher");
    union value *values = values_default(reading, program);
    if (!values || !add_contact(reading, &value_named(program, values, "_ContactTex")->sampler))
        return false;
    values[P_COLOR].vector.w = reading->floor.opacity;
    float side = reading->floor.side;
    struct object floor = {
        .name = "shadow_floor",
        .mesh = mesh_find_primitive(reading, "quad"),
        .material = material_from_preset(
            reading, &(struct model_material){.name = "shadow_floor", .program = program, .values = values}),
        .to_world = mat4_compose(reading->floor.centre, quaternion_from_euler((vec3){-90, 0, 0}),
                                 (vec3){side, side, side}),
        .receive_shadows = true,
    };
    if (!floor.mesh || !floor.material)
        return false;
    for (struct snapshot *snapshot = reading->snapshots;
         snapshot < reading->snapshots + reading->snapshot_count; snapshot++) {
        floor.sole_light = add_light(reading, snapshot);
        snapshot->objects[snapshot->object_count++] = floor;
    }
    return true;
}

bool floor_add(struct scene_reading *reading)
{
    struct box bounds = reading->subject_bounds;
    float lowest, size = vec3_length(vec3_sub(bounds.high, bounds.low));
    if (reading->floor.opacity == 0 || box_is_empty(bounds))
        return true;
    if (reading->scene.path == PATH_VERTEX_LIT) {
        struct node key = node_member(&reading->sections.settings, "shadow_floor");
        node_warn(&key, "has no effect: the vertex_lit path has no shadows");
        return true;
    }
    if (!find_lowest(reading, &lowest))
        return false;
    reading->floor.centre = (vec3){box_centre(bounds).x, lowest - 1e-3f * size, box_centre(bounds).z};
    reading->floor.side = FLOOR_SIZES * size;
    /* The other buffers have no floor, since it has no id, but are framed as if they had. */
    return reading->scene.output.buffer != BUFFER_COLOR || add_objects(reading);
}

void floor_aim(const struct scene_reading *reading, struct snapshot *snapshot)
{
    if (!reading->rig.lit || snapshot->object_count == snapshot->subject_count)
        return;
    struct view view = view_of_camera(&reading->scene.camera, 1, 1, box_empty());
    const vec3 axes[3] = {view.right, view.up, vec3_scale(view.forward, -1)};
    snapshot->lights[snapshot->light_count - 1].direction = shadow_direction(reading, snapshot, axes);
}

/* A vertex v's shadow lies at v + light (height - v.y) / light.y, which is linear in v: its reach along one
 * direction is the subject's own along another. `spread` is how far it is blurred, across the light. */
static bool measure_cast(const struct scene_reading *reading, const struct snapshot *snapshot, vec3 light,
                         float spread, vec3 origin, const vec3 directions[EXTENT_DIRECTIONS],
                         float reach[EXTENT_DIRECTIONS])
{
    vec3 centre = reading->floor.centre;
    vec3 sheared[EXTENT_DIRECTIONS];
    float own[EXTENT_DIRECTIONS];
    for (int k = 0; k < EXTENT_DIRECTIONS; k++) {
        sheared[k] = directions[k];
        sheared[k].y -= vec3_dot(directions[k], light) / light.y;
        own[k] = -INFINITY;
    }
    if (!extent_measure(reading->load, snapshot, centre, sheared, own))
        return false;
    for (int k = 0; k < EXTENT_DIRECTIONS; k++) {
        /* A long shadow fades out before the floor's edge. */
        float edge = reading->floor.side / 2 * (fabsf(directions[k].x) + fabsf(directions[k].z));
        float shadow = min_float(own[k] + spread * vec3_length(sheared[k]), edge);
        reach[k] = max_float(shadow + vec3_dot(directions[k], vec3_sub(centre, origin)), reach[k]);
    }
    return true;
}

bool floor_measure_shadow(const struct scene_reading *reading, const struct snapshot *snapshot,
                          const vec3 axes[3], vec3 origin, const vec3 directions[EXTENT_DIRECTIONS],
                          float reach[EXTENT_DIRECTIONS])
{
    if (reading->floor.side == 0)
        return true;
    vec3 light = shadow_direction(reading, snapshot, axes), centre = reading->floor.centre;
    mat4 to_light = mat4_look(centre, light, fabsf(light.z) < 0.9f ? (vec3){0, 0, 1} : (vec3){0, 1, 0});
    struct box seen = box_transform(reading->subject_bounds, &to_light);
    float spread = SHADOW_SPREAD * max_float(seen.high.x - seen.low.x, seen.high.y - seen.low.y);
    float contact_spread = CONTACT_SPREAD * contact_size(reading->subject_bounds);
    return measure_cast(reading, snapshot, (vec3){0, -1, 0}, contact_spread, origin, directions, reach) &&
           (light.y > -1e-3f || measure_cast(reading, snapshot, light, spread, origin, directions, reach));
}
