/* Bins every geometry once, then lists each tile's runs in drawing order. */
#include "renderer/geometry/kernels.h"

#include <string.h>

struct binning {
    const struct grid *grid;
    const struct workspace *work;
    struct batch *batches;
    struct bin_scratch **scratch; /* for each slot, made when it is first used */
};

static struct bin_scratch *scratch_create(const struct grid *grid, struct arena *arena)
{
    size_t tiles = (size_t)grid->columns * grid->rows;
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
    const struct binning *job = context;
    struct arena *arena = job->work->arena;
    if (!job->scratch[slot])
        job->scratch[slot] = scratch_create(job->grid, arena);
    if (!arena_exhausted(arena))
        SIMD_PICK(job->work->simd, bin_batch)(&job->batches[index], job->grid, job->scratch[slot], arena);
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

static void assign_batches(const struct draw *draws, struct batch *next)
{
    for (const struct draw *draw = draws; draw; draw = draw->next) {
        struct geometry *geometry = draw->geometry;
        if (!geometry || geometry->batches)
            continue;
        geometry->batches = next;
        for (int first = 0, count = (int)geometry->mesh->primitive_count; first < count;
             first += BATCH_TRIANGLES)
            *next++ = (struct batch){geometry, first, min_int(count - first, BATCH_TRIANGLES), NULL};
    }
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

bool geometry_bin(const struct draw *draws, const struct grid *grid, const struct workspace *work,
                  struct bins *bins)
{
    size_t batch_count = count_batches(draws), tiles = (size_t)grid->columns * grid->rows;
    struct binning job = {grid, work, arena_take_raw(work->arena, batch_count, sizeof(struct batch)),
                          ARENA_NEW(work->arena, struct bin_scratch *, work->runner->slots)};
    bins->starts = ARENA_NEW(work->arena, size_t, tiles + 2);
    if (!job.batches || !job.scratch || !bins->starts)
        return false;
    assign_batches(draws, job.batches);
    if (!workspace_run(work, batch_count, bin_task, &job) || arena_exhausted(work->arena) ||
        !deal_runs(draws, bins->starts + 2, NULL, work))
        return false;
    /* Tile t's start lands at t + 1, and dealing moves it on to the next tile's start. */
    for (size_t i = 2; i < tiles + 2; i++)
        bins->starts[i] += bins->starts[i - 1];
    bins->commands = arena_take_raw(work->arena, bins->starts[tiles + 1], sizeof(struct command));
    return bins->commands && deal_runs(draws, bins->starts + 1, bins->commands, work);
}
