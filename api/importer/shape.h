/* A mesh that a reader builds vertex by vertex and face by face. */
#pragma once

#include "api/importer/channel.h"

struct shape_vertex {
    vec3 position, normal;
    float uv[2]; /* v runs upwards, as in all of these formats */
    vec3 color;  /* sRGB-encoded */
};

/* Starts zeroed. */
struct shape {
    LIST(struct shape_vertex) vertices;
    LIST(uint32_t) indices;
    bool has_normals, has_uvs, has_colors;
    bool has_origin;
    double origin[3]; /* the first position, so that floats serve however far out the shape is */
};

/* The new vertex is valid until the next is added. */
struct shape_vertex *shape_add_vertex(struct shape *shape, const double position[3]);
/* Appends a copy of a vertex, for a corner with a colour or uv of its own, and returns its index. */
uint32_t shape_copy_vertex(struct shape *shape, uint32_t index);
/* A file's index as that of one of the first `vertex_count` vertices; fails if it is not. */
uint32_t shape_index(double index, size_t vertex_count);
/* Triangulates a polygon, which may be concave. Overwrites `corners`. */
void shape_add_face(struct shape *shape, uint32_t *corners, size_t count);
/* Sends the triangles or, if there are none, the vertices as points. Frees the shape and returns the mesh's
 * number. */
int shape_send(struct shape *shape);

/* Makes a reader's arrays what the renderer expects: colours decoded and opaque, and other values finite. */
void colors_decode(float *rgba, size_t count);
void numbers_make_finite(float *numbers, size_t count);
