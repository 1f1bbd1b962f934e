/* What an effect is written against. An effect is a *.simd.c file in this folder: a property table, a
 * function that runs kernels over the picture's rows, and an EFFECT() line. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/post/post.h"
#include "renderer/scene/view_lanes.h"

/* One use of an effect. */
struct post_call {
    const struct post_frame *frame;
    const union value *values;
    const struct workspace *work;
};

typedef bool effect_kernel(const struct post_call *call);

/* Defines and registers an effect: EFFECT(bloom, apply, table, .summary = "..."). Every instruction set's
 * copy hands over to the one that the workspace names. */
#define EFFECT(id, function, table, ...)                                                     \
    SIMD_DECLARE(effect_kernel, id##_effect);                                                \
    bool SIMD_NAME(id##_effect)(const struct post_call *call)                                \
    {                                                                                        \
        return function(call);                                                               \
    }                                                                                        \
    static bool id##_dispatch(const struct post_frame *frame, const union value *values,     \
                              const struct workspace *work)                                  \
    {                                                                                        \
        return SIMD_PICK(work->simd, id##_effect)(&(struct post_call){frame, values, work}); \
    }                                                                                        \
    static const struct effect id##_description = {.name = #id,                              \
                                                   .properties = (table),                    \
                                                   .property_count = COUNT_OF(table),        \
                                                   .apply = id##_dispatch,                   \
                                                   __VA_ARGS__};                             \
    static const struct effect *const id##_entry                                             \
        __attribute__((used, section(SIMD_QUOTE(SIMD_NAME(effects))))) = &id##_description

/* One channel of a picture. Rows may be read and written in whole vectors, and read `margin` further on
 * either side. */
struct plane {
    float *values;
    int width, height, margin;
    size_t stride;
};

typedef void row_kernel(const void *context, int y);

/* Each returns false if the arena is full or the render was stopped. */

/* Runs the kernel for rows 0 to height - 1, in parallel. */
bool post_run_rows(const struct workspace *work, int height, row_kernel *kernel, const void *context)
    SIMD_SYMBOL(post_run_rows);
bool plane_create(struct plane *plane, int width, int height, int margin, const struct workspace *work)
    SIMD_SYMBOL(plane_create);
/* Blurs in place, with a Gaussian of `sigma` pixels. Time does not grow with sigma. */
bool plane_blur(const struct plane *plane, float sigma, const struct workspace *work) SIMD_SYMBOL(plane_blur);

/* Fills the row's margins with its edge pixels. */
void plane_extend_row(const struct plane *plane, int y) SIMD_SYMBOL(plane_extend_row);

KERNEL struct plane plane_of(const struct texture *image, int channel)
{
    return (struct plane){image->planes[channel], image->width, image->height, 0,
                          (size_t)texture_stride(TEXELS_PLANAR, image->width)};
}

/* A row past the top or bottom is the nearest one. */
KERNEL float *plane_row(const struct plane *plane, int y)
{
    return plane->values + plane->stride * (size_t)min_int(max_int(y, 0), plane->height - 1);
}

KERNEL vcolor image_load(const struct texture *image, int x, int y)
{
    size_t at = (size_t)texture_stride(TEXELS_PLANAR, image->width) * (size_t)y + (size_t)x;
    float *const *planes = image->planes;
    return (vcolor){{vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)},
                    vload(planes[3] + at)};
}

KERNEL void image_store(const struct texture *image, int x, int y, vcolor color)
{
    size_t at = (size_t)texture_stride(TEXELS_PLANAR, image->width) * (size_t)y + (size_t)x;
    vstore(image->planes[0] + at, color.rgb.x);
    vstore(image->planes[1] + at, color.rgb.y);
    vstore(image->planes[2] + at, color.rgb.z);
    vstore(image->planes[3] + at, color.a);
}

/* The centres of the pixels from column x on. */
KERNEL vfloat column_centres(int x)
{
    return to_float(lane_numbers() + x) + 0.5f;
}

/* The world positions that the pixels from (x, y) on show, by the frame's geometry. */
KERNEL vfloat3 frame_positions(const struct post_frame *frame, int x, int y)
{
    return view_unproject(frame->view, column_centres(x), vf((float)y + 0.5f),
                          image_load(&frame->geometry, x, y).a);
}
