/* Clipping, for the few triangles that cross the near plane or the guard band. */
#pragma once

#include "renderer/geometry/geometry.h"

/* Each of five planes can add a corner; the rest is room for rounding. */
enum { POLYGON_MAX_CORNERS = 12 };

/* Snapped: subpixels from the picture's top left. */
struct polygon {
    int count; /* 0 if nothing is left */
    int32_t x[POLYGON_MAX_CORNERS], y[POLYGON_MAX_CORNERS];
    float depth[POLYGON_MAX_CORNERS];
};

/* Corners that survive get the same bits as project_triangles gives them, so no crack opens between clipped
 * and unclipped neighbours. */
struct polygon clip_triangle(const struct geometry *geometry, uint32_t triangle, const struct grid *grid);
