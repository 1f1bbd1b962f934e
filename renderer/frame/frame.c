#include "renderer/frame/frame.h"

bool frame_begin(struct frame *frame, const struct scene *scene, const struct workspace *work)
{
    *frame = (struct frame){.scene = scene,
                            .work = work,
                            .textures =
                                ARENA_NEW(work->arena, enum texture_progress, scene->render_texture_count)};
    for (int i = 0; i < scene->render_texture_count; i++) {
        const struct render_texture *source = &scene->render_textures[i];
        size_t size = texture_lay_out(source->target, TEXELS_FLOAT, source->width, source->height, 1, false);
        source->target->texels = arena_take(work->arena, size + 16, 1);
        source->target->opaque = source->background.w >= 1;
        source->target->alpha_is_coverage = true;
    }
    return !arena_exhausted(work->arena);
}

enum render_status frame_failure(const struct frame *frame)
{
    if (workspace_stopped(frame->work))
        return RENDER_STOPPED;
    return frame->failure != RENDER_OK ? frame->failure : RENDER_OUT_OF_MEMORY;
}

bool frame_accepts(struct frame *frame, const struct draw_list *list)
{
    if (list->grab_count > frame->scene->max_grabs)
        frame->failure = RENDER_TOO_MANY_GRABS;
    return frame->failure == RENDER_OK && !arena_exhausted(frame->work->arena) &&
           !workspace_stopped(frame->work);
}

static bool draw_render_texture(struct frame *frame, int index)
{
    const struct render_texture *source = &frame->scene->render_textures[index];
    if (frame->textures[index] == TEXTURE_RENDERING) {
        frame->failure = RENDER_TEXTURE_CYCLE;
        frame->culprit = source;
        return false;
    }
    frame->textures[index] = TEXTURE_RENDERING;
    size_t mark = arena_used(frame->work->arena);
    struct stage *stage = stage_create(frame->scene, &source->camera, source->width, source->height,
                                       source->target, frame->work);
    struct target target = {
        .kind = TARGET_TEXTURE,
        .grid = grid_create(source->width, source->height, source->samples),
        .tone = tone_create(source->background, TONEMAP_NONE, 1, frame->scene->linear),
        .texture = source->target,
    };
    if (!stage || !frame_draw_color(frame, stage, &target) || !texture_finish(source->target, frame->work))
        return false;
    arena_rewind(frame->work->arena, mark);
    frame->textures[index] = TEXTURE_READY;
    return true;
}

static bool lights_read(const struct bound_light *const *lights, int count, const struct texture *texture)
{
    for (int i = 0; i < count; i++)
        if (lights[i]->light->cookie.texture == texture ||
            lights[i]->light->attenuation_texture.texture == texture)
            return true;
    return false;
}

static bool draw_reads(const struct draw *draw, const struct texture *texture)
{
    if (!draw->geometry || ((draw->role == ROLE_DEPTH || draw->role == ROLE_ID) && !draw->discards))
        return false;
    return pass_reads(draw->pass, texture) ||
           (draw->lightmap && draw->lightmap->sampler.texture == texture) ||
           lights_read(draw->lights, draw->light_count, texture) ||
           lights_read(draw->vertex_lights, draw->vertex_light_count, texture);
}

/* After binning, so that only what is really in view can make a cycle. */
static bool draw_needed_textures(struct frame *frame, const struct draw_list *list)
{
    for (int i = 0; i < frame->scene->render_texture_count; i++)
        for (const struct draw *draw = list->first; draw && frame->textures[i] != TEXTURE_READY;
             draw = draw->next)
            if (draw_reads(draw, frame->scene->render_textures[i].target) &&
                geometry_visible(draw->geometry) && !draw_render_texture(frame, i))
                return false;
    return true;
}

bool frame_draw_list(struct frame *frame, const struct draw_list *list, const struct target *target)
{
    size_t mark = arena_used(frame->work->arena);
    struct bins bins;
    if (!frame_accepts(frame, list) || !geometry_bin(list->first, &target->grid, frame->work, &bins) ||
        !draw_needed_textures(frame, list) || !frame_run_tiles(frame, list, &bins, target))
        return false;
    arena_rewind(frame->work->arena, mark);
    return true;
}

/* A map that nothing casts into keeps no depths. */
static bool draw_shadow_map(struct frame *frame, struct stage *stage, struct shadow_map *map)
{
    struct arena *arena = frame->work->arena;
    size_t texels = (size_t)map->view.width * map->view.height, before = arena_used(arena);
    struct target target = {.kind = TARGET_DEPTHS,
                            .grid = grid_create(map->view.width, map->view.height, 1),
                            .depths = arena_take_raw(arena, texels + 4, sizeof(float))};
    size_t after = arena_used(arena);
    struct draw_list list = plan_shadow(stage, map);
    if (!frame_accepts(frame, &list) || (list.count && !frame_draw_list(frame, &list, &target)))
        return false;
    map->depths = list.count ? target.depths : NULL;
    arena_rewind(arena, list.count ? after : before);
    return true;
}

bool frame_draw_color(struct frame *frame, struct stage *stage, const struct target *target)
{
    size_t mark = arena_used(frame->work->arena);
    struct draw_list list = plan_color(stage, target->tone.alpha_behind < 1);
    if (!frame_accepts(frame, &list))
        return false;
    for (struct bound_light *light = stage->lights; light < stage->lights + frame->scene->light_count;
         light++) {
        if (light->casts && !plan_shadow_maps(stage, light))
            return false;
        for (int i = 0; i < light->map_count; i++)
            if (!draw_shadow_map(frame, stage, &light->maps[i]))
                return false;
    }
    if (!frame_draw_list(frame, &list, target))
        return false;
    arena_rewind(frame->work->arena, mark);
    return true;
}
