/* Triangles to the screen, one to a lane. Binning and tiles share this, so they agree to the bit. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/geometry/geometry.h"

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

/* Each corner's vertex number, times 4: gather4 then reaches a vertex with a unit that addressing modes have.
 */
KERNEL void load_corners(const struct mesh *mesh, vint triangles, vint corners[3])
{
    vfloat indices[4];
    gather4(mesh->indices, triangles + triangles + triangles, sizeof(uint32_t), indices);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        corners[i] = (vint)indices[i] << 2;
}

/* `first` is the item of vertex 0 in an array of `size` bytes for each vertex. */
KERNEL void gather_corner(const void *first, size_t size, vint corner, vfloat out[4])
{
    gather4(first, corner, size / 4, out);
}

KERNEL vint snap(vfloat pixels, vmask valid, int size)
{
    return vround_int(pick(valid, pixels * (float)SUBPIXEL_ONE, 0.0f)) + size * (SUBPIXEL_ONE / 2);
}

KERNEL void project_triangles(const struct geometry *geometry, const vint corners[3], const struct grid *grid,
                              struct projected *restrict out)
{
    const float(*m)[4] = geometry->to_clip.m;
    vmask unclipped = mask_from_bits(ALL_LANES), behind = unclipped;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vfloat row[4];
        gather_corner(&geometry->mesh->vertices->position, sizeof(struct vertex), corners[i], row);
        vfloat3 p = {row[0], row[1], row[2]};
        vfloat z = row_point(m[2], p), w = row_point(m[3], p), inverse = 1.0f / w;
        vfloat x = row_point(m[0], p) * inverse, y = row_point(m[1], p) * inverse;
        vmask before_near = less(z, -w);
        vmask inside = ~before_near & greater(w, 0.0f) & less(vabs(x), (float)GUARD_BAND) &
                       less(vabs(y), (float)GUARD_BAND);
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
