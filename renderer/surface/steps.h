/* The steps of the model, as its own files share them. */
#pragma once

#include "renderer/surface/surface.h"

/* The rows of a vertex that a program has moved. */
enum { COLOR_ROW = 2, TANGENT_ROW, MOVED_ROWS };

enum interpolation {
    FOR_COVERAGE, /* uvs and colour */
    FOR_NORMAL,   /* position and normal, and what a normal map needs */
    FOR_COLOR,    /* all that the binding needs */
};

/* Fills in each surface's fragments, but no main_texel. */
void surface_interpolate(const struct uniforms *uniforms, const struct fragment_group *group,
                         enum interpolation wanted, struct surface *restrict out)
    SIMD_SYMBOL(surface_interpolate);

/* Ambient, environment, harmonic, lightmap and per-vertex light. Per-vertex specular goes to the emission. */
vfloat3 surface_indirect(const struct uniforms *uniforms, struct surface *surface)
    SIMD_SYMBOL(surface_indirect);

fragment_function surface_coverage SIMD_SYMBOL(surface_coverage);
fragment_function surface_color SIMD_SYMBOL(surface_color);
