/* From a tile's fragments to its colour: grouping them for a draw's stages, and blending the results in. */
#pragma once

#include "renderer/tile/tile.h"

/* Shades and merges all that deferred draws have left pending. */
void shade_pending(struct tile *tile) SIMD_SYMBOL(shade_pending);

/* Shades and merges a packet, and empties it. */
void shade_packet(struct tile *tile, struct packet *packet) SIMD_SYMBOL(shade_packet);

/* Runs the current draw's coverage for up to GROUP_VECTORS whole blocks of one triangle, whose first pixels
 * are at x | y << 8. If its tests come late, its colours are then in the tile's `shaded`, and any depths in
 * `depths`. */
void shade_blocks(struct tile *tile, int triangle, const int *corners, int count, vmask *kept, vfloat *depths)
    SIMD_SYMBOL(shade_blocks);

/* Blends a span's colours, one for each of its lanes, into the tile. */
void merge_span(struct tile *tile, const struct draw *draw, const struct span *span, const vcolor *color)
    SIMD_SYMBOL(merge_span);
/* The same for a shaded packet. */
void merge_packet(struct tile *tile, const struct packet *packet) SIMD_SYMBOL(merge_packet);

/* Stores a shaded packet in the light buffer. */
void light_buffer_store(struct tile *tile, const struct packet *packet) SIMD_SYMBOL(light_buffer_store);
void light_buffer_read(const struct tile *tile, const int32_t *places, int count, group_plane *out)
    SIMD_SYMBOL(light_buffer_read);

/* In place of a group's colours: its normals and distances, and what else the target's arrays need. */
void shade_geometry(const struct tile *tile, const struct draw *draw, const struct fragment_group *group)
    SIMD_SYMBOL(shade_geometry);
/* Empties the tile's part of the target's arrays. */
void data_clear(const struct tile *tile) SIMD_SYMBOL(data_clear);
void data_store_packet(struct tile *tile, const struct packet *packet) SIMD_SYMBOL(data_store_packet);
/* The same for a span of the current draw, whose results start at `first`. */
void data_store_block(struct tile *tile, int corner, const struct span *span, int first)
    SIMD_SYMBOL(data_store_block);

KERNEL vcolor shaded_at(const struct tile *tile, int at)
{
    return (vcolor){{vload(&tile->shaded[0][at]), vload(&tile->shaded[1][at]), vload(&tile->shaded[2][at])},
                    vload(&tile->shaded[3][at])};
}
