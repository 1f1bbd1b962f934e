#include "api/frames.h"

#include "api/scene/reading/reading.h"
#include "api/source/passes.h"

#include <stdio.h>
#include <string.h>

enum { PIXEL_BYTES = 4 };

/* A named texture's name is its key. One that is written in place has its pointer, less the first slash. */
static bool refuse_cycle(struct scene_reading *reading, const char *name)
{
    struct problem *problem = reading->load->problem;
    problem_set(
        problem, FAULT_BAD_SCENE,
        "render textures form a cycle: the camera of \"%.200s\" sees something that needs that texture",
        name);
    struct node texture = node_member(&reading->sections.textures, name),
                camera = node_member(&texture, "camera");
    if (camera.json)
        return node_blame(&camera);
    snprintf(problem->pointer, sizeof problem->pointer, "/%s/camera", name);
    problem->has_pointer = true;
    return false;
}

static bool refuse_runaway(struct load *load, const struct pass *pass)
{
    const struct source_pass *source = source_of_pass(pass);
    problem_set(
        load->problem, FAULT_OVER_LIMIT,
        "the loops of the shader \"%.200s\" spend more than %lld instructions on one vertex or fragment (the "
        "setting max_shader_steps, or --max-shader-steps); does one of them never end?",
        source->owner->lab->name, (long long)load->limits->max_shader_steps);
    return shader_fault_place(load->problem, source->lab->place);
}

/* Records why a frame was not drawn. */
static bool check_status(struct scene_reading *reading, enum render_status status,
                         const struct picture *picture)
{
    struct load *load = reading->load;
    const struct scene *scene = &reading->scene;
    switch (status) {
    case RENDER_OK:
        return true;
    case RENDER_TOO_MANY_GRABS:
        return problem_set(
            load->problem, FAULT_OVER_LIMIT,
            "one view needs more than %d GrabPass copies (the setting max_grabs, or --max-grabs); a "
            "named grab is shared by all that use it",
            scene->max_grabs);
    case RENDER_TEXTURE_CYCLE:
        return refuse_cycle(reading, picture->culprit->name);
    case RENDER_RUNAWAY:
        return refuse_runaway(load, picture->runaway);
    default: /* a variant that did not compile has recorded its own problem */
        return load_failed(load);
    }
}

static bool draw(struct scene_reading *reading, const struct scene *scene, struct frame_history *history,
                 const struct workspace *work, struct picture *picture)
{
    return check_status(reading, render_picture(scene, history, work, picture), picture);
}

/* Turns one frame's progress into the whole render's. */
struct frame_runner {
    struct runner runner;
    struct runner *outer;
    int frame, frame_count;
};

static bool run_on_outer(struct runner *self, size_t count, runner_task *task, void *context)
{
    struct runner *outer = ((struct frame_runner *)self)->outer;
    return outer->run(outer, count, task, context);
}

static bool outer_stopped(struct runner *self)
{
    struct runner *outer = ((struct frame_runner *)self)->outer;
    return outer->stopped(outer);
}

static void report_share(struct runner *self, float share)
{
    const struct frame_runner *frames = (struct frame_runner *)self;
    if (frames->outer->progress && frames->frame < frames->frame_count)
        frames->outer->progress(frames->outer, ((float)frames->frame + share) / (float)frames->frame_count);
}

static struct frame_runner runner_for(struct runner *outer, int frame, int frame_count)
{
    return (struct frame_runner){
        {outer->slots, run_on_outer, outer_stopped, report_share}, outer, frame, frame_count};
}

int frames_columns(const struct delivery *delivery)
{
    return delivery->layout == FRAMES_SHEET && delivery->columns > 1 ? delivery->columns : 1;
}

/* Draws the scene once into the cells from `first` up to `end`, and keeps none of the renderer's memory. */
static bool fill_cells(struct scene_reading *reading, const struct scene *scene,
                       struct frame_history *history, const struct delivery *delivery, int first, int end,
                       struct picture *sheet)
{
    struct workspace work = *reading->load->work;
    struct frame_runner runner = runner_for(work.runner, first, delivery->frame_count);
    work.runner = &runner.runner;
    size_t mark = arena_used(work.arena), columns = (size_t)frames_columns(delivery);
    struct picture frame;
    if (!draw(reading, scene, history, &work, &frame))
        return false;
    size_t row_bytes = (size_t)frame.width * PIXEL_BYTES, height = (size_t)frame.height;
    for (size_t cell = (size_t)first; cell < (size_t)end; cell++) {
        uint8_t *corner = sheet->pixels + (cell / columns * height * columns + cell % columns) * row_bytes;
        for (size_t y = 0; y < height; y++)
            memcpy(corner + y * columns * row_bytes, frame.pixels + y * row_bytes, row_bytes);
    }
    sheet->opaque &= frame.opaque;
    arena_rewind(work.arena, mark);
    return true;
}

static void destroy_history(void *history)
{
    frame_history_destroy(history);
}

static bool render_sheet(struct scene_reading *reading, const struct scene *scene,
                         const struct delivery *delivery, struct picture *sheet)
{
    struct load *load = reading->load;
    int count = delivery->frame_count, columns = frames_columns(delivery),
        rows = (count + columns - 1) / columns;
    double area = (double)columns * rows * scene->output.width * scene->output.height;
    if (!LIMIT_CHECK(load->limits, max_pixels, area, load->problem))
        return false;
    *sheet = (struct picture){.width = columns * scene->output.width,
                              .height = rows * scene->output.height,
                              .pixels = arena_take_raw(load->work->arena, (size_t)area, PIXEL_BYTES),
                              .opaque = true};
    if (!sheet->pixels)
        return load_failed(load);
    struct frame_history *history = load_own(load, frame_history_create(load->work), destroy_history);
    if (!history)
        return false;
    for (int frame = 0; frame < count; frame++)
        if ((frame && !(scene = scene_frame(reading, frame))) ||
            !fill_cells(reading, scene, history, delivery, frame, frame + 1, sheet))
            return false;

    struct scene background = *scene;
    background.object_count = background.light_count = background.render_texture_count =
        background.post_count = 0;
    background.skybox = NULL;
    return count == rows * columns ||
           fill_cells(reading, &background, NULL, delivery, count, rows * columns, sheet);
}

bool frames_render(struct scene_reading *reading, const struct delivery *delivery, struct picture *picture,
                   enum buffer *buffer)
{
    const struct scene *scene = scene_frame(reading, 0);
    if (!scene)
        return false;
    *buffer = scene->output.buffer;
    return delivery->frame_count > 1 ? render_sheet(reading, scene, delivery, picture)
                                     : draw(reading, scene, NULL, reading->load->work, picture);
}

bool frames_render_arrays(struct scene_reading *reading, const struct delivery *delivery,
                          struct frame_sink *sink)
{
    struct load *load = reading->load;
    struct frame_history *history = NULL;
    if (delivery->frame_count > 1 &&
        !(history = load_own(load, frame_history_create(load->work), destroy_history)))
        return false;
    for (int frame = 0; frame < delivery->frame_count; frame++) {
        struct workspace work = *load->work;
        struct frame_runner runner = runner_for(work.runner, frame, delivery->frame_count);
        work.runner = &runner.runner;
        const struct scene *scene = scene_frame(reading, frame);
        struct picture picture;
        if (!scene ||
            !check_status(reading, render_arrays(scene, history, &work, sink->arrays, &picture), &picture) ||
            !sink->take(sink, scene, frame))
            return false;
    }
    return true;
}
