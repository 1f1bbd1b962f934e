/* From a scene to its picture: colour with post effects, and the data buffers. */
#include "renderer/frame/nodes.h"
#include "renderer/output/develop.h"
#include "renderer/plan/fusion.h"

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

/* The data buffers among the arrays are drawn in the same pass, if `with_data`. */
static bool draw_color(struct frame *frame, struct camera_plan *plan, void *const arrays[BUFFER_COUNT],
                       bool with_data)
{
    const struct scene *scene = frame->scene;
    const struct output *output = &scene->output;
    struct frame_node node = {
        .kind = &planned_kind,
        .reports_progress = true,
        .target = {.kind = TARGET_PIXELS,
                   .grid = grid_create(output->width, output->height, output->samples),
                   .tone = tone_create(output->background, output->tonemap, output->exposure, scene->linear)},
    };
    /* The same tiles and the same reach, so that a triangle has one depth plane for both. */
    struct target data = {.kind = TARGET_DATA, .grid = node.target.grid, .arrays = arrays};
    data.grid.samples = 1;
    node.target.pixels = arrays[BUFFER_COLOR];
    node.target.data = with_data ? &data : NULL;
    return scene->post_count ? draw_with_effects(frame, plan, &node)
                             : node_plan_color(frame, &node, plan) && frame_draw(frame, &node);
}

/* The data buffers alone. Any colour then has the same memory to work in. */
static bool draw_data(struct frame *frame, struct camera_plan *plan, void *const arrays[BUFFER_COUNT],
                      bool as_picture)
{
    size_t mark = arena_used(frame->work->arena);
    struct frame_node node = {
        .kind = &planned_kind,
        .reports_progress = !arrays[BUFFER_COLOR],
        .target = {.kind = TARGET_DATA,
                   .grid = grid_create(plan->view.width, plan->view.height, 1),
                   .arrays = arrays,
                   .as_picture = as_picture},
        .list = plan_data(plan, arrays),
    };
    if (!frame_draw(frame, &node))
        return false;
    frame_rewind(frame, plan, mark);
    return true;
}

static bool draw_arrays(struct frame *frame, struct camera_plan *plan, void *const arrays[BUFFER_COUNT],
                        bool as_picture)
{
    bool has_data = false;
    for (enum buffer buffer = BUFFER_DEPTH; buffer < BUFFER_COUNT; buffer++)
        has_data |= arrays[buffer] != NULL;
    if (arrays[BUFFER_COLOR] && (!has_data || may_fuse(frame->scene)))
        return draw_color(frame, plan, arrays, has_data);
    return draw_data(frame, plan, arrays, as_picture) &&
           (!arrays[BUFFER_COLOR] || draw_color(frame, plan, arrays, false));
}

static enum render_status render(const struct scene *scene, struct frame_history *history,
                                 const struct workspace *work, void *const arrays[BUFFER_COUNT],
                                 struct picture *picture)
{
    size_t mark = arena_used(work->arena);
    struct frame frame;
    struct camera_plan *plan =
        frame_begin(&frame, scene, history, work)
            ? frame_camera(&frame, &scene->camera, scene->output.width, scene->output.height, NULL)
            : NULL;
    bool drawn = plan && draw_arrays(&frame, plan, arrays, picture->pixels != NULL);
    arena_rewind(work->arena, mark);
    picture->culprit = frame.culprit;
    picture->runaway = frame.runaway;
    return drawn ? RENDER_OK : frame_failure(&frame);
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
    void *arrays[BUFFER_COUNT] = {0};
    arrays[output->buffer] = picture->pixels;
    return picture->pixels ? render(scene, history, work, arrays, picture) : RENDER_OUT_OF_MEMORY;
}

enum render_status render_arrays(const struct scene *scene, struct frame_history *history,
                                 const struct workspace *work, void *const arrays[BUFFER_COUNT],
                                 struct picture *picture)
{
    *picture = (struct picture){.width = scene->output.width, .height = scene->output.height};
    return render(scene, history, work, arrays, picture);
}
