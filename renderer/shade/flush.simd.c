/* Sorts a tile's pending samples into fragments, one for each pixel and triangle, queued by draw. */
#include "renderer/shade/shade.h"

static void drain(struct tile *tile, struct queue *queue)
{
    /* Under many lights or layers, one tile can take longer than a stopped job may. */
    if (!workspace_stopped(tile->job->work)) {
        shade_queue(tile, queue);
        (queue->draw->role == ROLE_GBUFFER ? gbuffer_store : merge_queue)(tile, queue);
    }
    queue->count = queue->span_count = 0;
}

KERNEL void flush_block(struct tile *tile, int block, vint places, int samples)
{
    vint ids[MAX_SAMPLES], *stored = tile->ids + (ptrdiff_t)block * samples;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        ids[s] = stored[s];
        stored[s] = vi(NOTHING_PENDING);
    }
    for (;;) {
        /* Each pixel offers its lowest id. As unsigned numbers, nothing is higher than NOTHING_PENDING. */
        vint id = ids[0];
#pragma GCC unroll 8
        for (int s = 1; s < samples; s++)
            id = uint_min(id, ids[s]);
        unsigned waiting = ALL_LANES & ~mask_bits(int_equal(id, NOTHING_PENDING));
        if (!waiting)
            return;
        vint slots = (vint)((vuint)id >> TRIANGLE_BITS);
        int slot = slots[__builtin_ctz(waiting)];
        vmask chosen = int_equal(slots, slot), whole = chosen;
        struct queue *queue = &tile->queues[slot];
        struct span *span = &queue->spans[queue->span_count++];
        vint first_sample = vi(0);
#pragma GCC unroll 8
        for (int s = samples - 1; s >= 0; s--) {
            vmask covered = chosen & int_equal(ids[s], id);
            span->covered[s] = (uint16_t)mask_bits(covered);
            first_sample = int_pick(covered, s << 16, first_sample);
            ids[s] = int_pick(covered, NOTHING_PENDING, ids[s]);
            whole &= covered;
        }
        unsigned lanes = mask_bits(chosen);
        span->block = (uint16_t)block;
        span->lanes = (uint16_t)lanes;
        span->whole = mask_bits(whole) == lanes;
        pack_lanes(queue->triangles + queue->count, lanes, id & TRIANGLE_MASK);
        pack_lanes(queue->places + queue->count, lanes, places | first_sample);
        queue->count += __builtin_popcount(lanes);
        if (queue->count > QUEUE_FRAGMENTS - LANES)
            drain(tile, queue);
    }
}

KERNEL void flush_blocks(struct tile *tile, int samples)
{
    vint lane_places = lane_x() | lane_y() << 8;
    for (int row = 0; row < tile->block_count >> tile->row_shift; row++) {
        FOR_EACH_BIT(column, tile->pending_blocks[row]) {
            int corner = (int)column << BLOCK_X_SHIFT | row << (BLOCK_Y_SHIFT + 8);
            flush_block(tile, (row << tile->row_shift) + (int)column, lane_places + corner, samples);
        }
        tile->pending_blocks[row] = 0;
    }
}

void tile_flush(struct tile *tile)
{
    if (tile->slot < 0)
        return;
    if (tile->samples == 1)
        flush_blocks(tile, 1);
    else if (tile->samples == 4)
        flush_blocks(tile, 4);
    else
        flush_blocks(tile, 8);
    for (int slot = 0; slot <= tile->slot; slot++)
        if (tile->queues[slot].count)
            drain(tile, &tile->queues[slot]);
}
