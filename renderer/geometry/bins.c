/* Bins every geometry once, then lists each tile's runs in drawing order. */
#include "renderer/geometry/kernels.h"

#include <string.h>

struct bin_run {
    const struct workspace *work;
    size_t most_tiles;
    struct batch *batches;
    struct bin_scratch **scratch; /* for each slot, made when it is first used */
};

static size_t tile_count(const struct grid *grid)
{
    return (size_t)grid->columns * grid->rows;
}

static struct bin_scratch *scratch_create(size_t tiles, struct arena *arena)
{
    struct bin_scratch *scratch = arena_take_raw(arena, 1, sizeof *scratch);
    if (!scratch)
        return NULL;
    scratch->span_count = 0;
    scratch->tile_counts = ARENA_NEW(arena, int32_t, tiles);
    scratch->touched_tiles = arena_take_raw(arena, tiles + 1, sizeof(int32_t));
    return scratch->tile_counts && scratch->touched_tiles ? scratch : NULL;
}

static void bin_task(void *context, size_t index, int slot)
{
    const struct bin_run *run = context;
    struct arena *arena = run->work->arena;
    if (!run->scratch[slot])
        run->scratch[slot] = scratch_create(run->most_tiles, arena);
    if (!arena_exhausted(arena))
        SIMD_PICK(run->work->simd, bin_batch)(&run->batches[index], run->scratch[slot], arena);
}

/* Cuts each geometry into batches, and returns how many there are in all. */
static size_t count_batches(const struct draw *draws)
{
    size_t total = 0;
    for (const struct draw *draw = draws; draw; draw = draw->next) {
        struct geometry *geometry = draw->geometry;
        if (geometry && !geometry->batch_count) {
            geometry->batch_count =
                (int)((geometry->mesh->primitive_count + BATCH_TRIANGLES - 1) / BATCH_TRIANGLES);
            total += (size_t)geometry->batch_count;
        }
    }
    return total;
}

/* Returns the end of those that it used. */
static struct batch *assign_batches(const struct binning *target, struct batch *next)
{
    for (const struct draw *draw = target->draws; draw; draw = draw->next) {
        struct geometry *geometry = draw->geometry;
        if (!geometry || geometry->batches)
            continue;
        geometry->batches = next;
        if (geometry->moved)
            geometry->projection.positions = geometry->moved->pairs;
        for (int first = 0, count = (int)geometry->mesh->primitive_count; first < count;
             first += BATCH_TRIANGLES)
            *next++ =
                (struct batch){geometry, target->grid, first, min_int(count - first, BATCH_TRIANGLES), NULL};
    }
    return next;
}

/* Advances each run's tile's cursor, first storing its command there if there is a place for commands. */
static bool deal_runs(const struct draw *draws, size_t *cursors, struct command *commands,
                      const struct workspace *work)
{
    for (const struct draw *draw = draws; draw; draw = draw->next) {
        for (int i = 0; draw->geometry && i < draw->geometry->batch_count; i++)
            for (const struct run_list *list = draw->geometry->batches[i].runs; list; list = list->next)
                for (const struct run *run = list->runs; run < list->runs + list->count; run++) {
                    size_t place = cursors[run->tile]++;
                    if (commands)
                        commands[place] = (struct command){draw, run};
                }
        if (workspace_stopped(work))
            return false;
    }
    return true;
}

static bool list_commands(const struct binning *target, const struct workspace *work)
{
    struct bins *bins = target->bins;
    size_t tiles = tile_count(target->grid);
    bins->starts = ARENA_NEW(work->arena, size_t, tiles + 2);
    if (!bins->starts || !deal_runs(target->draws, bins->starts + 2, NULL, work))
        return false;
    /* Tile t's start lands at t + 1, and dealing moves it on to the next tile's start. */
    for (size_t i = 2; i < tiles + 2; i++)
        bins->starts[i] += bins->starts[i - 1];
    bins->commands = arena_take_raw(work->arena, bins->starts[tiles + 1], sizeof(struct command));
    return bins->commands && deal_runs(target->draws, bins->starts + 1, bins->commands, work);
}

bool geometry_bin(const struct binning *targets, int count, const struct workspace *work)
{
    struct bin_run run = {work, .scratch = ARENA_NEW(work->arena, struct bin_scratch *, work->runner->slots)};
    size_t batch_count = 0;
    for (int i = 0; i < count; i++) {
        batch_count += count_batches(targets[i].draws);
        if (tile_count(targets[i].grid) > run.most_tiles)
            run.most_tiles = tile_count(targets[i].grid);
    }
    struct batch *next = run.batches = arena_take_raw(work->arena, batch_count, sizeof(struct batch));
    if (!run.batches || !run.scratch)
        return false;
    for (int i = 0; i < count; i++)
        next = assign_batches(&targets[i], next);
    bool binned = workspace_run(work, batch_count, bin_task, &run) && !arena_exhausted(work->arena);
    for (int i = 0; binned && i < count; i++)
        binned = list_commands(&targets[i], work);
    return binned;
}
