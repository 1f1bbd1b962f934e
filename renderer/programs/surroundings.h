/* What a surface sees around it, for the programs that have a _Cubemap. */
#pragma once

#include "renderer/programs/techniques.h"

/* Their first property. */
enum { P_CUBEMAP = P_COMMON_COUNT };

/* clang-format off */
#define CUBEMAP_PROPERTY                                                  \
    {"_Cubemap", PROPERTY_CUBEMAP, {1, 1, 1, PATTERN_ALPHA}, 0, 0,        \
     "The surroundings. Left out, they are the scene's skybox, or else a plain sky."}
/* clang-format on */

/* The colour along a unit direction, filtered by how fast the normal turns. Needs NEEDS_SLOPES. */
vfloat3 surroundings_color(const struct uniforms *uniforms, const struct fragments *in,
                           const vfloat3 *direction) SIMD_SYMBOL(surroundings_color);

KERNEL vfloat3 reflected_color(const struct uniforms *uniforms, const struct fragments *in, vfloat3 normal)
{
    vfloat3 direction = mirror3(in->view, normal);
    return surroundings_color(uniforms, in, &direction);
}
