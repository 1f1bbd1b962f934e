#include "renderer/surface/surface.h"

/* Undoes the encoding that a linear scene's output gets, so that the picture holds the numbers themselves. */
KERNEL vfloat as_output(const struct uniforms *uniforms, vfloat value)
{
    value = saturate(value);
    if (!uniforms->scene->linear)
        return value;
    return pick(less(value, 0.04045f), value / 12.92f, vpow((value + 0.055f) / 1.055f, vf(2.4f)));
}

static void surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    const mat4 *to_view = &uniforms->view->world_to_view;
    vfloat3 normal = transform_direction(to_view, in->normal);
    vfloat stereographic = (0.5f / 1.7777f) / vmax(normal.z + 1.0f, 1e-4f);
    vfloat depth = row_point(to_view->m[2], in->position) / -uniforms->view->far;
    out->emission =
        (vfloat3){as_output(uniforms, 0.5f + normal.x * stereographic),
                  as_output(uniforms, 0.5f + normal.y * stereographic), as_output(uniforms, depth)};
}

static const struct surface_code code = {.surface = surface};
PROGRAM(depth_normals, .name = "DepthNormals",
        .summary =
            "The view-space normal, projected stereographically, in red and green; depth over far in blue.",
        .code = &code);
