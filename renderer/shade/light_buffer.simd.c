/* The prepass path's light buffer. Like the rest of a tile it holds every sample and never leaves the cache.
 */
#include "renderer/shade/shade.h"

void light_buffer_store(struct tile *tile, const struct packet *packet)
{
    if (!tile->lights)
        tile->lights = arena_take_raw(tile->invocation.work->arena, (size_t)tile->pool->most_samples / LANES,
                                      sizeof *tile->lights);
    if (!tile->lights)
        return;
    if (!tile->lights_cleared)
        memset(tile->lights, 0, (size_t)tile->block_count * tile->samples * sizeof *tile->lights);
    tile->lights_cleared = true;
    int at = 0;
    for (const struct span *span = packet->spans; span < packet->spans + packet->span_count; span++) {
        for (int k = 0; k < LIGHT_CHANNELS; k++) {
            vfloat light = unpack_lanes(&tile->shaded[k][at], span->lanes);
            for (int s = 0; s < tile->samples; s++) {
                vfloat *stored = &tile->lights[span->block * tile->samples + s].channels[k];
                *stored = pick(mask_from_bits(span->covered[s]), light, *stored);
            }
        }
        at += __builtin_popcount(span->lanes);
    }
}

void light_buffer_read(const struct tile *tile, const int32_t *places, int count, group_plane *out)
{
    for (int at = 0; at < count; at += LANES) {
        vint place = (vint)vload(places + at), x = place & 0xff, y = place >> 8 & 0xff;
        vint block = (y >> BLOCK_Y_SHIFT << tile->row_shift) + (x >> BLOCK_X_SHIFT);
        vint lane = (y & (BLOCK_HEIGHT - 1)) << BLOCK_X_SHIFT | (x & (BLOCK_WIDTH - 1));
        vint index = (block * tile->samples + (place >> 16)) * (LIGHT_CHANNELS * LANES) + lane;
        for (int k = 0; k < LIGHT_CHANNELS; k++)
            vstore(out[k] + at,
                   tile->lights_cleared ? gather((const float *)tile->lights, index + k * LANES) : vf(0.0f));
    }
}
