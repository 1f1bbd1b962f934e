/* Chooses each object's passes for the rendering path, and gives them their lights. */
#include "renderer/plan/plan.h"

#include "renderer/plan/fusion.h"
#include "renderer/plan/lighting.h"
#include "renderer/plan/surfaces.h"
#include "renderer/scene/keywords.h"

/* From this many lights that reach only part of an object, culling costs less than trying each. */
enum { CULLED_LIGHTS = 4 };
/* The modes that need no G-buffer. */
enum { DIRECT_MODES = MODE(PASS_ALWAYS) | FORWARD_MODES | VERTEX_MODES };

static void rank_for_modes(struct camera_plan *plan, struct instance *instance)
{
    unsigned modes = instance->modes;
    enum lighting_rule rule = modes & FORWARD_MODES  ? LIGHTING_FORWARD
                              : modes & VERTEX_MODES ? LIGHTING_PER_VERTEX
                                                     : LIGHTING_PER_PIXEL;
    for (int i = 0; modes == MODE(PASS_FORWARD_BASE) && i < instance->material->pass_count; i++)
        if (!instance->material->passes[i].grab && instance->material->passes[i].program->no_forward_add)
            rule = LIGHTING_MAIN_ONLY;
    if (modes & ~LIGHTMAP_MODES)
        lighting_rank(plan, instance, rule);
}

static unsigned light_keywords(const struct light *light, bool shadowed)
{
    bool cookie = light->cookie.texture != NULL;
    unsigned soft = light->shadows == SHADOWS_SOFT ? KEYWORD(SHADOWS_SOFT) : 0;
    shadowed &= light->shadows != SHADOWS_NONE;
    if (light->type == LIGHT_DIRECTIONAL)
        return (cookie ? KEYWORD(DIRECTIONAL_COOKIE) : KEYWORD(DIRECTIONAL)) |
               (shadowed ? KEYWORD(SHADOWS_SCREEN) : 0);
    if (light->type == LIGHT_SPOT)
        return KEYWORD(SPOT) | (shadowed ? KEYWORD(SHADOWS_DEPTH) | soft : 0);
    return (cookie ? KEYWORD(POINT_COOKIE) : KEYWORD(POINT)) | (shadowed ? KEYWORD(SHADOWS_CUBE) | soft : 0);
}

/* As in Unity, source in the transparent queues receives none. */
static bool receives_shadows(const struct instance *instance, const struct pass *pass)
{
    return !pass->no_shadows && instance->object->receive_shadows &&
           (!pass->source || instance->queue <= QUEUE_LAST_OPAQUE);
}

/* What is not in the depths that occlusion is made from takes none. */
static bool takes_occlusion(const struct camera_plan *plan, const struct instance *instance)
{
    return plan->occlusion && instance_occludes(instance);
}

/* `light` is the pass's first, or NULL. */
static unsigned keywords_for(const struct camera_plan *plan, const struct instance *instance,
                             const struct pass *pass, const struct bound_light *light)
{
    static const unsigned fogs[] = {[FOG_LINEAR] = KEYWORD(FOG_LINEAR),
                                    [FOG_EXPONENTIAL] = KEYWORD(FOG_EXP),
                                    [FOG_EXPONENTIAL_SQUARED] = KEYWORD(FOG_EXP2)};
    unsigned own = light ? light_keywords(light->light, receives_shadows(instance, pass)) : 0;
    unsigned keywords = fogs[plan->scene->fog.mode] | KEYWORD(UNITY_HDR_ON);
    if (pass->light_mode == PASS_FORWARD_ADD)
        return keywords | own;
    keywords |=
        KEYWORD(DIRECTIONAL) | (instance->object->lightmap ? KEYWORD(LIGHTMAP_ON) : KEYWORD(LIGHTPROBE_SH));
    keywords |= takes_occlusion(plan, instance) ? KEYWORD(RASTERD_OCCLUSION) : 0;
    if (pass->light_mode == PASS_FORWARD_BASE)
        keywords |=
            (own & KEYWORD(SHADOWS_SCREEN)) | (instance->lighting.vertex_count ? KEYWORD(VERTEXLIGHT_ON) : 0);
    return keywords;
}

static void give_lights(struct camera_plan *plan, struct draw *draw, const struct bound_light *const *lights,
                        int count)
{
    struct uniforms *uniforms = &draw->uniforms;
    uniforms->lights = lights;
    uniforms->light_count = draw->stages.takes_lights ? count : 0;
    uniforms->shadowed = draw->stages.takes_shadows && receives_shadows(draw->instance, uniforms->pass);
    for (int i = 0; uniforms->shadowed && i < uniforms->light_count; i++)
        plan->lights[lights[i] - plan->lights].casts = lights[i]->light->shadows != SHADOWS_NONE;
    if (!uniforms->pass->no_attenuation &&
        lighting_count_partial(lights, uniforms->light_count, draw->instance->bounds) >= CULLED_LIGHTS)
        uniforms->light_spheres = lighting_spheres(lights, count, plan->work->arena);
}

static void give_indirect_light(struct camera_plan *plan, struct draw *draw)
{
    const struct lighting *lighting = &draw->instance->lighting;
    struct uniforms *uniforms = &draw->uniforms;
    unsigned mode = MODE(uniforms->pass->light_mode);
    if (!draw->stages.takes_lights)
        return;
    if (!(mode & LIGHTMAP_MODES))
        uniforms->ambient = plan->scene->ambient;
    if (takes_occlusion(plan, draw->instance))
        uniforms->occlusion = plan->occlusion;
    if (uniforms->object->lightmap && !(mode & (MODE(PASS_ALWAYS) | MODE(PASS_VERTEX)))) {
        uniforms->lightmap = uniforms->object->lightmap;
    } else {
        uniforms->harmonics = lighting_harmonics(plan, draw->instance, uniforms->pass);
    }
    if (mode & (MODE(PASS_FORWARD_BASE) | MODE(PASS_VERTEX)) && lighting->vertex_count) {
        uniforms->vertex_lights = lighting->vertex;
        uniforms->vertex_light_count = lighting->vertex_count;
        uniforms->vertex_lit = mode == MODE(PASS_VERTEX);
    }
}

/* A draw of a pass with `count` of the instance's pixel lights, from the first-th. A G-buffer is never
 * blended. */
static struct draw *lit_draw(struct draw_list *list, struct instance *instance, const struct pass *pass,
                             int first, int count)
{
    unsigned mode = MODE(pass->light_mode);
    const struct bound_light *const *lights = count ? instance->lighting.pixel + first : NULL;
    struct render_state state =
        mode & GBUFFER_MODES && pass->state.color_mask ? unblended(pass->state) : pass->state;
    struct draw *draw =
        draw_begin(list, instance, pass, mode == MODE(PASS_PREPASS_BASE) ? ROLE_LIGHT : ROLE_COLOR, state,
                   keywords_for(list->plan, instance, pass, count ? *lights : NULL));
    if (!draw)
        return NULL;
    draw->uniforms.base = mode != MODE(PASS_FORWARD_ADD);
    if (mode == MODE(PASS_FORWARD_BASE) && pass->source && !instance->lighting.has_main)
        draw->uniforms.main_light = NULL; /* an added pass has it, if there is one */
    if (count)
        give_lights(list->plan, draw, lights, count);
    if (draw->uniforms.base && mode != MODE(PASS_PREPASS_BASE))
        give_indirect_light(list->plan, draw);
    return draw_complete(list, draw);
}

static struct draw *fused_draw(struct draw_list *list, struct instance *instance, const struct pass *base,
                               const struct pass *add, enum fusion fusion)
{
    const struct lighting *lighting = &instance->lighting;
    struct draw *fused = lit_draw(list, instance, base, 0, lighting->pixel_count);
    if (!fused || fusion == FUSION_OPAQUE)
        return fused;
    struct draw *literal = lit_draw(list, instance, base, 0, lighting->has_main);
    fused->literal = literal;
    for (int i = lighting->has_main; literal && i < lighting->pixel_count; i++)
        literal = literal->next = lit_draw(list, instance, add, i, 1);
    return fused;
}

/* Each joins the base pass's visit while it can, so that their order stands. */
static void add_light_passes(struct draw_list *list, struct instance *instance, const struct pass *pass,
                             struct draw *base)
{
    const struct lighting *lighting = &instance->lighting;
    struct draw *last = NULL;
    for (int i = lighting->has_main; i < lighting->pixel_count; i++) {
        struct draw *draw = lit_draw(list, instance, pass, i, 1);
        if (!draw || !base || !shares_visit(base, draw)) {
            draw_list_append(list, draw);
            base = NULL;
        } else if (last) {
            last = last->next = draw;
        } else {
            base->added = last = draw;
        }
    }
}

static void add_passes(struct draw_list *list, struct instance *instance, unsigned modes)
{
    static const struct pass unnamed_grab = {.grab = "", .index = -1};
    const struct material *material = instance->material;
    const struct lighting *lighting = &instance->lighting;
    const struct draw *surface = NULL;
    for (const struct pass *pass = material->passes; (pass = next_pass(material, pass, modes)); pass++) {
        if (pass->grab) {
            draw_list_grab(list, instance, pass);
            continue;
        }
        if (pass->program->reads_grab && !list->latest_grab)
            draw_list_grab(list, instance, &unnamed_grab);
        if (pass->light_mode == PASS_FORWARD_ADD) {
            add_light_passes(list, instance, pass, NULL);
            continue;
        }
        bool base = pass->light_mode == PASS_FORWARD_BASE;
        const struct pass *add = next_pass(material, pass + 1, modes);
        bool adds = base && add && !add->grab && add->light_mode == PASS_FORWARD_ADD &&
                    lighting->pixel_count > lighting->has_main &&
                    (list->latest_grab || !add->program->reads_grab);
        enum fusion fusion = adds ? fusion_of(list->plan, instance, pass, add) : FUSION_NONE;
        int count = base                                     ? lighting->has_main
                    : MODE(pass->light_mode) & GBUFFER_MODES ? lighting->pixel_count
                                                             : 0;
        struct draw *draw = fusion != FUSION_NONE ? fused_draw(list, instance, pass, add, fusion)
                                                  : lit_draw(list, instance, pass, 0, count);
        surfaces_add_beside(list, draw);
        draw_list_append(list, draw);
        surface = draw && draw->role == ROLE_COLOR ? draw : surface;
        if (adds && fusion == FUSION_NONE)
            add_light_passes(list, instance, add, draw);
        if (adds)
            pass = add;
    }
    if (surface && instance->object->wireframe && instance->object->mesh->topology == TOPOLOGY_TRIANGLES)
        draw_list_append(list, draw_wireframe(list, surface));
}

typedef void pass_adder(struct draw_list *list, struct instance *instance, unsigned modes);

/* Adds the passes with the wanted modes, for the visible instances in a range of queues. */
static void add_queues(struct draw_list *list, pass_adder *add, int first_queue, int last_queue,
                       unsigned wanted)
{
    struct camera_plan *plan = list->plan;
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++) {
        struct instance *instance = plan->instances[i];
        if (instance->visible && instance->queue >= first_queue && instance->queue <= last_queue)
            add(list, instance, (instance->modes | MODE(PASS_ALWAYS)) & wanted);
    }
}

/* Queues below the first deferred object's are drawn before the G-buffer, as their order promises. */
static void add_opaque_queues(struct draw_list *list, pass_adder *add)
{
    const struct camera_plan *plan = list->plan;
    int first_deferred = QUEUE_LAST_OPAQUE + 1;
    for (int i = 0; i < plan->instance_count; i++)
        if (plan->instances[i]->visible && plan->instances[i]->modes & GBUFFER_MODES)
            first_deferred = min_int(first_deferred, plan->instances[i]->queue);
    add_queues(list, add, 0, first_deferred - 1, DIRECT_MODES);
    add_queues(list, add, first_deferred, QUEUE_LAST_OPAQUE, GBUFFER_MODES);
    add_queues(list, add, first_deferred, QUEUE_LAST_OPAQUE, MODE(PASS_PREPASS_FINAL));
    add_queues(list, add, first_deferred, QUEUE_LAST_OPAQUE, DIRECT_MODES);
}

static void want_data(struct draw_list *list, void *const arrays[BUFFER_COUNT])
{
    list->surfaces.role = ROLE_DATA;
    list->surfaces.request = arrays[BUFFER_NORMAL] || arrays[BUFFER_CAMERA_NORMAL] ? WANT_NORMAL : WANT_COLOR;
}

struct draw_list plan_color(struct camera_plan *plan, bool keeps_alpha, void *const arrays[BUFFER_COUNT])
{
    struct draw_list list = draw_list_create(plan, &plan->view);
    list.keeps_alpha = keeps_alpha;
    list.images = plan->images;
    list.limit = plan->draw_limit;
    if (arrays)
        want_data(&list, arrays);
    for (int i = 0; i < plan->instance_count && !planner_halted(plan->planner); i++)
        if (plan->instances[i]->visible)
            rank_for_modes(plan, plan->instances[i]);
    add_opaque_queues(&list, add_passes);
    if (plan->skybox && plan->skybox->material->pass_count && !plan->skybox->material->passes->grab)
        draw_list_append(&list, lit_draw(&list, plan->skybox, plan->skybox->material->passes, 0, 0));
    add_queues(&list, add_passes, QUEUE_LAST_OPAQUE + 1, QUEUE_LAST, DIRECT_MODES);
    surfaces_finish(&list);
    return list;
}

struct draw_list plan_data(struct camera_plan *plan, void *const arrays[BUFFER_COUNT])
{
    /* A limit counts the colour's draws, so the data buffers show the objects that those reach. */
    int reached_by = plan->scene->has_draw_limit ? plan_color(plan, false, NULL).serial : 0;
    struct draw_list list = draw_list_create(plan, &plan->view);
    list.surfaces.reached_by = reached_by;
    want_data(&list, arrays);
    add_opaque_queues(&list, surfaces_add);
    add_queues(&list, surfaces_add, QUEUE_LAST_OPAQUE + 1, QUEUE_LAST, DIRECT_MODES);
    surfaces_finish(&list);
    return list;
}
