/* Sorts a tile's pending samples into fragments, one for each pixel and triangle, in a packet for each draw.
 */
#include "renderer/shade/shade.h"

/* The inside of a surface: one draw has the block, and one triangle each pixel. False if that is not so. */
KERNEL bool flush_whole_block(struct tile *tile, int block, const vint *ids, vint places, int samples)
{
    vint slots = (vint)((vuint)ids[0] >> TRIANGLE_BITS), unlike = slots ^ slots[0];
#pragma GCC unroll 8
    for (int s = 1; s < samples; s++)
        unlike |= ids[s] ^ ids[0];
    if (!all(int_equal(unlike, 0)))
        return false;
    if (slots[0] == DRAW_SLOTS) /* nothing is pending */
        return true;
    struct packet *packet = &tile->packets[slots[0]];
    struct span *span = &packet->spans[packet->span_count];
    span->block = (uint16_t)block;
    span->lanes = ALL_LANES;
    span->whole = true;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++)
        span->covered[s] = ALL_LANES;
    if (packet_commit(packet, ALL_LANES, ids[0] & TRIANGLE_MASK, places))
        shade_packet(tile, packet);
    return true;
}

KERNEL void flush_block(struct tile *tile, int block, vint places, int samples)
{
    vint ids[MAX_SAMPLES], *stored = tile->ids + (ptrdiff_t)block * samples;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        ids[s] = stored[s];
        stored[s] = vi(NOTHING_PENDING);
    }
    if (flush_whole_block(tile, block, ids, places, samples))
        return;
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
        INVARIANT(slot <= tile->slot);
        struct packet *packet = &tile->packets[slot];
        struct span *span = &packet->spans[packet->span_count];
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
        if (packet_commit(packet, lanes, id & TRIANGLE_MASK, places | first_sample))
            shade_packet(tile, packet);
    }
}

KERNEL void flush_blocks(struct tile *tile, int samples)
{
    for (int row = 0; row < tile->block_count >> tile->row_shift; row++) {
        FOR_EACH_BIT(column, tile->pending_blocks[row]) {
            int corner = (int)column << BLOCK_X_SHIFT | row << (BLOCK_Y_SHIFT + 8);
            flush_block(tile, (row << tile->row_shift) + (int)column, block_places(corner), samples);
        }
        tile->pending_blocks[row] = 0;
    }
}

void shade_pending(struct tile *tile)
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
        shade_packet(tile, &tile->packets[slot]);
    tile->slot = -1;
}
