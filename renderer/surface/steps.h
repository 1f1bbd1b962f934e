/* The steps of the model, as its own files share them. */
#pragma once

#include "renderer/surface/surface.h"

/* The rows of a vertex that a program has moved. */
enum { COLOR_ROW = 2, TANGENT_ROW, MOVED_ROWS };

/* All that is known of a fragment before lights are added. */
struct unlit_point {
    vfloat3 indirect;
    struct surface surface;
};

/* Fills in each vector's uvs and colour, and if `in_world` the rest that the binding needs, but no
 * main_texel. */
void surface_interpolate(const struct uniforms *uniforms, const struct fragment_group *group, bool in_world,
                         struct fragments *restrict out) SIMD_SYMBOL(surface_interpolate);

/* Environment, harmonic, lightmap and per-vertex light. Per-vertex specular goes to the emission. */
void surface_add_indirect(const struct uniforms *uniforms, const struct fragments *in,
                          struct unlit_point *point) SIMD_SYMBOL(surface_add_indirect);

fragment_function surface_coverage SIMD_SYMBOL(surface_coverage);
fragment_function surface_color SIMD_SYMBOL(surface_color);
