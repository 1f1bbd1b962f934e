/* A mesh's polygons, and the layers that give values to them, to their corners or to their points. */
#pragma once

#include "api/importer/fbx/tree.h"

struct polygons {
    const struct element *element;
    struct numbers corners; /* each one's point; a polygon's last is stored as -1 - point */
    size_t point_count, count;
};

struct polygons polygons_of(const struct element *element);
/* Fails if there is no such point. */
uint32_t corner_point(const struct polygons *polygons, size_t corner);
/* Where the polygon that starts at a corner ends. */
size_t polygon_end(const struct polygons *polygons, size_t start);

enum mapping { BY_CORNER, BY_POINT, BY_POLYGON, BY_EDGE, ALL_SAME };

/* Zeroed, it has no values. */
struct layer {
    struct numbers values, indices;
    size_t width;
    enum mapping mapping;
};

struct place {
    size_t polygon, corner, point;
};

/* The element may be NULL, and so may the name of its indices. */
struct layer layer_of(const struct polygons *polygons, const struct element *element, const char *values,
                      const char *indices, size_t width);
/* The layer's `width` numbers, or NULL if it has none there. */
const double *layer_at(const struct layer *layer, struct place place);

/* Normals for the corners, from the file's smoothing groups or hard edges; a zeroed layer if it has neither.
 * The caller frees the values. */
struct layer smoothed_normals(const struct polygons *polygons, const vec3 *positions);
