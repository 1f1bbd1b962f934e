/* From a scene to its picture: colour with post effects, or one of the other buffers. */
#include "renderer/frame/nodes.h"
#include "renderer/output/develop.h"

/* The picture's node is planned by hand. */
static const struct node_kind planned_kind = {0};

static bool draw_with_effects(struct frame *frame, struct camera_plan *plan, struct frame_node *node)
{
    const struct workspace *work = frame->work;
    struct target *target = &node->target;
    struct texture picture = {0};
    texture_lay_out(&picture, TEXELS_PLANAR, target->grid.width, target->grid.height, 1, true);
    target->kind = TARGET_PICTURE;
    target->image = &picture;
    bool drawn = node_plan_color(frame, node, plan) &&
                 texture_take_planes(&picture, picture_planes(target), work->arena);
    size_t mark = arena_used(work->arena);
    drawn = drawn && frame_draw(frame, node);
    target->image = NULL;
    if (!drawn)
        return false;
    frame_rewind(frame, plan, mark);
    struct development development = {&target->tone, &picture, target->pixels};
    return frame_run_post(frame, plan, &target->tone, &picture) &&
           workspace_run(work, ((size_t)picture.height + DEVELOP_ROWS - 1) / DEVELOP_ROWS,
                         SIMD_PICK(work->simd, develop_rows), &development);
}

static bool draw_picture(struct frame *frame, struct frame_node *node, struct picture *picture)
{
    const struct scene *scene = frame->scene;
    const struct output *output = &scene->output;
    bool color = output->buffer == BUFFER_COLOR;
    struct camera_plan *plan = frame_camera(frame, &scene->camera, output->width, output->height, NULL);
    if (!plan)
        return false;
    node->target = (struct target){
        .kind = TARGET_PIXELS,
        .grid = grid_create(output->width, output->height, color ? output->samples : 1),
        .buffer = output->buffer,
        .pixels = picture->pixels,
    };
    if (!color) {
        node->list = plan_buffer(plan, output->buffer == BUFFER_ID ? ROLE_ID : ROLE_GEOMETRY, QUEUE_LAST);
        return frame_draw(frame, node);
    }
    node->target.tone = tone_create(output->background, output->tonemap, output->exposure, scene->linear);
    return scene->post_count ? draw_with_effects(frame, plan, node)
                             : node_plan_color(frame, node, plan) && frame_draw(frame, node);
}

enum render_status render_picture(const struct scene *scene, struct frame_history *history,
                                  const struct workspace *work, struct picture *picture)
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
    struct frame_node node = {.kind = &planned_kind, .reports_progress = true};
    bool drawn =
        frame_begin(&frame, scene, history, work) && picture->pixels && draw_picture(&frame, &node, picture);
    arena_rewind(work->arena, mark);
    picture->culprit = frame.culprit;
    picture->runaway = frame.runaway;
    return drawn ? RENDER_OK : frame_failure(&frame);
}
