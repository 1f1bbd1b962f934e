#include "renderer/plan/draw_list.h"

#include "renderer/geometry/geometry.h"

#include <string.h>

struct draw_list draw_list_create(struct stage *stage, const struct view *view)
{
    return (struct draw_list){.stage = stage, .view = view, .serial = ++stage->list_count};
}

static struct geometry *geometry_for(const struct draw_list *list, struct instance *instance,
                                     const struct pass *pass, enum cull cull)
{
    const struct mesh *mesh = instance_mesh(instance, pass);
    if (instance->geometry_list != list->serial || instance->geometry_cull != cull || !instance->geometry ||
        instance->geometry->mesh != mesh) {
        instance->geometry =
            geometry_create(mesh, &instance->object->to_world, cull, list->view, list->stage->work->arena);
        instance->geometry_list = list->serial;
        instance->geometry_cull = cull;
    }
    return instance->geometry;
}

static void note_samplers(struct draw *draw)
{
    const struct property *property;
    for (int i = 0; (property = program_property(draw->pass->program, i)); i++) {
        const struct sampler *sampler = &draw->values[i].sampler;
        if (!property_is_texture(property) || property->type == PROPERTY_CUBEMAP)
            continue;
        if (sampler->texture) {
            draw->needs |= NEEDS_UVS;
            draw->second_uvs |= sampler->second_uvs;
        }
        if (property->type == PROPERTY_NORMAL_MAP && bends_normals(sampler))
            draw->needs |= NEEDS_TANGENTS;
    }
}

/* A pass that covers what is behind it fades to the fog's colour. One that adds to the frame or multiplies it
 * fades to the colour that changes nothing, since the frame has its fog already. */
static void choose_fog_color(struct draw *draw)
{
    const struct blend blend = draw->state.color;
    const vec3 fog = draw->scene->fog.color, white = {1, 1, 1};
    int multiplications = (blend.source == BLEND_DST_COLOR) + (blend.destination == BLEND_SRC_COLOR);
    bool under_alpha = blend.destination == BLEND_ONE_MINUS_SRC_ALPHA;
    bool adds = blend.destination == BLEND_ONE || blend.destination == BLEND_ONE_MINUS_SRC_COLOR;
    bool selects = blend.op == BLEND_MIN || blend.op == BLEND_MAX;
    if (draw->pass->light_mode == PASS_FORWARD_ADD || (adds && !selects))
        return;
    if (multiplications && !selects)
        *(under_alpha ? &draw->fog_color_by_alpha : &draw->fog_color) =
            vec3_scale(white, 1 / (float)multiplications);
    else if (blend.source == BLEND_ONE && (under_alpha || draw->pass->force_opaque))
        draw->fog_color_by_alpha = fog; /* its colour is premultiplied */
    else
        draw->fog_color = fog;
}

struct draw *draw_create(struct draw_list *list, struct instance *instance, const struct pass *pass,
                         enum draw_role role, struct render_state state)
{
    struct stage *stage = list->stage;
    struct geometry *geometry = geometry_for(list, instance, pass, state.cull);
    struct draw *draw = arena_take_raw(stage->work->arena, 1, sizeof *draw);
    if (!draw || !geometry)
        return NULL;
    const struct program_facts *facts = stage_facts(stage, pass->program);
    bool unblended =
        blend_is(state.color, BLEND_ONE, BLEND_ZERO) && blend_is(state.alpha, BLEND_ONE, BLEND_ZERO);
    role = state.color_mask ? role : ROLE_DEPTH;
    *draw = (struct draw){
        .values = pass->values,
        .scene = stage->scene,
        .view = &stage->view,
        .object = instance->object,
        .grab = list->latest_grab,
        .main_light = stage->main_light,
        .base = true,
        .has_colors = geometry->mesh->colors != NULL,
        .role = role,
        .instance = instance,
        .pass = pass,
        .code = facts->code,
        .state = state,
        .geometry = geometry,
        .needs = facts->needs,
        .discards = pass->cutout || facts->drops_fragments,
        .overwrites = role == ROLE_GBUFFER || (unblended && state.color_mask == MASK_RGBA),
        .premultiplies = list->keeps_alpha && unblended && !pass->force_opaque && state.color_mask & MASK_A,
        /* A backdrop stands for what is beyond the fog. */
        .fogged =
            stage->scene->fog.mode != FOG_OFF && instance->queue > QUEUE_BACKGROUND && !instance->is_skybox,
        .at_far_plane = instance->is_skybox,
    };
    choose_fog_color(draw);
    note_samplers(draw);
    if (facts->needs_for)
        draw->needs |= facts->needs_for(draw);
    return draw;
}

void draw_list_append(struct draw_list *list, struct draw *draw)
{
    if (!draw)
        return;
    draw->number = list->count++;
    draw->segment = list->grab_count;
    *(list->last ? &list->last->next : &list->first) = draw;
    list->last = draw;
}

void draw_list_grab(struct draw_list *list, struct instance *instance, const struct pass *pass)
{
    struct arena *arena = list->stage->work->arena;
    struct grab *grab = list->grabs;
    if (list->grab_count > list->stage->scene->max_grabs)
        return;
    while (grab && strcmp(grab->name, pass->grab) != 0)
        grab = grab->next;
    bool copies = !grab || !pass->grab[0];
    if (!grab && (grab = ARENA_NEW(arena, struct grab, 1))) {
        *grab = (struct grab){.name = pass->grab, .next = list->grabs};
        list->grabs = grab;
    }
    struct draw *draw = ARENA_NEW(arena, struct draw, 1);
    if (!grab || !draw)
        return;
    for (int i = 0; i < instance->material->pass_count; i++)
        grab->blurred |=
            !instance->material->passes[i].grab && instance->material->passes[i].program->blurs_grab;
    list->latest_grab = &grab->texture;
    if (copies) {
        *draw = (struct draw){.role = ROLE_GRAB,
                              .object = instance->object,
                              .instance = instance,
                              .pass = pass,
                              .copy_to = grab};
        draw_list_append(list, draw);
        list->grab_count++;
    }
}
