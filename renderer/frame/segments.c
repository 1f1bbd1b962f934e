/* A grab is a barrier: every tile finishes the draws before it, the frame is copied, and the tiles that have
 * more to draw go on. Only those tiles keep their samples meanwhile. */
#include "renderer/frame/frame.h"

#include <string.h>

struct segment_run {
    struct tile_job job;
    size_t tile_count;
    int segment_count;
    bool reports_progress;
};

static void tile_task(void *context, size_t index, int slot)
{
    struct segment_run *run = context;
    struct runner *runner = run->job.work->runner;
    SIMD_PICK(run->job.work->simd, draw_tile)(&run->job, index, slot);
    if (run->reports_progress && index % (run->tile_count / 128 + 1) == 0)
        runner->progress(runner, ((float)run->job.segment + (float)index / (float)run->tile_count) /
                                     (float)run->segment_count);
}

static bool allocate_texture(struct texture *texture, const struct grid *grid, bool single_level,
                             struct arena *arena)
{
    size_t size = texture_lay_out(texture, TEXELS_FLOAT, grid->width, grid->height, 1, single_level);
    texture->texels = arena_take_raw(arena, size + 16, 1);
    return texture->texels != NULL;
}

struct grab_copy {
    const struct tile_job *job;
    struct grab *grab;
};

/* Copies one tile, if it has changed since this grab last saw it. */
static void copy_task(void *context, size_t index, int slot)
{
    (void)slot;
    const struct grab_copy *copy = context;
    const struct grid *grid = &copy->job->target->grid;
    if (copy->job->records[index].segments_done <= copy->grab->segments_seen)
        return;
    int side = 1 << grid->tile_shift, left = (int)index % grid->columns * side,
        top = (int)index / grid->columns * side;
    for (int y = top; y < min_int(top + side, grid->height); y++) {
        size_t at = (size_t)y * (grid->width + 1) + left;
        memcpy((vec4 *)copy->grab->texture.texels + at, (const vec4 *)copy->job->snapshot->texels + at,
               (size_t)min_int(side, grid->width - left) * sizeof(vec4));
    }
}

static bool take_grab(const struct segment_run *run, struct grab *grab)
{
    const struct tile_job *job = &run->job;
    if (!grab->texture.texels &&
        !allocate_texture(&grab->texture, &job->target->grid, !grab->blurred, job->work->arena))
        return false;
    if (!workspace_run(job->work, run->tile_count, copy_task, &(struct grab_copy){job, grab}))
        return false;
    grab->segments_seen = job->segment + 1;
    return texture_finish(&grab->texture, job->work);
}

bool frame_run_tiles(struct frame *frame, const struct draw_list *list, const struct bins *bins,
                     const struct target *target)
{
    const struct workspace *work = frame->work;
    struct texture snapshot = {0};
    struct segment_run run = {
        .job = {.target = target,
                .bins = bins,
                .work = work,
                .draw_count = list->count,
                .max_lights = frame->scene->light_count,
                .scratch = ARENA_NEW(work->arena, struct tile *, work->runner->slots)},
        .tile_count = (size_t)target->grid.columns * target->grid.rows,
        .segment_count = list->grab_count + 1,
        .reports_progress =
            work->runner->progress && (target->kind == TARGET_PIXELS ||
                                       (target->kind == TARGET_CANVAS && target->buffer == BUFFER_COLOR)),
    };
    if (list->grab_count) {
        run.job.records = ARENA_NEW(work->arena, struct tile_record, run.tile_count);
        allocate_texture(&snapshot, &target->grid, true, work->arena);
    }
    for (const struct draw *grab = list->first;; grab = grab->next, run.job.segment++) {
        while (grab && grab->role != ROLE_GRAB)
            grab = grab->next;
        run.job.snapshot = grab ? &snapshot : NULL;
        if (arena_exhausted(work->arena) || !workspace_run(work, run.tile_count, tile_task, &run) ||
            !frame_accepts(frame, list))
            return false;
        if (!grab)
            return true;
        if (!take_grab(&run, grab->copy_to))
            return false;
    }
}
