/* A tile's life: clear or restore, run its commands, resolve. */
#include "renderer/shade/shade.h"

static size_t sample_vectors(const struct tile *tile)
{
    return (size_t)tile->block_count * tile->samples;
}

static struct tile *tile_create(const struct tile_job *job)
{
    const struct grid *grid = &job->target->grid;
    struct arena *arena = job->work->arena;
    struct tile *tile = arena_take_raw(arena, 1, sizeof *tile);
    if (!tile)
        return NULL;
    memset(tile, 0, offsetof(struct tile, shaded));
    tile->grid = grid;
    tile->samples = grid->samples;
    tile->row_shift = grid->tile_shift - BLOCK_X_SHIFT;
    tile->block_count = (1 << 2 * grid->tile_shift) / LANES;
    tile->depths = arena_take_raw(arena, sample_vectors(tile), sizeof(vfloat));
    tile->ids = arena_take_raw(arena, sample_vectors(tile), sizeof(vint));
    tile->stencils = arena_take_raw(arena, sample_vectors(tile), sizeof(vint));
    tile->colors = arena_take_raw(arena, sample_vectors(tile), sizeof(vcolor));
    tile->nearby_lights = arena_take_raw(arena, (size_t)job->max_lights + 1, sizeof *tile->nearby_lights);
    if (arena_exhausted(arena))
        return NULL;
    memset(tile->ids, NOTHING_PENDING, sample_vectors(tile) * sizeof(vint));
    return tile;
}

/* Copies the samples that must outlive a grab, in one direction or the other. False if the arena is full. */
static bool transfer_samples(struct tile *tile, struct tile_record *record, bool saving)
{
    const struct {
        void *at;
        size_t size;
    } parts[] = {
        {tile->depths, sample_vectors(tile) * sizeof(vfloat)},
        {tile->stencils, sample_vectors(tile) * sizeof(vint)},
        {tile->colors, sample_vectors(tile) * sizeof(vcolor)},
        {tile->states, sizeof tile->states},
        {&tile->stencils_cleared, sizeof tile->stencils_cleared},
    };
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        total += parts[i].size;
    if (!record->saved)
        record->saved = arena_take_raw(tile->job->work->arena, total, 1);
    char *saved = record->saved;
    for (size_t i = 0; saved && i < COUNT_OF(parts); saved += parts[i++].size)
        memcpy(saving ? saved : parts[i].at, saving ? parts[i].at : saved, parts[i].size);
    return saved != NULL;
}

static void forget_pending(struct tile *tile)
{
    memset(tile->ids, NOTHING_PENDING, sample_vectors(tile) * sizeof(vint));
    memset(tile->pending_blocks, 0, sizeof tile->pending_blocks);
}

/* Gives the draw a slot, after flushing what it must not replace. */
static void begin_draw(struct tile *tile, const struct draw *draw)
{
    bool stores = draw->role == ROLE_GBUFFER, stored = tile->draw && tile->draw->role == ROLE_GBUFFER;
    if (tile->slot == DRAW_SLOTS - 1 || stores != stored || (!draw->overwrites && draw->role != ROLE_DEPTH)) {
        tile_flush(tile);
        tile->slot = -1;
    }
    if (stored && !stores)
        gbuffer_light(tile);
    tile->stenciled = stencil_in_use(&draw->state.stencil);
    if (tile->stenciled && !tile->stencils_cleared) {
        memset(tile->stencils, 0, sample_vectors(tile) * sizeof(vint));
        tile->stencils_cleared = true;
    }
    tile->draw = draw;
    if (draw->role != ROLE_DEPTH) {
        struct queue *queue = &tile->queues[++tile->slot];
        queue->draw = draw;
        queue->count = queue->span_count = 0;
    }
}

/* Runs the commands of one object as `draw`. Short runs are joined, so that set-up has full vectors. */
static void run_draw(struct tile *tile, const struct draw *draw, const struct command *first,
                     const struct command *end)
{
    int32_t joined[RASTER_TRIANGLES + 2 * LANES];
    int count = 0;
    begin_draw(tile, draw);
    for (const struct command *command = first; command < end; command++) {
        const struct run *run = command->run;
        for (const struct bundle *bundle = run->bundles; bundle < run->bundles + run->count; bundle++) {
            pack_lanes(joined + count, bundle->lanes, bundle->first + lane_numbers());
            count += __builtin_popcount(bundle->lanes);
            if (count < RASTER_TRIANGLES)
                continue;
            if (workspace_stopped(tile->job->work))
                return;
            raster_triangles(tile, joined, count);
            count = 0;
        }
    }
    if (count)
        raster_triangles(tile, joined, count);
}

static void run_commands(struct tile *tile, const struct command *first, const struct command *end)
{
    tile->draw = NULL;
    tile->slot = -1;
    gbuffer_forget(tile);
    for (const struct command *next = first; first < end && !workspace_stopped(tile->job->work);
         first = next) {
        while (next < end && next->draw == first->draw)
            next++;
        run_draw(tile, first->draw, first, next);
        if (!tile->overlapped)
            continue;
        /* Such a draw has written nothing but ids, and began with a flush. */
        forget_pending(tile);
        tile->overlapped = false;
        for (const struct draw *pass = first->draw->literal; pass; pass = pass->next)
            run_draw(tile, pass, first, next);
    }
    tile_flush(tile);
    if (tile->draw && tile->draw->role == ROLE_GBUFFER)
        gbuffer_light(tile);
}

void SIMD_NAME(draw_tile)(void *context, size_t index, int slot)
{
    const struct tile_job *job = context;
    const struct grid *grid = &job->target->grid;
    struct tile_record once = {0}, *record = job->records ? &job->records[index] : &once;
    const struct command *first = job->bins->commands + job->bins->starts[index] + record->commands_done;
    const struct command *last = job->bins->commands + job->bins->starts[index + 1],
                         *end = job->records ? first : last;
    while (end < last && end->draw->segment == job->segment)
        end++;
    if (job->segment && first == end)
        return;
    if (!job->scratch[slot])
        job->scratch[slot] = tile_create(job);
    struct tile *tile = job->scratch[slot];
    if (!tile || arena_exhausted(job->work->arena))
        return;

    uint64_t mode = denormals_flush();
    int side = 1 << grid->tile_shift;
    tile->job = job;
    tile->left = (int)(index % (size_t)grid->columns) * side;
    tile->top = (int)(index / (size_t)grid->columns) * side;
    tile->width = min_int(side, grid->width - tile->left);
    tile->height = min_int(side, grid->height - tile->top);
    if (record->saved) {
        transfer_samples(tile, record, false);
    } else {
        if (first < end || job->target->kind == TARGET_DEPTHS)
            memset(tile->depths, 0, sample_vectors(tile) * sizeof(vfloat));
        memset(tile->states, BLOCK_CLEAR, (size_t)tile->block_count);
        tile->stencils_cleared = false;
    }
    run_commands(tile, first, end);
    record->commands_done += (size_t)(end - first);
    record->segments_done = job->segment + 1;
    if (job->snapshot)
        tile_snapshot(tile, job->snapshot);
    if (end == last)
        tile_resolve(tile);
    else if (first < end)
        transfer_samples(tile, record, true);
    denormals_restore(mode);
}
