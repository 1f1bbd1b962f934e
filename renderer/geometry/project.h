/* Triangles to the screen, one to a lane. Binning and tiles share this, so they agree to the bit. */
#pragma once

#include "renderer/geometry/geometry.h"
#include "renderer/stages/interpolate.h"

/* x and y are subpixels from the picture's top left. */
struct projected {
    vint x[3], y[3];
    vfloat depth[3];
    vmask unclipped; /* other lanes hold arbitrary numbers */
    vmask behind;    /* wholly before the near plane */
};

/* Inclusive, in pixels. */
struct pixel_box {
    vint left, top, right, bottom;
};

KERNEL vint snap(vfloat pixels, vmask valid, int size)
{
    return vround_int(pick(valid, pixels * (float)SUBPIXEL_ONE, 0.0f)) + size * (SUBPIXEL_ONE / 2);
}

KERNEL void project_triangles(const struct geometry *geometry, const vint corners[3], const struct grid *grid,
                              struct projected *restrict out)
{
    const float(*m)[4] = geometry->projection.to_clip.m;
    vmask unclipped = mask_from_bits(ALL_LANES), behind = unclipped;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vfloat row[4];
        gather_corner(geometry->projection.positions, sizeof(struct vertex), corners[i], row);
        vfloat x = row[0], y = row[1], z = row[2], w = row[3];
        if (!geometry->projection.in_clip_space) {
            x = row_point(m[0], xyz(row));
            y = row_point(m[1], xyz(row));
            z = row_point(m[2], xyz(row));
            w = row_point(m[3], xyz(row));
        }
        vfloat inverse = 1.0f / w;
        x *= inverse;
        y *= inverse;
        vmask before_near = less(z, -w);
        vmask inside = ~before_near & greater(w, 0.0f) & less(vabs(x), (float)GUARD_BAND) &
                       less(vabs(y), (float)GUARD_BAND) & less(z, INFINITY);
        unclipped &= inside;
        behind &= before_near;
        out->x[i] = snap(x, inside, grid->width);
        out->y[i] = snap(y, inside, grid->height);
        out->depth[i] = z * inverse;
    }
    out->unclipped = unclipped;
    out->behind = behind;
}

/* a × b + c × d, wrapping. */
KERNEL vint wrapping_products(vint a, vint b, vint c, vint d)
{
    return (vint)((vuint)a * (vuint)b + (vuint)c * (vuint)d);
}

/* Twice the area in subpixels², with the exact sign. The float is off by less than 2^23, so where it is small
 * the wrapping integer is the true value. */
KERNEL vfloat doubled_area(const struct projected *t)
{
    vint ax = t->x[1] - t->x[0], ay = t->y[1] - t->y[0], bx = t->x[2] - t->x[0], by = t->y[2] - t->y[0];
    vfloat estimate = to_float(ax) * to_float(by) - to_float(bx) * to_float(ay);
    return pick(less(vabs(estimate), 0x1p30f), to_float(wrapping_products(ax, by, -bx, ay)), estimate);
}

KERNEL vmask faces_kept(const struct geometry *geometry, vfloat area)
{
    return less(area, geometry->keep_negative ? 0.0f : -INFINITY) |
           greater(area, geometry->keep_positive ? 0.0f : INFINITY);
}

/* The pixels that may have a covered sample, within a window that starts at (left, top). */
KERNEL struct pixel_box pixels_touched(const struct projected *t, const struct grid *grid, int left, int top,
                                       int width, int height)
{
    int before = SUBPIXEL_ONE / 2 - 1 - grid->sample_reach, after = grid->sample_reach - SUBPIXEL_ONE / 2;
    return (struct pixel_box){
        int_max((int_min(int_min(t->x[0], t->x[1]), t->x[2]) + before) >> SUBPIXEL_BITS, left),
        int_max((int_min(int_min(t->y[0], t->y[1]), t->y[2]) + before) >> SUBPIXEL_BITS, top),
        int_min((int_max(int_max(t->x[0], t->x[1]), t->x[2]) + after) >> SUBPIXEL_BITS, left + width - 1),
        int_min((int_max(int_max(t->y[0], t->y[1]), t->y[2]) + after) >> SUBPIXEL_BITS, top + height - 1),
    };
}

KERNEL vmask has_pixels(const struct pixel_box *box)
{
    return int_less(-1, (box->right - box->left) | (box->bottom - box->top));
}
