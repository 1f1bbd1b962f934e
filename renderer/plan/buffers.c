/* The lists that draw something other than the camera's colour or a shadow. */
#include "renderer/plan/lighting.h"
#include "renderer/plan/plan.h"
#include "renderer/scene/keywords.h"

enum { UNLIT_KEYWORDS = KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTPROBE_SH) | KEYWORD(UNITY_HDR_ON) };

static struct draw *unlit_draw(struct draw_list *list, struct instance *instance, const struct pass *pass,
                               enum draw_role role, struct render_state state)
{
    struct draw *draw = draw_begin(list, instance, pass, role, state, UNLIT_KEYWORDS);
    if (draw)
        draw->uniforms.fogged = false;
    return draw;
}

/* A pass owns the pixels that it shows in. Its own depth and stencil writes reach the rest as well. */
static void add_buffer_draws(struct draw_list *list, struct instance *instance, const struct pass *pass,
                             enum draw_role role, enum color_request request)
{
    struct render_state shown = unblended(pass->state), unseen = pass->state;
    bool blends = !blend_is(unseen.color, BLEND_ONE, BLEND_ZERO);
    unseen.color_mask = 0;
    if (pass->state.color_mask & MASK_RGB) {
        shown.depth_write = true;
        shown.stencil.write_mask = blends ? 0 : shown.stencil.write_mask;
        struct draw *draw = unlit_draw(list, instance, pass, role, shown);
        if (draw) {
            draw->request = request;
            draw->drops_invisible = blends || pass->state.alpha_to_mask;
        }
        draw_list_append(list, draw_complete(list, draw));
        if (!blends)
            return;
        if (unseen.depth_test & COMPARE_LESS)
            unseen.depth_test |= COMPARE_EQUAL;
    }
    if (unseen.depth_write || stencil_writes(&unseen.stencil))
        draw_list_append(list, draw_complete(list, unlit_draw(list, instance, pass, role, unseen)));
}

static struct draw_list plan_surfaces(struct camera_plan *plan, enum draw_role role,
                                      enum color_request request, int last_queue)
{
    /* A limit counts the colour's draws, so the data buffers show the objects that those reach. */
    int limited_list = role == ROLE_DATA && plan->scene->has_draw_limit ? plan_color(plan, false).serial : 0;
    struct draw_list list = draw_list_create(plan, &plan->view);
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++) {
        struct instance *instance = plan->instances[i];
        if (!instance->visible || instance->queue > last_queue ||
            (role == ROLE_DATA && !instance->object->id) ||
            (limited_list && instance->list_serial != limited_list))
            continue;
        unsigned modes =
            (instance->modes | MODE(PASS_ALWAYS)) & ~(MODE(PASS_FORWARD_ADD) | MODE(PASS_PREPASS_BASE));
        for (const struct pass *pass = instance->material->passes;
             (pass = next_pass(instance->material, pass, modes)); pass++)
            /* A backdrop is no surface. */
            if (!pass->grab && (instance->queue > QUEUE_BACKGROUND || pass->state.depth_write))
                add_buffer_draws(&list, instance, pass, role, request);
    }
    return list;
}

struct draw_list plan_buffer(struct camera_plan *plan, enum draw_role role, int last_queue)
{
    return plan_surfaces(plan, role, WANT_COLOR, last_queue);
}

struct draw_list plan_data(struct camera_plan *plan, bool with_normals)
{
    return plan_surfaces(plan, ROLE_DATA, with_normals ? WANT_NORMAL : WANT_COLOR, QUEUE_LAST);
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
                    : unlit_draw(&list, instance, pass, ROLE_COLOR, unblended(pass->state));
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
            struct draw *draw = unlit_draw(&list, instance, pass, ROLE_DEPTH, state);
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
            draw_list_append(&list,
                             draw_complete(&list, unlit_draw(&list, quad, pass, ROLE_COLOR, pass->state)));
    }
    return list;
}
