/* Meshes as the renderer reads them: immutable once made, so that renders can share them. */
#pragma once

#include "renderer/base/linear.h"
#include "renderer/base/workspace.h"

#include <stdint.h>

enum {
    MESH_MAX_TRIANGLES = 1 << 26, /* a visibility id keeps 26 bits for the triangle */
    MESH_MAX_VERTICES = 1 << 27,
    CLUSTER_TRIANGLES = 64,
};

enum topology { TOPOLOGY_TRIANGLES, TOPOLOGY_LINES, TOPOLOGY_POINTS };

static inline uint32_t mesh_corner_count(enum topology topology)
{
    return topology == TOPOLOGY_TRIANGLES ? 3 : topology == TOPOLOGY_LINES ? 2 : 1;
}

/* Two 16-byte rows, which kernels load and transpose. */
struct vertex {
    vec3 position;
    float u;
    vec3 normal;
    float v;
};

/* Bounds of CLUSTER_TRIANGLES consecutive triangles, for culling them together. */
struct cluster {
    vec3 centre;
    float radius;
    vec3 axis;      /* unit; every face normal lies within an angle of it */
    float sin_cone; /* the sine of that angle; 2 if it is 90° or more */
};

/* Every array may be read 64 bytes past its end. */
struct mesh {
    enum topology topology;
    uint32_t vertex_count;
    uint32_t primitive_count;
    const struct vertex *vertices;
    const uint32_t *indices; /* 3, 2 or 1 for each primitive, in the source's order */
    const vec4 *tangents;    /* or NULL; the bitangent is cross(normal, tangent) * w */
    const vec4 *colors;      /* or NULL; in the scene's working colour space */
    const float *uvs2;       /* or NULL; two for each vertex */
    /* NULL, or for each triangle, bit k if its edge from corner k crosses one of the source's polygons. */
    const uint8_t *diagonals;
    const struct cluster *clusters; /* NULL for lines and points, and where culling is not worth it */
    struct box bounds;              /* of the vertices that the indices use */
    bool srgb_colors;               /* as in its source */
    size_t size_bytes;
};

/* Tightly packed arrays. The caller has checked the limits above, that indices are in range and that numbers
 * are finite. */
struct mesh_source {
    enum topology topology;
    uint32_t vertex_count, index_count;
    const uint32_t *indices;  /* NULL: the vertices in order */
    const float *positions;   /* 3 each */
    const float *normals;     /* 3 each, or NULL; missing and zero ones come from the faces */
    const float *uvs, *uvs2;  /* 2 each, or NULL */
    const float *tangents;    /* 4 each, or NULL */
    const float *colors;      /* 4 each, or NULL */
    const uint8_t *diagonals; /* as in a mesh, or NULL */
    /* For generated normals: faces that meet at more than this keep a sharp edge. 0 is flat shading. */
    float crease_degrees;
    /* Generate missing tangents from the uvs, with the bitangent towards the texture's top. Without them a
     * normal map uses a frame worked out for each triangle. */
    bool want_tangents;
    bool srgb_colors; /* the colours were sRGB-encoded, not linear, before they were put in the working space
                       */
};

/* One heap block that owns copies of the arrays, charged to the workspace's arena. Generating normals
 * renumbers the vertices. Lines and points without normals get zeros. NULL if memory ran out or the render
 * was stopped. */
struct mesh *mesh_create(const struct mesh_source *source, const struct workspace *work);
void mesh_destroy(struct mesh *mesh);

/* Whether it has triangles with uvs, but no tangents. */
bool mesh_lacks_tangents(const struct mesh *mesh);
/* A copy of such a mesh with tangents, whose vertices are split along mirrored seams. NULL as above. */
struct mesh *mesh_create_with_tangents(const struct mesh *mesh, const struct workspace *work);

/* A view of a mesh of triangles, in the workspace's arena, whose vertices at one position share their mean
 * normal. NULL if the arena is full or the render was stopped. */
const struct mesh *mesh_with_welded_normals(const struct mesh *mesh, const struct workspace *work);

/* The name of the index-th primitive ("quad", "cube", ...), or NULL past the last. */
const char *mesh_primitive_name(int index);
struct mesh *mesh_create_primitive(int index, const struct workspace *work);
