/* Chooses each object's passes for the rendering path, and gives them their lights. */
#include "renderer/plan/plan.h"

#include "renderer/plan/fusion.h"
#include "renderer/plan/lighting.h"

#define MODE(light_mode) (1u << (light_mode))

enum {
    FORWARD_MODES = MODE(PASS_FORWARD_BASE) | MODE(PASS_FORWARD_ADD),
    PREPASS_MODES = MODE(PASS_PREPASS_BASE) | MODE(PASS_PREPASS_FINAL),
    LIGHTMAP_MODES = MODE(PASS_VERTEX_LM) | MODE(PASS_VERTEX_LM_RGBM),
    VERTEX_MODES = MODE(PASS_VERTEX) | LIGHTMAP_MODES,
    GBUFFER_MODES = MODE(PASS_DEFERRED) | MODE(PASS_PREPASS_BASE),
    CULLED_LIGHTS =
        4, /* from this many that light only part of an object, culling costs less than trying each */
};

/* The light modes that draw the instance, Always aside. */
static unsigned modes_for(const struct instance *instance, enum rendering_path path)
{
    unsigned has = 0;
    for (int i = 0; i < instance->material->pass_count; i++)
        has |= instance->material->passes[i].grab ? 0 : MODE(instance->material->passes[i].light_mode);
    bool opaque = instance->queue <= QUEUE_LAST_OPAQUE;
    if (path == PATH_DEFERRED && opaque && has & MODE(PASS_DEFERRED))
        return MODE(PASS_DEFERRED);
    if (path == PATH_PREPASS && opaque && (has & PREPASS_MODES) == PREPASS_MODES)
        return PREPASS_MODES;
    if (path != PATH_VERTEX_LIT && has & FORWARD_MODES)
        return has & FORWARD_MODES;
    const struct lightmap *lightmap = instance->object->lightmap;
    if (!lightmap || !(has & LIGHTMAP_MODES))
        return has & MODE(PASS_VERTEX);
    unsigned own = MODE(lightmap->encoding == LIGHTMAP_RGBM ? PASS_VERTEX_LM_RGBM : PASS_VERTEX_LM);
    return has & own ? own : has & LIGHTMAP_MODES;
}

static bool rank_for_modes(struct stage *stage, struct instance *instance, unsigned modes)
{
    enum lighting_rule rule = modes & FORWARD_MODES  ? LIGHTING_FORWARD
                              : modes & VERTEX_MODES ? LIGHTING_PER_VERTEX
                                                     : LIGHTING_PER_PIXEL;
    for (int i = 0; modes == MODE(PASS_FORWARD_BASE) && i < instance->material->pass_count; i++)
        if (!instance->material->passes[i].grab && instance->material->passes[i].program->no_forward_add)
            rule = LIGHTING_MAIN_ONLY;
    return !(modes & ~LIGHTMAP_MODES) || lighting_rank(stage, instance, rule);
}

static void give_lights(struct stage *stage, struct draw *draw, const struct bound_light *const *lights,
                        int count)
{
    draw->lights = lights;
    draw->light_count = stage_facts(stage, draw->pass->program)->takes_lights ? count : 0;
    draw->shadowed = !draw->pass->no_shadows && draw->object->receive_shadows;
    for (int i = 0; draw->shadowed && i < draw->light_count; i++)
        stage->lights[lights[i] - stage->lights].casts = lights[i]->light->shadows != SHADOWS_NONE;
    if (!draw->pass->no_attenuation &&
        lighting_count_partial(lights, draw->light_count, draw->instance->bounds) >= CULLED_LIGHTS)
        draw->light_spheres = lighting_spheres(lights, count, stage->work->arena);
}

static void give_indirect_light(struct stage *stage, struct draw *draw)
{
    const struct lighting *lighting = &draw->instance->lighting;
    unsigned mode = MODE(draw->pass->light_mode);
    if (!stage_facts(stage, draw->pass->program)->takes_lights)
        return;
    if (!(mode & LIGHTMAP_MODES))
        draw->ambient = stage->scene->ambient;
    if (draw->object->lightmap && !(mode & (MODE(PASS_ALWAYS) | MODE(PASS_VERTEX)))) {
        draw->lightmap = draw->object->lightmap;
        draw->second_uvs = true;
        draw->needs |= NEEDS_UVS;
    } else {
        bool own = mode == MODE(PASS_FORWARD_BASE) && lighting->harmonic_count;
        draw->harmonics = own ? lighting_harmonics(stage, draw->instance) : stage->environment;
    }
    if (mode & (MODE(PASS_FORWARD_BASE) | MODE(PASS_VERTEX)) && lighting->vertex_count) {
        draw->vertex_lights = lighting->vertex;
        draw->vertex_light_count = lighting->vertex_count;
        draw->vertex_lit = mode == MODE(PASS_VERTEX);
        draw->needs |= NEEDS_CORNERS;
    }
}

/* A draw of a pass with `count` of the instance's pixel lights, from the first-th. */
static struct draw *lit_draw(struct draw_list *list, struct instance *instance, const struct pass *pass,
                             int first, int count)
{
    unsigned mode = MODE(pass->light_mode);
    enum draw_role role = mode & GBUFFER_MODES               ? ROLE_GBUFFER
                          : mode == MODE(PASS_PREPASS_FINAL) ? ROLE_FROM_LIGHTS
                                                             : ROLE_COLOR;
    struct draw *draw = draw_create(list, instance, pass, role, pass->state);
    if (!draw)
        return NULL;
    draw->base = mode != MODE(PASS_FORWARD_ADD);
    if (count)
        give_lights(list->stage, draw, instance->lighting.pixel + first, count);
    if (draw->base && mode != MODE(PASS_PREPASS_BASE))
        give_indirect_light(list->stage, draw);
    return draw;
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

/* The first of the material's passes from `pass` on that is a grab or has one of the modes, or NULL. */
static const struct pass *next_pass(const struct material *material, const struct pass *pass, unsigned modes)
{
    for (; pass < material->passes + material->pass_count; pass++)
        if (modes & MODE(pass->grab ? PASS_ALWAYS : pass->light_mode))
            return pass;
    return NULL;
}

static void add_passes(struct draw_list *list, struct instance *instance, unsigned modes)
{
    static const struct pass unnamed_grab = {.grab = ""};
    const struct material *material = instance->material;
    const struct lighting *lighting = &instance->lighting;
    for (const struct pass *pass = material->passes; (pass = next_pass(material, pass, modes)); pass++) {
        if (pass->grab) {
            draw_list_grab(list, instance, pass);
            continue;
        }
        if (pass->program->reads_grab && !list->latest_grab)
            draw_list_grab(list, instance, &unnamed_grab);
        if (pass->light_mode == PASS_FORWARD_ADD) {
            for (int i = lighting->has_main; i < lighting->pixel_count; i++)
                draw_list_append(list, lit_draw(list, instance, pass, i, 1));
            continue;
        }
        bool base = pass->light_mode == PASS_FORWARD_BASE;
        const struct pass *add = next_pass(material, pass + 1, modes);
        bool adds = base && add && !add->grab && add->light_mode == PASS_FORWARD_ADD &&
                    lighting->pixel_count > lighting->has_main;
        enum fusion fusion = adds ? fusion_of(list->stage, instance, pass, add) : FUSION_NONE;
        if (fusion != FUSION_NONE) {
            draw_list_append(list, fused_draw(list, instance, pass, add, fusion));
            pass = add;
        } else {
            int count = base                                     ? lighting->has_main
                        : MODE(pass->light_mode) & GBUFFER_MODES ? lighting->pixel_count
                                                                 : 0;
            draw_list_append(list, lit_draw(list, instance, pass, 0, count));
        }
    }
}

static bool halted(const struct stage *stage)
{
    return arena_exhausted(stage->work->arena) || workspace_stopped(stage->work);
}

/* Adds the passes with the wanted modes, for the visible instances in a range of queues. */
static void add_queues(struct draw_list *list, int first_queue, int last_queue, unsigned wanted)
{
    struct stage *stage = list->stage;
    for (int i = 0; i < stage->instance_count && !halted(stage); i++) {
        struct instance *instance = stage->instances[i];
        if (instance->visible && instance->queue >= first_queue && instance->queue <= last_queue)
            add_passes(list, instance, (instance->modes | MODE(PASS_ALWAYS)) & wanted);
    }
}

struct draw_list plan_color(struct stage *stage, bool keeps_alpha)
{
    struct draw_list list = draw_list_create(stage, &stage->view);
    list.keeps_alpha = keeps_alpha;
    /* Queues below the first deferred object's are drawn before the G-buffer, as their order promises. */
    int first_deferred = QUEUE_LAST_OPAQUE + 1;
    for (int i = 0; i < stage->instance_count && !halted(stage); i++) {
        struct instance *instance = stage->instances[i];
        instance->modes = instance->visible ? modes_for(instance, stage->scene->path) : 0;
        if (instance->visible && rank_for_modes(stage, instance, instance->modes) &&
            instance->modes & GBUFFER_MODES)
            first_deferred = min_int(first_deferred, instance->queue);
    }
    const unsigned direct = MODE(PASS_ALWAYS) | FORWARD_MODES | VERTEX_MODES;
    add_queues(&list, 0, first_deferred - 1, direct);
    add_queues(&list, first_deferred, QUEUE_LAST_OPAQUE, GBUFFER_MODES);
    add_queues(&list, first_deferred, QUEUE_LAST_OPAQUE, MODE(PASS_PREPASS_FINAL));
    add_queues(&list, first_deferred, QUEUE_LAST_OPAQUE, direct);
    if (stage->skybox)
        draw_list_append(&list, lit_draw(&list, stage->skybox, stage->skybox->material->passes, 0, 0));
    add_queues(&list, QUEUE_LAST_OPAQUE + 1, QUEUE_LAST, direct);
    return list;
}

/* A pass owns the pixels that it shows in. Its own depth and stencil writes reach the rest as well. */
static void add_buffer_draws(struct draw_list *list, struct instance *instance, const struct pass *pass,
                             enum draw_role role)
{
    struct render_state shown = pass->state, unseen = pass->state;
    bool blends = !blend_is(shown.color, BLEND_ONE, BLEND_ZERO);
    unseen.color_mask = 0;
    if (shown.color_mask & MASK_RGB) {
        shown.color = shown.alpha = render_state_default().color;
        shown.color_mask = MASK_RGBA;
        shown.depth_write = true;
        shown.stencil.write_mask = blends ? 0 : shown.stencil.write_mask;
        struct draw *draw = draw_create(list, instance, pass, role, shown);
        if (draw && blends) {
            draw->discards = draw->drops_invisible = true;
            draw->fogged = false;
        }
        draw_list_append(list, draw);
        if (!blends)
            return;
        if (unseen.depth_test & COMPARE_LESS)
            unseen.depth_test |= COMPARE_EQUAL;
    }
    if (unseen.depth_write || stencil_writes(&unseen.stencil))
        draw_list_append(list, draw_create(list, instance, pass, role, unseen));
}

struct draw_list plan_buffer(struct stage *stage, enum draw_role role, int last_queue)
{
    struct draw_list list = draw_list_create(stage, &stage->view);
    for (int i = 0; i < stage->instance_count && !halted(stage); i++) {
        struct instance *instance = stage->instances[i];
        if (!instance->visible || instance->queue > last_queue)
            continue;
        unsigned modes = modes_for(instance, stage->scene->path) | MODE(PASS_ALWAYS);
        modes &= ~(MODE(PASS_FORWARD_ADD) | MODE(PASS_PREPASS_BASE));
        for (const struct pass *pass = instance->material->passes;
             (pass = next_pass(instance->material, pass, modes)); pass++) {
            /* A backdrop is no surface. */
            if (pass->grab || (instance->queue <= QUEUE_BACKGROUND && !pass->state.depth_write))
                continue;
            add_buffer_draws(&list, instance, pass, role);
        }
    }
    return list;
}
