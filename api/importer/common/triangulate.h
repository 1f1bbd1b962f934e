/* Cuts polygons into triangles. */
#pragma once

#include "api/importer/common/memory.h"
#include "renderer/base/linear.h"

#include <stdint.h>

struct polygon_triangle {
    uint32_t corners[3]; /* places in the polygon's list, wound as its outline is */
    uint8_t diagonals;   /* bit k: the edge from corner k is none of the polygon's own */
};

typedef LIST(struct polygon_triangle) triangle_list;

/* Replaces the list's items. `points` holds the outline and then each hole, and ring i ends before
 * ring_ends[i]. Rings may be concave, wind either way, touch, and have corners that repeat or lie in a line.
 * Where they cross, the triangles near the crossing overlap. Takes n log n. */
void triangulate(const vec3 *points, const size_t *ring_ends, size_t ring_count, triangle_list *triangles);
