/* Varyings at fragments, from each one's pixel and its triangle's three vertices.
 *
 * The pixel's ray is met with the whole triangle in homogeneous coordinates. That is perspective-correct, is
 * unaffected by clipping, and gives exact derivatives with no neighbouring pixels, so fragments of many small
 * triangles can share a vector. The derivative of any other value is that value again at the varyings plus
 * their change over a pixel, less the first. */
#pragma once

#include "renderer/stages/attributes.h"

/* Each corner's vertex number, times 4: gather4 then reaches a vertex with a unit that addressing modes have.
 */
KERNEL void load_corners(const uint32_t *indices, vint triangles, vint corners[3])
{
    vfloat loaded[4];
    gather4(indices, triangles + triangles + triangles, sizeof(uint32_t), loaded);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        corners[i] = (vint)loaded[i] << 2;
}

/* `first` is the item of vertex 0 in an array of `size` bytes for each vertex. */
KERNEL void gather_corner(const void *first, size_t size, vint corner, vfloat out[4])
{
    gather4(first, corner, size / 4, out);
}

/* Four varyings at a triangle's first corner, and their change to the other two. */
struct row {
    vfloat origin[4], first[4], second[4];
};

/* The triangles of one vector. */
struct triangles {
    vint corners[3]; /* as load_corners gives them */
    struct row position;
    vfloat clip[3][3]; /* x w, y w and w, each as in a row */
    bool single;       /* every lane has the same one */
};

/* The weights of the second and third corners, and their change over a pixel to the right and down. */
struct weights {
    vfloat b, c, b_dx, c_dx, b_dy, c_dy;
    vmask back_face;
};

/* A group's triangles and weights. Neighbouring vectors within one triangle point to the same one. */
struct interpolator {
    int vectors;
    uint64_t starts; /* a bit for each vector with triangles of its own, and one past the last vector */
    const struct triangles *triangles[GROUP_VECTORS];
    struct weights weights[GROUP_VECTORS];
    struct triangles storage[GROUP_VECTORS];
};

void interpolator_begin(struct interpolator *restrict out, const struct fragment_group *group)
    SIMD_SYMBOL(interpolator_begin);

/* Whether a vector needs other rows than the one before it. */
KERNEL bool starts_triangles(const struct interpolator *interpolator, int vector)
{
    return interpolator->starts >> vector & 1;
}

/* The vector after those that share this one's triangles. */
KERNEL int triangles_end(const struct interpolator *interpolator, int vector)
{
    return vector + 1 + __builtin_ctzll(interpolator->starts >> (vector + 1));
}

/* From an array of `size` bytes for each vertex. One triangle needs no gathering. */
KERNEL void load_row(const struct triangles *triangles, const void *items, size_t size, struct row *out)
{
    vfloat at[3][4];
    if (triangles->single) {
#pragma GCC unroll 12
        for (int i = 0; i < 12; i++)
            at[i / 4][i % 4] =
                vf(((const float *)((const char *)items +
                                    (uint32_t)triangles->corners[i / 4][0] * (size / 4)))[i % 4]);
    } else {
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            gather4_at(items, &triangles->corners[i], size / 4, at[i]);
    }
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        out->origin[k] = at[0][k];
        out->first[k] = at[1][k] - at[0][k];
        out->second[k] = at[2][k] - at[0][k];
    }
}

KERNEL vfloat3 xyz(const vfloat values[4])
{
    return (vfloat3){values[0], values[1], values[2]};
}

KERNEL vfloat change_of(const struct row *row, int k, vfloat b, vfloat c)
{
    return mad(row->second[k], c, row->first[k] * b);
}

KERNEL vfloat3 change3(const struct row *row, vfloat b, vfloat c)
{
    return (vfloat3){change_of(row, 0, b, c), change_of(row, 1, b, c), change_of(row, 2, b, c)};
}

KERNEL vfloat value_of(const struct row *row, int k, const struct weights *w)
{
    return mad(row->second[k], w->c, mad(row->first[k], w->b, row->origin[k]));
}

KERNEL vfloat3 value3(const struct row *row, const struct weights *w)
{
    return (vfloat3){value_of(row, 0, w), value_of(row, 1, w), value_of(row, 2, w)};
}

/* The clip position's depth w and w, at any weights. */
KERNEL void clip_depth(const struct projection *projection, const struct triangles *triangles,
                       const struct weights *w, vfloat *depth_w, vfloat *clip_w)
{
    const vfloat *ws = triangles->clip[2];
    *clip_w = mad(ws[2], w->c, mad(ws[1], w->b, ws[0]));
    *depth_w = projection->in_clip_space
                   ? value_of(&triangles->position, 2, w)
                   : row_point(projection->to_clip.m[2], value3(&triangles->position, w));
}

KERNEL vfloat view_distance(const struct view *view, vfloat3 position)
{
    return dot3(sub3(position, splat3(view->eye)), splat3(view->forward));
}

/* A depth as a distance along the view's axis. */
KERNEL vfloat distance_at_depth(const struct view *view, vfloat depth)
{
    float span = view->far - view->near;
    return view->orthographic ? mad(depth, span, view->far)
                              : view->near * view->far / mad(depth, -span, view->near);
}

/* Where a vector's fragments are in the world, wherever the vertex function has put them, and the unit normal
 * of their mesh. */
void locate_fragments(const struct uniforms *uniforms, const struct fragment_group *group,
                      const struct interpolator *interpolator, int vector, vfloat3 *position, vfloat3 *normal)
    SIMD_SYMBOL(locate_fragments);
