/* A tile's life: clear or restore, run its commands, resolve. */
#include "renderer/output/resolve.h"
#include "renderer/raster/raster.h"
#include "renderer/shade/shade.h"

static size_t sample_vectors(const struct tile *tile)
{
    return (size_t)tile->block_count * tile->samples;
}

/* With no colours. NULL if the arena is full. */
static struct tile *bare_tile_create(const struct tile_pool *pool, size_t vectors, void *scratch)
{
    struct arena *arena = pool->invocation.work->arena;
    struct tile *tile = arena_take_raw(arena, 1, sizeof *tile);
    if (!tile)
        return NULL;
    memset(&tile->pool, 0, sizeof *tile - offsetof(struct tile, pool));
    tile->pool = pool;
    tile->slot = -1;
    tile->invocation = pool->invocation;
    tile->invocation.scratch = scratch;
    tile->depths = arena_take_raw(arena, vectors, sizeof(vfloat));
    tile->ids = arena_take_raw(arena, vectors, sizeof(vint));
    tile->stencils = arena_take_raw(arena, vectors, sizeof(vint));
    if (arena_exhausted(arena))
        return NULL;
    memset(tile->ids, NOTHING_PENDING, vectors * sizeof(vint));
    return tile;
}

static struct tile *tile_create(const struct tile_pool *pool)
{
    struct arena *arena = pool->invocation.work->arena;
    size_t vectors = (size_t)pool->most_samples / LANES;
    void *scratch = arena_take_raw(arena, pool->scratch_bytes + 64, 1);
    struct tile *tile = bare_tile_create(pool, vectors, scratch);
    if (!tile)
        return NULL;
    tile->colors = arena_take_raw(arena, vectors, sizeof(vcolor));
    tile->sides = arena_take_raw(arena, pool->keeps_sides ? vectors : 0, sizeof(struct sides));
    tile->centres = pool->has_data ? bare_tile_create(pool, TILE_MAX_BLOCKS, scratch) : NULL;
    return arena_exhausted(arena) ? NULL : tile;
}

static void tile_place(struct tile *tile, const struct target *target, size_t index)
{
    const struct grid *grid = &target->grid;
    int side = 1 << grid->tile_shift;
    tile->target = target;
    tile->grid = grid;
    tile->samples = grid->samples;
    tile->row_shift = grid->tile_shift - BLOCK_X_SHIFT;
    tile->block_count = side * side / LANES;
    tile->left = (int)(index % (size_t)grid->columns) * side;
    tile->top = (int)(index / (size_t)grid->columns) * side;
    tile->width = min_int(side, grid->width - tile->left);
    tile->height = min_int(side, grid->height - tile->top);
    INVARIANT(side <= TILE_MAX_SIDE && side * side * grid->samples <= tile->pool->most_samples);
    INVARIANT(sample_vectors(tile) <= COUNT_OF(tile->probed));
    INVARIANT(tile->centres || !target->data);
    if (target->data)
        tile_place(tile->centres, target->data, index);
}

static void tile_clear(struct tile *tile, bool draws)
{
    const struct target *target = tile->target;
    if (draws || target->kind == TARGET_DEPTHS)
        memset(tile->depths, 0, sample_vectors(tile) * sizeof(vfloat));
    memset(tile->states, BLOCK_CLEAR, (size_t)tile->block_count);
    tile->stencils_cleared = false;
    if (target->backdrop)
        tile_load(tile, target->backdrop);
    if (target->kind == TARGET_DATA)
        data_clear(tile);
    tile->centres_lag = target->data && draws && tile->samples == 1;
    if (target->data)
        tile_clear(tile->centres, draws && !tile->centres_lag);
}

/* Copies the samples that must outlive a grab, in one direction or the other. */
static void transfer_samples(struct tile *tile, struct tile_record *record, bool saving)
{
    struct tile *centres = tile->target->data ? tile->centres : tile;
    size_t centre_bytes = centres != tile ? sample_vectors(centres) * sizeof(vint) : 0;
    const struct {
        void *at;
        size_t size;
    } parts[] = {
        {tile->depths, sample_vectors(tile) * sizeof(vfloat)},
        {tile->stencils, sample_vectors(tile) * sizeof(vint)},
        {tile->colors, sample_vectors(tile) * sizeof(vcolor)},
        {tile->sides, tile->target->keeps_sides ? sample_vectors(tile) * sizeof(struct sides) : 0},
        {tile->states, sizeof tile->states},
        {&tile->stencils_cleared, sizeof tile->stencils_cleared},
        {centres->depths, centre_bytes},
        {centres->stencils, centre_bytes},
        {&centres->stencils_cleared, sizeof centres->stencils_cleared},
    };
    size_t total = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        total += parts[i].size;
    if (!record->saved)
        record->saved = arena_take_raw(tile->invocation.work->arena, total, 1);
    char *saved = record->saved;
    for (size_t i = 0; saved && i < COUNT_OF(parts); saved += parts[i++].size)
        memcpy(saving ? saved : parts[i].at, saving ? parts[i].at : saved, parts[i].size);
}

/* Flushes what the draw must not replace, and gives it a packet. */
static void begin_draw(struct tile *tile, const struct draw *draw)
{
    tile->draw = draw;
    tile->stenciled = stencil_in_use(&draw->state.stencil);
    if (tile->stenciled && !tile->stencils_cleared) {
        memset(tile->stencils, 0, sample_vectors(tile) * sizeof(vint));
        tile->stencils_cleared = true;
    }
    if (draw->role == ROLE_DEPTH)
        return;
    if (draw->route != ROUTE_DEFERRED || tile->slot == DRAW_SLOTS - 1 ||
        (tile->slot >= 0 && tile->packets[tile->slot].draw->role != draw->role))
        shade_pending(tile);
    packet_begin(&tile->packets[draw->route == ROUTE_DEFERRED ? ++tile->slot : 0], draw);
}

/* Short runs are joined, so that set-up has full vectors. */
static void raster_commands(struct tile *tile, const struct command *first, const struct command *end)
{
    int32_t joined[RASTER_TRIANGLES + 2 * LANES];
    int count = 0;
    for (const struct command *command = first; command < end; command++) {
        const struct run *run = command->run;
        for (const struct bundle *bundle = run->bundles; bundle < run->bundles + run->count; bundle++) {
            pack_lanes(joined + count, bundle->lanes, bundle->first + lane_numbers());
            count += __builtin_popcount(bundle->lanes);
            if (count < RASTER_TRIANGLES)
                continue;
            if (invocation_stopped(&tile->invocation))
                return;
            raster_triangles(tile, joined, count);
            count = 0;
        }
    }
    if (count)
        raster_triangles(tile, joined, count);
}

/* Whether a draw leaves the same depths and ids as its `data` would, with nothing flushed. */
static bool stands_for_data(const struct tile *tile, const struct draw *draw)
{
    return draw->data && draw->data->role == ROLE_DATA && draw->route == ROUTE_DEFERRED &&
           draw->state.depth_write && !stencil_in_use(&draw->state.stencil) && tile->slot < DRAW_SLOTS - 1;
}

static void catch_up_centres(struct tile *tile)
{
    if (!tile->centres_lag)
        return;
    tile->centres_lag = false;
    memcpy(tile->centres->depths, tile->depths, sample_vectors(tile) * sizeof(vfloat));
    memcpy(tile->centres->ids, tile->ids, sample_vectors(tile) * sizeof(vint));
    memcpy(tile->centres->pending_blocks, tile->pending_blocks, sizeof tile->pending_blocks);
}

static void run_draw(struct tile *tile, const struct draw *draw, const struct command *first,
                     const struct command *end)
{
    if (!stands_for_data(tile, draw))
        catch_up_centres(tile);
    if (draw->at_centres)
        tile = tile->centres;
    begin_draw(tile, draw);
    if (draw->data)
        begin_draw(tile->centres, draw->data);
    tile->centres_follow = draw->data && !tile->centres_lag;
    raster_commands(tile, first, end);
    if (draw->route == ROUTE_IMMEDIATE && draw->role != ROLE_DEPTH)
        shade_packet(tile, &tile->packets[0]);
}

/* Whether two of a draw's triangles reach one sample. The answer is the same for any size of bundle or block.
 */
static bool overlaps_itself(struct tile *tile, const struct command *first, const struct command *end)
{
    if (end - first == 1 && first->run->count == 1 && __builtin_popcount(first->run->bundles->lanes) == 1 &&
        !(first->run->bundles->first & TRIANGLE_CLIPPED))
        return false;
    memset(tile->probed, 0, sample_vectors(tile) * sizeof *tile->probed);
    tile->draw = first->draw;
    tile->probing = true;
    tile->centres_follow = false;
    raster_commands(tile, first, end);
    bool overlapped = tile->overlapped;
    tile->probing = tile->overlapped = false;
    return overlapped;
}

static void run_commands(struct tile *tile, const struct command *first, const struct command *end)
{
    for (size_t row = 0; row < COUNT_OF(tile->pending_blocks); row++)
        INVARIANT(!tile->pending_blocks[row]);
    tile->lights_cleared = false;
    for (const struct command *next = first; first < end && !invocation_stopped(&tile->invocation);
         first = next) {
        while (next < end && next->draw == first->draw)
            next++;
        if (!first->draw->literal || !overlaps_itself(tile, first, next))
            run_draw(tile, first->draw, first, next);
        else
            for (const struct draw *pass = first->draw->literal; pass; pass = pass->next)
                run_draw(tile, pass, first, next);
    }
    catch_up_centres(tile);
    shade_pending(tile);
    if (tile->target->data)
        shade_pending(tile->centres);
}

void SIMD_NAME(draw_tile)(const struct tile_pool *pool, int slot, const struct segment *segment, size_t index)
{
    const struct bins *bins = &segment->bins;
    struct tile_record once = {0}, *record = segment->records ? &segment->records[index] : &once;
    const struct command *first = bins->commands + bins->starts[index] + record->commands_done;
    const struct command *last = bins->commands + bins->starts[index + 1],
                         *end = segment->records ? first : last;
    while (end < last && end->draw->segment == segment->number)
        end++;
    if (segment->number && first == end)
        return;
    if (!pool->tiles[slot])
        pool->tiles[slot] = tile_create(pool);
    struct tile *tile = pool->tiles[slot];
    if (!tile || arena_exhausted(pool->invocation.work->arena))
        return;

    uint64_t mode = denormals_flush();
    tile_place(tile, segment->target, index);
    if (record->saved)
        transfer_samples(tile, record, false);
    else
        tile_clear(tile, first < end);
    run_commands(tile, first, end);
    record->commands_done += (size_t)(end - first);
    record->segments_done = segment->number + 1;
    if (segment->snapshot)
        tile_store(tile, segment->snapshot);
    if (end == last)
        tile_resolve(tile);
    else if (first < end)
        transfer_samples(tile, record, true);
    denormals_restore(mode);
}
