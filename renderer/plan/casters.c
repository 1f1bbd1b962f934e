#include "renderer/plan/casters.h"

#include "renderer/geometry/geometry.h"
#include "renderer/scene/keywords.h"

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

static bool casts_into(const struct instance *instance, const struct shadow_map *map)
{
    return instance->object != map->ground && caster_pass(instance, instance->object->material->passes) &&
           view_sees(&map->view, instance->caster_bounds ? *instance->caster_bounds : instance->bounds);
}

bool shadow_has_casters(const struct camera_plan *plan, const struct shadow_map *map)
{
    for (int i = 0; i < plan->instance_count; i++)
        if (casts_into(plan->instances[i], map))
            return true;
    return false;
}

unsigned caster_keywords(const struct light *light)
{
    return light->type == LIGHT_POINT ? KEYWORD(SHADOWS_CUBE) : KEYWORD(SHADOWS_DEPTH);
}

struct draw_list plan_shadow(struct camera_plan *plan, const struct bound_light *light,
                             const struct shadow_map *map)
{
    unsigned keywords = caster_keywords(light->light);
    struct draw_list list = draw_list_create(plan, &map->view);
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++) {
        struct instance *instance = plan->instances[i];
        if (!casts_into(instance, map))
            continue;
        for (const struct pass *pass = instance->object->material->passes;
             (pass = caster_pass(instance, pass)); pass++) {
            struct render_state state = pass->state;
            /* With the receiver's normal bias, this keeps a surface from shadowing itself at any slope. */
            state.offset_factor += 1;
            state.offset_units += 2;
            struct draw *draw = draw_begin(&list, instance, pass, ROLE_DEPTH, state, keywords);
            if (draw)
                draw->uniforms.main_light = light;
            draw_list_append(&list, draw_complete(&list, draw));
        }
    }
    return list;
}

struct draw_list plan_undersides(struct camera_plan *plan, const struct view *view)
{
    struct draw_list list = draw_list_create(plan, view);
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++) {
        struct instance *instance = plan->instances[i];
        if (instance->queue > QUEUE_LAST_OPAQUE) /* glass would show its own, black */
            continue;
        for (const struct pass *pass = instance->object->material->passes;
             (pass = caster_pass(instance, pass)); pass++) {
            struct render_state state = pass->state;
            state.cull = CULL_OFF;
            draw_list_append(&list, draw_complete(&list, draw_begin(&list, instance, pass, ROLE_DEPTH, state,
                                                                    KEYWORD(SHADOWS_DEPTH))));
        }
    }
    return list;
}

/* Runs a caster's position function under a parallel view whose clip space is the world, with y and z
 * negated. A function that ignores the view could give anything, so the result stays near the object. */
static bool measure(struct camera_plan *plan, struct instance *instance, const struct pass *pass,
                    struct box *bounds)
{
    struct view view = {.width = 2,
                        .height = 2,
                        .orthographic = true,
                        .near = -1,
                        .half_width = 1,
                        .half_height = 1,
                        .world_to_view = mat4_identity()};
    view_complete(&view);
    size_t mark = arena_used(plan->work->arena);
    struct draw_list list = draw_list_create(plan, &view);
    struct draw *draw = draw_complete(
        &list, draw_begin(&list, instance, pass, ROLE_DEPTH, pass->state, KEYWORD(SHADOWS_DEPTH)));
    if (!draw)
        return false;
    list.vertex_work->measures = true;
    if (!geometry_run_vertices(&list.vertex_work, 1, &plan->planner->invocation))
        return false;
    struct box clip = draw->vertices->bounds, own = instance->bounds;
    arena_rewind(plan->work->arena, mark);
    vec3 size = vec3_scale((vec3){1, 1, 1}, vec3_length(vec3_sub(own.high, own.low)));
    vec3 slack = vec3_scale(size, 0.05f), reach = vec3_scale(size, 16);
    struct box moved = {
        vec3_max(vec3_sub((vec3){clip.low.x, -clip.high.y, -clip.high.z}, slack), vec3_sub(own.low, reach)),
        vec3_min(vec3_add((vec3){clip.high.x, -clip.low.y, -clip.low.z}, slack), vec3_add(own.high, reach))};
    if (moved.low.x <= moved.high.x && moved.low.y <= moved.high.y && moved.low.z <= moved.high.z)
        *bounds = box_union(*bounds, moved);
    return true;
}

bool casters_measure(struct camera_plan *plan)
{
    for (int i = 0; i < plan->instance_count && !plan->casters_measured; i++) {
        struct instance *instance = plan->instances[i];
        struct box *bounds = NULL;
        for (const struct pass *pass = instance->object->material->passes;
             (pass = caster_pass(instance, pass)); pass++) {
            struct stages stages;
            if (!pass_stages(plan->planner, pass, KEYWORD(SHADOWS_DEPTH), &stages))
                return false;
            plan->casters_animated |= stages.animated;
            if (stages.space != POSITION_CLIP)
                continue;
            if (!bounds && (instance->caster_bounds = bounds = ARENA_NEW(plan->work->arena, struct box, 1)))
                *bounds = instance->bounds;
            if (!bounds || !measure(plan, instance, pass, bounds))
                return false;
        }
    }
    plan->casters_measured = true;
    return true;
}
