/* Triangle set-up, across lanes: edge functions and a depth plane for each triangle in a tile. */
#pragma once

#include "renderer/geometry/project.h"
#include "renderer/raster/raster.h"

/* Everything is measured from the first pixel of the triangle's box, whatever the size of a block, so that
 * all instruction sets and all passes compute the same depths. */
struct setup {
    vint triangles;
    struct pixel_box box; /* within the tile */
    /* A sample is covered if edge + step_x * x + step_y * y + sample_edge is 0 or more for all three. */
    vint edge[3], step_x[3], step_y[3], sample_edge[MAX_SAMPLES][3];
    vfloat depth, depth_dx, depth_dy, sample_depth[MAX_SAMPLES];
};

/* Direct3D's standard positions, in sixteenths of a pixel from its centre. */
KERNEL const int8_t *sample_position(int samples, int sample)
{
    static const int8_t one[1][2] = {{0, 0}}, four[4][2] = {{-2, -6}, {6, -2}, {-6, 2}, {2, 6}};
    static const int8_t eight[8][2] = {{1, -3}, {-1, 3},  {5, 1}, {-3, -5},
                                       {-5, 5}, {-7, -1}, {3, 7}, {7, -7}};
    return (samples == 1 ? one : samples == 4 ? four : eight)[sample];
}

/* The edge function a dx + b dy takes up to 46 bits. Pixels are 256 subpixels apart, so its low 8 bits can be
 * shifted out once the fill rule's bias is in. Of the rest, a value past 2^30 keeps its sign over the whole
 * tile (|a|, |b| < 2^22.1, and 64 pixels), so it is cut to that. */
KERNEL void set_up_edge(struct setup *out, int i, vint a, vint b, vint dx, vint dy, int samples)
{
    vint whole_x = dx >> SUBPIXEL_BITS, whole_y = dy >> SUBPIXEL_BITS;
    vint part_x = (dx & (SUBPIXEL_ONE - 1)) - SUBPIXEL_ONE / 2,
         part_y = (dy & (SUBPIXEL_ONE - 1)) - SUBPIXEL_ONE / 2;
    vmask top_or_left = int_less(0, a) | (int_equal(a, 0) & int_less(0, b));
    vint fine = wrapping_products(a, part_x, b, part_y) + int_pick(top_or_left, 0, -1);
    vfloat estimate = to_float(a) * to_float(whole_x) + to_float(b) * to_float(whole_y);
    vint coarse = int_pick(less(vabs(estimate), 0x1p30f), wrapping_products(a, whole_x, b, whole_y),
                           int_pick(less(estimate, 0.0f), -(1 << 30), 1 << 30));
    out->edge[i] = coarse + (fine >> SUBPIXEL_BITS);
    out->step_x[i] = a;
    out->step_y[i] = b;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        const int8_t *at = sample_position(samples, s);
        out->sample_edge[s][i] = (((fine >> 4) & 15) + a * at[0] + b * at[1]) >> 4;
    }
}

KERNEL void set_up_depth(struct setup *out, const struct projected *t, vfloat area, vint x, vint y,
                         const struct draw *draw, int samples)
{
    vfloat ax = to_float(t->x[1] - t->x[0]), ay = to_float(t->y[1] - t->y[0]), az = t->depth[1] - t->depth[0];
    vfloat bx = to_float(t->x[2] - t->x[0]), by = to_float(t->y[2] - t->y[0]), bz = t->depth[2] - t->depth[0];
    vfloat scale = (float)SUBPIXEL_ONE / area, dx = (az * by - bz * ay) * scale,
           dy = (bz * ax - az * bx) * scale;
    vfloat depth =
        t->depth[0] + (dx * to_float(x - t->x[0]) + dy * to_float(y - t->y[0])) * (1.0f / SUBPIXEL_ONE);
    const struct render_state *state = &draw->state;
    if (state->offset_factor != 0 || state->offset_units != 0) {
        vfloat largest = vmax(vmax(vabs(t->depth[0]), vabs(t->depth[1])), vabs(t->depth[2]));
        depth += state->offset_factor * vmax(vabs(dx), vabs(dy)) + state->offset_units * 0x1p-22f * largest;
    }
    if (draw->at_far_plane)
        depth = dx = dy = vf(0.0f);
    out->depth = depth;
    out->depth_dx = dx;
    out->depth_dy = dy;
#pragma GCC unroll 8
    for (int s = 0; s < samples; s++) {
        const int8_t *at = sample_position(samples, s);
        out->sample_depth[s] = dx * ((float)at[0] / 16) + dy * ((float)at[1] / 16);
    }
}

/* Returns the lanes that may cover a sample. */
KERNEL unsigned set_up(struct setup *out, const struct tile *tile, const struct projected *t, int samples)
{
    /* Whole 4×4 squares, so that blocks of any size reach the same samples past the picture's edge. */
    struct pixel_box box =
        pixels_touched(t, tile->grid, tile->left, tile->top, (tile->width + 3) & ~3, (tile->height + 3) & ~3);
    vfloat area = doubled_area(t);
    vmask live = has_pixels(&box) & faces_kept(tile->draw->geometry, area), flipped = less(area, 0.0f);
    vint x = (box.left << SUBPIXEL_BITS) + SUBPIXEL_ONE / 2,
         y = (box.top << SUBPIXEL_BITS) + SUBPIXEL_ONE / 2;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vint a = t->y[i] - t->y[(i + 1) % 3], b = t->x[(i + 1) % 3] - t->x[i];
        /* The half pixel rounds the offset to the nearest pixel, which keeps the remainder's products small.
         */
        set_up_edge(out, i, int_pick(flipped, -a, a), int_pick(flipped, -b, b),
                    x - t->x[i] + SUBPIXEL_ONE / 2, y - t->y[i] + SUBPIXEL_ONE / 2, samples);
    }
    set_up_depth(out, t, area, x, y, tile->draw, samples);
    out->box = (struct pixel_box){box.left - tile->left, box.top - tile->top, box.right - tile->left,
                                  box.bottom - tile->top};
    return mask_bits(live);
}
