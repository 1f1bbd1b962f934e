/* The lists that draw something other than the camera's colour or a shadow. */
#include "renderer/plan/lighting.h"
#include "renderer/plan/plan.h"
#include "renderer/plan/surfaces.h"
#include "renderer/scene/keywords.h"

struct draw_list plan_camera_geometry(struct camera_plan *plan)
{
    struct draw_list list = draw_list_create(plan, &plan->view);
    list.surfaces.role = ROLE_MESH_GEOMETRY;
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++) {
        struct instance *instance = plan->instances[i];
        if (instance->visible && instance->queue <= QUEUE_LAST_OPAQUE)
            surfaces_add(&list, instance, instance->modes | MODE(PASS_ALWAYS));
    }
    surfaces_finish(&list);
    return list;
}

/* The opaque queues' passes of one light mode, from the objects' own materials. */
static struct draw_list plan_opaque(struct camera_plan *plan, enum light_mode mode,
                                    enum color_request request)
{
    struct draw_list list = draw_list_create(plan, &plan->view);
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++) {
        struct instance *instance = plan->instances[i];
        const struct material *material = instance->object->material;
        if (!instance->visible || instance->queue > QUEUE_LAST_OPAQUE)
            continue;
        for (const struct pass *pass = material->passes; (pass = next_pass(material, pass, MODE(mode)));
             pass++) {
            struct draw *draw =
                mode == PASS_SHADOW_CASTER
                    ? draw_begin(&list, instance, pass, ROLE_DEPTH, pass->state, KEYWORD(SHADOWS_DEPTH))
                    : draw_begin_unlit(&list, instance, pass, ROLE_COLOR, unblended(pass->state));
            if (draw) {
                draw->request = request;
                draw->uniforms.ambient = plan->scene->ambient;
                draw->uniforms.harmonics = lighting_harmonics(plan, instance, pass);
            }
            draw_list_append(&list, draw_complete(&list, draw));
        }
    }
    return list;
}

struct draw_list plan_camera_depth(struct camera_plan *plan)
{
    return plan_opaque(plan, PASS_SHADOW_CASTER, WANT_COLOR);
}

struct draw_list plan_gbuffer(struct camera_plan *plan, int target)
{
    return plan_opaque(plan, PASS_DEFERRED, WANT_GBUFFER + target);
}

bool instance_occludes(const struct instance *instance)
{
    return instance->queue <= QUEUE_LAST_OPAQUE && !instance->is_skybox &&
           instance->object->mesh->topology == TOPOLOGY_TRIANGLES;
}

struct draw_list plan_occluders(struct camera_plan *plan, const struct view *view)
{
    struct draw_list list = draw_list_create(plan, view);
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++) {
        struct instance *instance = plan->instances[i];
        if (!instance->visible || !instance_occludes(instance))
            continue;
        unsigned modes =
            (instance->modes | MODE(PASS_ALWAYS)) & ~(MODE(PASS_FORWARD_ADD) | MODE(PASS_PREPASS_FINAL));
        for (const struct pass *pass = instance->material->passes;
             (pass = next_pass(instance->material, pass, modes)); pass++) {
            struct render_state state = pass->state;
            if (pass->grab || !(state.depth_write || stencil_writes(&state.stencil)))
                continue;
            state.color_mask = 0;
            struct draw *draw = draw_begin_unlit(&list, instance, pass, ROLE_DEPTH, state);
            if (draw)
                draw->drops_invisible = state.alpha_to_mask;
            draw_list_append(&list, draw_complete(&list, draw));
        }
    }
    return list;
}

struct draw_list plan_blit(struct camera_plan *plan, const struct post_step *step, struct view *view,
                           const struct named_image *images)
{
    static const vec3 corners[4] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};
    const struct material *material = step->material;
    *view =
        (struct view){.width = view->width,
                      .height = view->height,
                      .orthographic = true,
                      .near = -1,
                      .far = 100,
                      .half_width = 0.5f,
                      .half_height = 0.5f,
                      .world_to_view = mat4_look((vec3){0.5f, 0.5f, 0}, (vec3){0, 0, -1}, (vec3){0, 1, 0})};
    view_complete(view);
    struct draw_list list = draw_list_create(plan, view);
    struct instance *quad =
        quad_instance(corners, (vec3){0, 0, 0}, (vec3){0, 0, 1}, material, plan->work->arena);
    list.images = images;
    for (int i = 0; quad && i < material->pass_count; i++) {
        const struct pass *pass = &material->passes[i];
        if (!pass->grab && (step->pass >= 0 ? step->pass == i : pass->light_mode != PASS_SHADOW_CASTER))
            draw_list_append(
                &list, draw_complete(&list, draw_begin_unlit(&list, quad, pass, ROLE_COLOR, pass->state)));
    }
    return list;
}
