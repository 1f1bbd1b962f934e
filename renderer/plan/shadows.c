/* Fits shadow maps to their casters, and lists the casters of each. */
#include "renderer/plan/plan.h"

const struct pass *caster_pass(const struct instance *instance, const struct pass *from)
{
    const struct object *object = instance->object;
    const struct material *material = object->material;
    if (!object->cast_shadows || material->no_shadow_casting || object->mesh->topology != TOPOLOGY_TRIANGLES)
        return NULL;
    for (const struct pass *pass = from; pass < material->passes + material->pass_count; pass++)
        if (!pass->grab && pass->light_mode == PASS_SHADOW_CASTER)
            return pass;
    return NULL;
}

struct draw_list plan_shadow(struct stage *stage, const struct view *view)
{
    struct draw_list list = draw_list_create(stage, view);
    for (int i = 0; i < stage->instance_count && !workspace_stopped(stage->work); i++) {
        struct instance *instance = stage->instances[i];
        const struct pass *pass = caster_pass(instance, instance->object->material->passes);
        if (!pass || !view_sees(view, instance->bounds))
            continue;
        for (; pass; pass = caster_pass(instance, pass + 1)) {
            struct render_state state = pass->state;
            /* With the receiver's normal bias, this keeps a surface from shadowing itself at any slope. */
            state.offset_factor += 1;
            state.offset_units += 2;
            draw_list_append(&list, draw_create(&list, instance, pass, ROLE_DEPTH, state));
        }
    }
    return list;
}

/* In the space that a matrix leads to. */
static struct box caster_bounds(const struct stage *stage, const mat4 *from_world)
{
    struct box bounds = box_empty();
    for (int i = 0; i < stage->instance_count; i++) {
        const struct instance *instance = stage->instances[i];
        const struct pass *pass = caster_pass(instance, instance->object->material->passes);
        if (!pass)
            continue;
        mat4 matrix = mat4_multiply(from_world, &instance->object->to_world);
        for (; pass; pass = caster_pass(instance, pass + 1))
            bounds = box_union(bounds, box_transform(instance_mesh(instance, pass)->bounds, &matrix));
    }
    return bounds;
}

/* How much wider than its subject a map is, to leave room for the filter and the biases on each side. */
static float widening(const struct light *light)
{
    float filter = light->shadows == SHADOWS_SOFT ? ceilf(light->shadow_softness) : 0;
    float margin = 2 * filter + 2 + min_float(fabsf(light->shadow_normal_bias), 4),
          side = (float)light->shadow_resolution;
    return side / max_float(side - 2 * margin, side / 4);
}

static struct shadow_map map_of(const struct light *light, struct view view)
{
    view.width = view.height = light->shadow_resolution;
    view.half_width *= widening(light);
    view.half_height *= widening(light);
    view_complete(&view);
    return (struct shadow_map){
        .view = view, .texel_size = 2 * max_float(view.half_width, view.half_height) / (float)view.width};
}

/* `box` is in the space that `turn` leads to, where the light shines along -z. */
static struct shadow_map parallel_map(const struct light *light, mat4 turn, struct box box)
{
    vec3 centre = box_centre(box), size = vec3_sub(box.high, box.low);
    float least = max_float(1e-3f * vec3_length(size), 1e-20f);
    turn.m[0][3] = -centre.x;
    turn.m[1][3] = -centre.y;
    turn.m[2][3] = -box.high.z;
    return map_of(light, (struct view){.orthographic = true,
                                       .near = -20 * least,
                                       .far = size.z + 20 * least,
                                       .half_width = max_float(size.x / 2, least),
                                       .half_height = max_float(size.y / 2, least),
                                       .world_to_view = turn});
}

/* The part of the camera's view between two distances. */
static struct box slice_bounds(const struct view *view, float near, float far, const mat4 *from_world)
{
    struct box bounds = box_empty();
    for (int corner = 0; corner < 8; corner++) {
        float distance = corner & 4 ? far : near, spread = view->orthographic ? 1 : distance;
        vec3 across = vec3_scale(view->right, (corner & 1 ? spread : -spread) * view->half_width);
        vec3 upward = vec3_scale(view->up, (corner & 2 ? spread : -spread) * view->half_height);
        vec3 point =
            vec3_add(vec3_add(view->eye, vec3_scale(view->forward, distance)), vec3_add(across, upward));
        bounds = box_include(bounds, mat4_point(from_world, point));
    }
    return bounds;
}

static void fit_directional(const struct stage *stage, struct bound_light *bound)
{
    const struct light *light = bound->light;
    vec3 up = fabsf(light->direction.z) < 0.9f ? (vec3){0, 0, 1} : (vec3){0, 1, 0};
    mat4 turn = mat4_look((vec3){0, 0, 0}, light->direction, up);
    struct box casters = caster_bounds(stage, &turn),
               seen = box_transform(stage->bounds, &stage->view.world_to_view);
    if (box_is_empty(casters))
        return;
    bound->map_count = light->shadow_cascades;
    if (bound->map_count == 1) {
        bound->maps[0] = parallel_map(light, turn, casters);
        return;
    }
    /* Each cascade is twice as deep as the one before. */
    float first = max_float(stage->view.near, -seen.high.z), last = min_float(stage->view.far, -seen.low.z),
          near = first;
    for (int i = 0; i < bound->map_count; i++) {
        float far = first + (last - first) * (float)((2 << i) - 1) / (float)((1 << bound->map_count) - 1);
        struct box slice = slice_bounds(&stage->view, near, far, &turn), box = casters;
        box.low = vec3_max(box.low, (vec3){min_float(slice.low.x, box.high.x),
                                           min_float(slice.low.y, box.high.y), box.low.z});
        box.high = vec3_max(box.low, vec3_min(box.high, (vec3){slice.high.x, slice.high.y, box.high.z}));
        bound->maps[i] = parallel_map(light, turn, box);
        bound->maps[i].reach = near = far;
    }
}

static struct shadow_map central_map(const struct light *light, vec3 forward, float tangent)
{
    return map_of(light,
                  (struct view){.eye = light->position,
                                .near = min_float(1e-4f * light->range, 1e-3f),
                                .far = light->range,
                                .half_width = tangent,
                                .half_height = tangent,
                                .world_to_view = mat4_look(light->position, forward, (vec3){0, 1, 0})});
}

bool plan_shadow_maps(struct stage *stage, struct bound_light *bound)
{
    static const vec3 faces[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    const struct light *light = bound->light;
    bound->maps = ARENA_NEW(stage->work->arena, struct shadow_map, SHADOW_MAX_MAPS);
    if (!bound->maps)
        return false;
    if (light->type == LIGHT_DIRECTIONAL)
        fit_directional(stage, bound);
    else if (light->type == LIGHT_SPOT)
        bound->maps[bound->map_count++] = central_map(light, light->direction, bound->cone_tangent);
    else
        for (; bound->map_count < SHADOW_MAX_MAPS; bound->map_count++)
            bound->maps[bound->map_count] = central_map(light, faces[bound->map_count], 1);
    return true;
}
