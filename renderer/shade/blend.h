/* ShaderLab's blend equations, over lanes. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/scene/shader.h"

/* With the colour mask. */
vcolor blend_colors(const struct render_state *state, const vcolor *source, const vcolor *stored)
    SIMD_SYMBOL(blend_colors);

/* The usual states only add, with factors of the form slope × the source's alpha + base. */
struct linear_blend {
    vfloat slopes[4], bases[4]; /* for the source's colour, the stored colour, and then their alphas */
};

/* False if the state is not one of those. */
bool linear_blend_of(const struct render_state *state, struct linear_blend *out) SIMD_SYMBOL(linear_blend_of);

/* What blend_colors gives. */
KERNEL vcolor blend_linearly(const struct linear_blend *blend, vcolor source, vcolor stored)
{
    vfloat factors[4];
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++)
        factors[k] = mad(source.a, blend->slopes[k], blend->bases[k]);
    return (vcolor){add3(scale3(source.rgb, factors[0]), scale3(stored.rgb, factors[1])),
                    saturate(source.a * factors[2] + stored.a * factors[3])};
}

KERNEL vcolor pick_color(vmask mask, vcolor a, vcolor b)
{
    return (vcolor){pick3(mask, a.rgb, b.rgb), pick(mask, a.a, b.a)};
}
