/* The shading stage: from pending triangle ids to colour in a tile. */
#pragma once

#include "renderer/raster/tile.h"

/* Interpolates what the draw needs for up to GROUP_VECTORS vectors of a queue, from its first-th fragment. */
void shade_interpolate(struct tile *tile, const struct queue *queue, int first, int count,
                       struct fragments *restrict out) SIMD_SYMBOL(shade_interpolate);

/* Fills in main_texel for up to GROUP_VECTORS vectors. */
void shade_main_texels(const struct draw *draw, struct fragments *fragments, int count)
    SIMD_SYMBOL(shade_main_texels);

/* Which pixels of up to GROUP_VECTORS blocks, at x | y << 8 in the tile, survive the current draw's alpha
 * test and its program's `keep`. */
void shade_keeps(struct tile *tile, int triangle, const int *corners, int count, vmask *kept)
    SIMD_SYMBOL(shade_keeps);

/* Takes from `kept` the pixels that the current draw's pass would blend in without a trace. */
void shade_keep_visible(struct tile *tile, int triangle, const int *corners, int count, vmask *kept)
    SIMD_SYMBOL(shade_keep_visible);

/* Shades a queue into the tile's `shaded`. */
void shade_queue(struct tile *tile, struct queue *queue) SIMD_SYMBOL(shade_queue);

/* Starts loading the texels that a light's shadow lookups will need near these positions. */
void shadow_prefetch(const struct bound_light *bound, const vfloat3 *position) SIMD_SYMBOL(shadow_prefetch);

/* Ambient, environment, harmonic, lightmap and per-vertex light. Per-vertex specular goes to the emission. */
void shade_indirect(const struct draw *draw, const struct fragments *in, struct unlit_point *point)
    SIMD_SYMBOL(shade_indirect);

/* A fragment's final colour, given its lights' sum. */
vcolor shade_compose(const struct draw *draw, const struct unlit_point *point, const struct reflected *sum)
    SIMD_SYMBOL(shade_compose);

/* Blends a span's colours, one for each of its lanes, into the tile. */
void merge_span(struct tile *tile, const struct draw *draw, const struct span *span, const vcolor *color)
    SIMD_SYMBOL(merge_span);
/* The same for a shaded queue. */
void merge_queue(struct tile *tile, const struct queue *queue) SIMD_SYMBOL(merge_queue);
/* How far blending a colour in moves a black or a white pixel. */
vfloat merge_change(const struct render_state *state, const vcolor *color) SIMD_SYMBOL(merge_change);

/* Empties the G-buffer and the light buffer for a new tile. */
void gbuffer_forget(struct tile *tile) SIMD_SYMBOL(gbuffer_forget);
/* Stores a shaded queue's unlit points. */
void gbuffer_store(struct tile *tile, const struct queue *queue) SIMD_SYMBOL(gbuffer_store);
/* Lights what was stored: Deferred passes into the colour, PrepassBase passes into the light buffer. */
void gbuffer_light(struct tile *tile) SIMD_SYMBOL(gbuffer_light);
/* The light buffer at a queue's places. */
struct reflected gbuffer_read_light(const struct tile *tile, vint places) SIMD_SYMBOL(gbuffer_read_light);
