/* The tiles of a wave. A grab is a barrier: every tile finishes the draws before it, the frame is copied, and
 * the tiles that have more to draw go on. Only those tiles keep their samples meanwhile. */
#include "renderer/frame/graph.h"

#include <string.h>

/* A node on its way through its segments. */
struct tiling {
    const struct frame_node *node;
    struct segment segment;
    const struct draw *grab; /* that ends the segment, or NULL */
    struct texture snapshot;
    size_t first_task, tile_count;
};

struct tile_run {
    struct tile_pool pool;
    struct tiling **tilings;
    int count;
};

unsigned picture_planes(const struct target *target)
{
    bool mapped = target->tone.mapped;
    return 0xf | target->alpha_is_data << PLANE_WRITTEN_ALPHA | mapped << PLANE_COVERAGE |
           (mapped && target->keeps_sides) << PLANE_UNMAPPED;
}

static void tile_task(void *context, size_t index, int slot)
{
    const struct tile_run *run = context;
    const struct workspace *work = run->pool.invocation.work;
    int found = run->count - 1;
    while (run->tilings[found]->first_task > index)
        found--;
    const struct tiling *tiling = run->tilings[found];
    index -= tiling->first_task;
    SIMD_PICK(work->simd, draw_tile)(&run->pool, slot, &tiling->segment, index);
    if (tiling->node->reports_progress && work->runner->progress &&
        index % (tiling->tile_count / 128 + 1) == 0)
        work->runner->progress(work->runner,
                               ((float)tiling->segment.number + (float)index / (float)tiling->tile_count) /
                                   (float)(tiling->node->list.grab_count + 1));
}

static bool allocate_grab(struct texture *texture, const struct target *target, bool single_level,
                          struct arena *arena)
{
    texture_lay_out(texture, TEXELS_PLANAR, target->grid.width, target->grid.height, 1, single_level);
    return texture_take_planes(texture, picture_planes(target) & ((2u << PLANE_WRITTEN_ALPHA) - 1), arena);
}

/* Copies one tile, if it has changed since this grab last saw it. */
static void copy_task(void *context, size_t index, int slot)
{
    (void)slot;
    const struct tiling *tiling = context;
    const struct grid *grid = &tiling->node->target.grid;
    const struct grab *grab = tiling->grab->copy_to;
    if (tiling->segment.records[index].segments_done <= grab->segments_seen)
        return;
    int side = 1 << grid->tile_shift, left = (int)index % grid->columns * side,
        top = (int)index / grid->columns * side;
    for (int k = 0; k < TEXTURE_MAX_PLANES; k++)
        for (int y = top; grab->texture.planes[k] && y < min_int(top + side, grid->height); y++) {
            size_t at = (size_t)y * texture_stride(TEXELS_PLANAR, grid->width) + left;
            memcpy(grab->texture.planes[k] + at, tiling->snapshot.planes[k] + at,
                   (size_t)min_int(side, grid->width - left) * sizeof(float));
        }
}

static bool take_grab(struct tiling *tiling, const struct workspace *work)
{
    struct grab *grab = tiling->grab->copy_to;
    if ((!grab->texture.planes[0] &&
         !allocate_grab(&grab->texture, &tiling->node->target, !grab->blurred, work->arena)) ||
        !workspace_run(work, tiling->tile_count, copy_task, tiling))
        return false;
    grab->segments_seen = ++tiling->segment.number;
    return texture_finish(&grab->texture, work);
}

/* Finds the segment's end, from its first draw. */
static void begin_segment(struct tiling *tiling, const struct draw *draw)
{
    while (draw && draw->role != ROLE_GRAB)
        draw = draw->next;
    tiling->grab = draw;
    tiling->segment.snapshot = draw ? &tiling->snapshot : NULL;
}

static bool add_tiling(struct tile_run *run, const struct frame_node *node, struct arena *arena)
{
    const struct grid *grid = &node->target.grid;
    struct tiling *tiling = run->tilings[run->count++] = ARENA_NEW(arena, struct tiling, 1);
    if (!tiling)
        return false;
    tiling->node = node;
    tiling->segment = (struct segment){.target = &node->target, .bins = node->bins};
    tiling->tile_count = (size_t)grid->columns * grid->rows;
    run->pool.most_samples = max_int(run->pool.most_samples, grid->samples << 2 * grid->tile_shift);
    run->pool.keeps_sides |= node->target.keeps_sides;
    run->pool.has_data |= node->target.data != NULL;
    if (node->list.scratch_bytes > run->pool.scratch_bytes)
        run->pool.scratch_bytes = node->list.scratch_bytes;
    if (!node->list.grab_count)
        return true;
    begin_segment(tiling, node->list.first);
    tiling->segment.records = ARENA_NEW(arena, struct tile_record, tiling->tile_count);
    return tiling->segment.records && allocate_grab(&tiling->snapshot, &node->target, true, arena);
}

bool frame_run_tiles(struct frame *frame, struct frame_node *const *nodes, int count)
{
    const struct workspace *work = frame->work;
    struct tile_run run = {.pool = {.invocation = frame->planner.invocation,
                                    .tiles = ARENA_NEW(work->arena, struct tile *, work->runner->slots)},
                           .tilings = ARENA_NEW(work->arena, struct tiling *, count)};
    if (!run.pool.tiles || !run.tilings)
        return false;
    for (int i = 0; i < count; i++)
        if (nodes[i]->target.grid.columns && !add_tiling(&run, nodes[i], work->arena))
            return false;
    while (run.count) {
        size_t tasks = 0;
        for (int i = 0; i < run.count; tasks += run.tilings[i++]->tile_count)
            run.tilings[i]->first_task = tasks;
        if (!workspace_run(work, tasks, tile_task, &run) || planner_halted(&frame->planner))
            return false;
        int left = 0;
        for (int i = 0; i < run.count; i++) {
            struct tiling *tiling = run.tilings[i];
            if (!tiling->grab)
                continue;
            if (!take_grab(tiling, work))
                return false;
            begin_segment(tiling, tiling->grab->next);
            run.tilings[left++] = tiling;
        }
        run.count = left;
    }
    return true;
}
