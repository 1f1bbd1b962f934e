#include "renderer/plan/draw_list.h"

#include "renderer/base/invariant.h"
#include "renderer/geometry/geometry.h"
#include "renderer/lighting/occlusion_map.h"
#include "renderer/programs/builtin.h"
#include "renderer/programs/wireframe.h"
#include "renderer/scene/keywords.h"

#include <limits.h>
#include <string.h>

struct draw_list draw_list_create(struct camera_plan *plan, const struct view *view)
{
    return (struct draw_list){.plan = plan, .view = view, .serial = ++plan->list_count, .limit = INT_MAX};
}

void draw_list_reads(struct draw_list *list, const struct texture *image, const struct draw *draw)
{
    struct image_read *read =
        image && image->source ? ARENA_NEW(list->plan->work->arena, struct image_read, 1) : NULL;
    if (!read)
        return;
    *read = (struct image_read){image, draw, list->reads};
    list->reads = read;
}

struct render_state unblended(struct render_state state)
{
    state.color = state.alpha = render_state_default().color;
    state.color_mask = MASK_RGBA;
    state.alpha_to_mask = false;
    return state;
}

struct draw *draw_begin(struct draw_list *list, struct instance *instance, const struct pass *pass,
                        enum draw_role role, struct render_state state, unsigned keywords)
{
    struct camera_plan *plan = list->plan;
    struct draw *draw =
        list->count == list->limit ? NULL : arena_take_raw(plan->work->arena, 1, sizeof *draw);
    if (!draw)
        return NULL;
    role = state.color_mask ? role : ROLE_DEPTH;
    state.alpha_to_mask &= role == ROLE_COLOR;
    *draw = (struct draw){
        .role = role,
        .request = role == ROLE_LIGHT ? WANT_LIGHT : WANT_COLOR,
        .state = state,
        .at_far_plane = instance->is_skybox,
        .instance = instance,
        .uniforms = instance_uniforms(plan, instance, pass),
    };
    if (!pass_stages(plan->planner, pass, keywords, &draw->stages))
        return NULL;
    struct uniforms *uniforms = &draw->uniforms;
    uniforms->target = list->view;
    uniforms->keywords = keywords;
    uniforms->grab = list->latest_grab;
    uniforms->images = list->images;
    uniforms->premultiplies =
        list->keeps_alpha && !state_blends(&state) && !pass->force_opaque && state.color_mask & MASK_A;
    /* A backdrop stands for what is beyond the fog. */
    uniforms->fogged =
        plan->scene->fog.mode != FOG_OFF && instance->queue > QUEUE_BACKGROUND && !instance->is_skybox;
    return draw;
}

struct draw *draw_begin_unlit(struct draw_list *list, struct instance *instance, const struct pass *pass,
                              enum draw_role role, struct render_state state)
{
    struct draw *draw = draw_begin(list, instance, pass, role, state,
                                   KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTPROBE_SH) | KEYWORD(UNITY_HDR_ON));
    if (draw)
        draw->uniforms.fogged = false;
    return draw;
}

static void choose_route(struct draw *draw)
{
    const struct stages *stages = &draw->stages;
    const struct render_state *state = &draw->state;
    draw->route = stages->writes_depth || state->alpha_to_mask ? ROUTE_LATE_TESTS
                  : state_overwrites(state)                    ? ROUTE_DEFERRED
                                                               : ROUTE_IMMEDIATE;
    /* The light buffer is filled from packets. */
    if (draw->role == ROLE_LIGHT)
        draw->route = ROUTE_DEFERRED;
    draw->late_discard = draw->route == ROUTE_IMMEDIATE && draw->role == ROLE_COLOR && stages->coverage &&
                         stages->color_covers && !state->depth_write && !stencil_writes(&state->stencil);
    draw->early_discard = (stages->coverage && !draw->late_discard) || draw->drops_invisible;
}

/* Whether any fragment function will run for it. */
static bool runs_fragments(const struct draw *draw)
{
    return draw->stages.coverage || draw->drops_invisible || draw->role == ROLE_COLOR ||
           draw->role == ROLE_LIGHT || (draw->request == WANT_NORMAL && draw->stages.has_normals);
}

struct draw_binder {
    struct binder binder;
    struct draw_list *list;
    const struct draw *draw;
};

static void note_read(struct binder *binder, const struct texture *texture, bool for_vertices)
{
    const struct draw_binder *own = (struct draw_binder *)binder;
    if (for_vertices || runs_fragments(own->draw))
        draw_list_reads(own->list, texture, for_vertices ? NULL : own->draw);
}

static void note_light_reads(struct draw_list *list, const struct draw *draw,
                             const struct bound_light *const *lights, int count)
{
    for (int i = 0; i < count && list->plan->scene->render_texture_count; i++) {
        draw_list_reads(list, lights[i]->light->cookie.texture, draw);
        draw_list_reads(list, lights[i]->light->attenuation_texture.texture, draw);
    }
}

static bool same_work(const struct vertex_work *a, const struct vertex_work *b)
{
    return a && a->key && b->key && a->function == b->function && a->code == b->code &&
           a->key_bytes == b->key_bytes && memcmp(a->key, b->key, a->key_bytes) == 0;
}

/* NULL if it needs no vertex function. */
static const struct vertex_buffer *vertices_for(struct draw_list *list, struct draw *draw,
                                                const struct binder *binder)
{
    struct instance *instance = draw->instance;
    const struct stages *stages = &draw->stages;
    if (stages->space == POSITION_OBJECT)
        return instance_deformed(instance, draw->uniforms.pass);
    bool varies = runs_fragments(draw) && stages->varying_count;
    if (!varies && stages->space == POSITION_PLAIN)
        return NULL;
    bool alone = !varies && stages->position;
    struct vertex_work work = {.buffer = {.mesh = instance->mesh},
                               .uniforms = &draw->uniforms,
                               .function = alone ? stages->position : stages->varyings,
                               .space = stages->space,
                               .varying_count = alone ? 0 : stages->varying_count,
                               .code = stages->code,
                               .scratch_bytes = binder->scratch_bytes,
                               .key = binder->vertex_key,
                               .key_bytes = binder->vertex_key_bytes,
                               .next = list->vertex_work};
    INVARIANT(work.function && work.varying_count <= MAX_VARYINGS);
    if (!same_work(instance->vertex_work, &work)) {
        if (!(instance->vertex_work = arena_take_raw(binder->arena, 1, sizeof work)))
            return NULL;
        *instance->vertex_work = work;
        list->vertex_work = instance->vertex_work;
    }
    return &instance->vertex_work->buffer;
}

static struct geometry *geometry_for(struct draw_list *list, const struct draw *draw)
{
    struct instance *instance = draw->instance;
    const struct vertex_buffer *moved = draw->stages.space == POSITION_PLAIN ? NULL : draw->vertices;
    if (!instance->geometry || instance->cull != draw->state.cull || instance->geometry->moved != moved) {
        instance->cull = draw->state.cull;
        instance->geometry =
            geometry_create(instance->mesh, moved, moved && draw->stages.space == POSITION_CLIP,
                            &instance->transform, instance->cull, list->view, list->plan->work->arena);
        list->triangle_count += instance->mesh->primitive_count;
    }
    return instance->geometry;
}

struct draw *draw_complete(struct draw_list *list, struct draw *draw)
{
    if (!draw)
        return NULL;
    struct uniforms *uniforms = &draw->uniforms;
    struct instance *instance = draw->instance;
    struct draw_binder own = {{.arena = list->plan->work->arena, .reads = note_read}, list, draw};
    if (instance->list_serial != list->serial) {
        instance->list_serial = list->serial;
        instance->geometry = NULL;
        instance->vertex_work = NULL;
    }
    choose_route(draw);
    if (draw->stages.bind && !draw->stages.bind(&draw->stages, uniforms, &own.binder))
        return NULL;
    draw->vertices = vertices_for(list, draw, &own.binder);
    draw->geometry = geometry_for(list, draw);
    if (uniforms->lightmap)
        draw_list_reads(list, uniforms->lightmap->sampler.texture, draw);
    if (uniforms->occlusion)
        draw_list_reads(list, &uniforms->occlusion->depths, NULL);
    note_light_reads(list, draw, uniforms->lights, uniforms->light_count);
    note_light_reads(list, draw, uniforms->vertex_lights, uniforms->vertex_light_count);
    if (own.binder.scratch_bytes > list->scratch_bytes)
        list->scratch_bytes = own.binder.scratch_bytes;
    list->alpha_is_data |= draw->role == ROLE_COLOR && draw->stages.alpha_is_data;
    list->unmapped |= draw->role == ROLE_COLOR && uniforms->pass->unmapped;
    return arena_exhausted(own.binder.arena) ? NULL : draw;
}

struct draw *draw_again(struct draw_list *list, const struct draw *first, enum draw_role role,
                        struct render_state state)
{
    struct draw *draw = arena_take_raw(list->plan->work->arena, 1, sizeof *draw);
    if (!draw)
        return NULL;
    *draw = *first;
    draw->role = role;
    draw->state = state;
    draw->added = draw->literal = draw->data = draw->next = NULL;
    choose_route(draw);
    return draw;
}

struct draw *draw_wireframe(struct draw_list *list, const struct draw *surface)
{
    struct render_state state = state_for_same_samples(surface->state);
    state.color = (struct blend){BLEND_SRC_ALPHA, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ADD};
    state.alpha = (struct blend){BLEND_ONE, BLEND_ONE_MINUS_SRC_ALPHA, BLEND_ADD};
    state.color_mask = MASK_RGBA;
    state.alpha_to_mask = false;
    struct draw *draw = draw_again(list, surface, ROLE_COLOR, state);
    if (!draw)
        return NULL;
    draw->is_wireframe = true;
    draw->stages.color = SIMD_PICK(list->plan->work->simd, wireframe_color);
    draw->stages.color_covers = draw->stages.alpha_is_data = false;
    choose_route(draw);
    return draw;
}

void draw_list_append(struct draw_list *list, struct draw *draw)
{
    if (!draw)
        return;
    list->count++;
    draw->segment = list->grab_count;
    *(list->last ? &list->last->next : &list->first) = draw;
    list->last = draw;
}

static struct grab *grab_create(struct draw_list *list, const char *name)
{
    struct grab *grab = ARENA_NEW(list->plan->work->arena, struct grab, 1);
    struct named_image *image = ARENA_NEW(list->plan->work->arena, struct named_image, 1);
    if (!grab || !image)
        return NULL;
    *grab = (struct grab){.name = name, .next = list->grabs};
    texture_lay_out(&grab->texture, TEXELS_PLANAR, list->view->width, list->view->height, 1, true);
    *image = (struct named_image){*name ? name : "_GrabTexture", IMAGE_PICTURE, &grab->texture, list->images};
    list->images = image;
    return list->grabs = grab;
}

void draw_list_grab(struct draw_list *list, struct instance *instance, const struct pass *pass)
{
    struct grab *grab = list->grabs;
    if (list->grab_count > list->plan->scene->max_grabs || list->count == list->limit)
        return;
    while (grab && strcmp(grab->name, pass->grab) != 0)
        grab = grab->next;
    bool copies = !grab || !pass->grab[0];
    struct draw *draw = ARENA_NEW(list->plan->work->arena, struct draw, 1);
    if (!draw || (!grab && !(grab = grab_create(list, pass->grab))))
        return;
    for (int i = 0; i < instance->material->pass_count; i++)
        grab->blurred |=
            !instance->material->passes[i].grab && instance->material->passes[i].program->blurs_grab;
    list->latest_grab = &grab->texture;
    if (copies) {
        *draw = (struct draw){
            .role = ROLE_GRAB, .instance = instance, .copy_to = grab, .uniforms = {.pass = pass}};
        draw_list_append(list, draw);
        list->grab_count++;
    }
}
