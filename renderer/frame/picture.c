/* From a scene to its picture: colour with post effects, or one of the other buffers. */
#include "renderer/frame/frame.h"

/* Normals with distances, or ids. Where there is nothing, the last channel is `empty`. */
static bool draw_buffer(struct frame *frame, struct stage *stage, struct target target, enum draw_role role,
                        int last_queue, float empty)
{
    size_t mark = arena_used(frame->work->arena);
    target.grid = grid_create(stage->view.width, stage->view.height, 1);
    target.tone = (struct tone){.clear_alpha = empty};
    struct draw_list list = plan_buffer(stage, role, last_queue);
    bool drawn = frame_draw_list(frame, &list, &target);
    arena_rewind(frame->work->arena, mark);
    return drawn;
}

static bool draw_with_effects(struct frame *frame, struct stage *stage, struct target target)
{
    const struct scene *scene = frame->scene;
    const struct workspace *work = frame->work;
    int width = target.grid.width, height = target.grid.height;
    struct post_frame post = {.view = &stage->view, .time = scene->time};
    if (!canvas_create(&post.color, width, height, work->arena))
        return false;
    target.kind = TARGET_CANVAS;
    target.canvas = post.color;
    if (target.tone.mapped)
        target.coverage = arena_take_raw(work->arena, post.color.stride * height, sizeof(float));
    if (!frame_draw_color(frame, stage, &target))
        return false;

    for (const struct post_step *step = scene->post; step < scene->post + scene->post_count; step++) {
        if (step->effect->needs_geometry && !post.geometry.width &&
            !(canvas_create(&post.geometry, width, height, work->arena) &&
              draw_buffer(
                  frame, stage,
                  (struct target){.kind = TARGET_CANVAS, .buffer = BUFFER_NORMAL, .canvas = post.geometry},
                  ROLE_MESH_GEOMETRY, QUEUE_LAST_OPAQUE, stage->view.far)))
            return false;
        size_t mark = arena_used(work->arena);
        if (!step->effect->apply(&post, step->values, work))
            return false;
        arena_rewind(work->arena, mark);
    }
    struct development development = {&target.tone, &post.color, target.coverage, target.pixels};
    return workspace_run(work, ((size_t)height + DEVELOP_ROWS - 1) / DEVELOP_ROWS,
                         SIMD_PICK(work->simd, develop_rows), &development);
}

static bool draw_picture(struct frame *frame, struct picture *picture)
{
    const struct scene *scene = frame->scene;
    const struct output *output = &scene->output;
    struct stage *stage =
        stage_create(scene, &scene->camera, output->width, output->height, NULL, frame->work);
    struct target target = {
        .kind = TARGET_PIXELS,
        .grid = grid_create(output->width, output->height, output->samples),
        .tone = tone_create(output->background, output->tonemap, output->exposure, scene->linear),
        .buffer = output->buffer,
        .pixels = picture->pixels,
    };
    if (!stage)
        return false;
    if (output->buffer != BUFFER_COLOR)
        return draw_buffer(frame, stage, target, output->buffer == BUFFER_ID ? ROLE_ID : ROLE_GEOMETRY,
                           QUEUE_LAST, 0);
    return scene->post_count ? draw_with_effects(frame, stage, target)
                             : frame_draw_color(frame, stage, &target);
}

enum render_status render_picture(const struct scene *scene, const struct workspace *work,
                                  struct picture *picture)
{
    const struct output *output = &scene->output;
    *picture = (struct picture){
        .width = output->width,
        .height = output->height,
        .pixels = arena_take_raw(work->arena, (size_t)output->width * output->height + 16, 4),
        .opaque =
            output->buffer == BUFFER_ID || (output->buffer == BUFFER_COLOR && output->background.w == 1),
    };
    size_t mark = arena_used(work->arena);
    struct frame frame;
    bool drawn = frame_begin(&frame, scene, work) && draw_picture(&frame, picture);
    arena_rewind(work->arena, mark);
    picture->culprit = frame.culprit;
    return drawn ? RENDER_OK : frame_failure(&frame);
}
