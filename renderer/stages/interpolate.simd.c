#include "renderer/stages/interpolate.h"

#include "renderer/base/invariant.h"
#include "renderer/scene/view_lanes.h"

KERNEL void project_corners(const struct projection *projection, struct triangles *triangles)
{
    const struct row *position = &triangles->position;
    load_row(triangles, projection->positions, sizeof(struct vertex), &triangles->position);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        int k = i == 2 ? 3 : i;
        const float *row = projection->to_clip.m[k];
        vfloat *clip = triangles->clip[i];
        if (projection->in_clip_space) {
            clip[0] = position->origin[k];
            clip[1] = position->first[k];
            clip[2] = position->second[k];
        } else {
            clip[0] = row_point(row, xyz(position->origin));
            clip[1] = row_direction(row, xyz(position->first));
            clip[2] = row_direction(row, xyz(position->second));
        }
    }
}

/* x and y are from the pixel to the view's centre. */
KERNEL struct weights weights_at(const struct triangles *triangles, vfloat x, vfloat y, vmask mirrored)
{
    const vfloat *cx = triangles->clip[0], *cy = triangles->clip[1], *w = triangles->clip[2];
    vfloat x0 = mad(x, w[0], cx[0]), x1 = mad(x, w[1], cx[1]), x2 = mad(x, w[2], cx[2]);
    vfloat y0 = mad(y, w[0], cy[0]), y1 = mad(y, w[1], cy[1]), y2 = mad(y, w[2], cy[2]);
    vfloat determinant = x1 * y2 - x2 * y1, inverse = 1.0f / determinant;
    /* With multisampling the centre can lie outside the triangle; the clamp bounds that for slivers. */
    vfloat b = vclamp((x2 * y0 - x0 * y2) * inverse, -1.0f, 2.0f),
           c = vclamp((x0 * y1 - x1 * y0) * inverse, -1.0f, 2.0f);
    vfloat scale = mad(c, w[2], mad(b, w[1], w[0])) * inverse, opposite = -scale;
    vmask clockwise = greater(determinant, 0.0f);
    return (struct weights){b, c, y2 * scale, y1 * opposite, x2 * opposite, x1 * scale, clockwise ^ mirrored};
}

/* In short loops, whose rounds the processor can overlap. */
void interpolator_begin(struct interpolator *restrict out, const struct fragment_group *group)
{
    const struct projection *projection = group->projection;
    const int32_t *numbers = group->triangles;
    const struct triangles *last = NULL;
    int vectors = out->vectors = group->count / LANES;
    unsigned starts = 0;
    vint single = vi(-1);
    INVARIANT(group->count % LANES == 0 && group->count <= GROUP_ITEMS);
    for (int i = 0; i < vectors; i++, numbers += LANES) {
        if (!all(int_equal((vint)vload(numbers), single))) {
            struct triangles *own = &out->storage[i];
            own->single = all(int_equal((vint)vload(numbers), *numbers));
            single = vi(own->single ? *numbers : -1);
            for (int k = 0; k < 3 && own->single; k++)
                own->corners[k] = vi((int32_t)(projection->indices[3 * (size_t)*numbers + k] << 2));
            if (!own->single)
                load_corners(projection->indices, (vint)vload(numbers), own->corners);
            starts |= 1u << i;
            last = own;
        }
        INVARIANT(last);
        out->triangles[i] = last;
    }
    out->starts = starts | 1ull << vectors;
    FOR_EACH_BIT(i, starts)
        project_corners(projection, &out->storage[i]);
    const float *x = group->x, *y = group->y;
    vfloat centre_x = vf(projection->centre_x), centre_y = vf(projection->centre_y);
    vmask mirrored = mask_from_bits(projection->mirrored ? ALL_LANES : 0);
    for (int i = 0; i < vectors; i++)
        out->weights[i] = weights_at(out->triangles[i], centre_x - vload(x + i * LANES),
                                     centre_y - vload(y + i * LANES), mirrored);
}

void locate_fragments(const struct uniforms *uniforms, const struct fragment_group *group,
                      const struct interpolator *interpolator, int vector, vfloat3 *position, vfloat3 *normal)
{
    const struct projection *projection = group->projection;
    const struct triangles *triangles = interpolator->triangles[vector];
    const struct weights *w = &interpolator->weights[vector];
    const struct view *view = uniforms->target;
    struct row normals;
    load_row(triangles,
             projection->in_clip_space ? &group->mesh->vertices->normal : &projection->positions->normal,
             sizeof(struct vertex), &normals);
    *normal = normalize3(transform_direction(&uniforms->transform->normals_to_world, value3(&normals, w)));
    if (!projection->in_clip_space) {
        *position = transform_point(&uniforms->transform->to_world, value3(&triangles->position, w));
        return;
    }
    vfloat depth_w, clip_w;
    clip_depth(projection, triangles, w, &depth_w, &clip_w);
    /* OpenGL's depth keeps few digits. Where it is the projection's own, w is the same distance with all. */
    vfloat distance = distance_at_depth(view, depth_w / clip_w);
    if (!view->orthographic)
        distance = pick(less(vabs(distance - clip_w), 0.005f * clip_w), clip_w, distance);
    *position =
        view_unproject(view, vload(group->x + vector * LANES), vload(group->y + vector * LANES), distance);
}
