/* The stages of mesh_create, and what they share. */
#pragma once

#include "renderer/mesh/mesh.h"

/* Vertices, triangles or corners in one task. */
enum { MESH_BATCH = 8192 };

/* A mesh whose arrays may still be written. */
struct mesh_builder {
    struct mesh *mesh;
    struct vertex *vertices;
    uint32_t *indices;
    vec4 *tangents, *colors;
    float *uvs2;
    struct cluster *clusters;
};

static inline size_t batch_count(size_t items)
{
    return (items + MESH_BATCH - 1) / MESH_BATCH;
}

static inline uint32_t batch_end(size_t batch, uint32_t items)
{
    return (batch + 1) * MESH_BATCH < items ? (uint32_t)(batch + 1) * MESH_BATCH : items;
}

static inline vec3 vec3_at(const float *packed, size_t index)
{
    return (vec3){packed[3 * index], packed[3 * index + 1], packed[3 * index + 2]};
}

static inline bool vec3_is_zero(vec3 a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}

static inline uint32_t source_index(const struct mesh_source *source, size_t corner)
{
    return source->indices ? source->indices[corner] : (uint32_t)corner;
}

/* Unit and counter-clockwise, or zero if there is no area. Doubles keep it right for slivers and at any
 * scale. */
static inline vec3 face_normal(vec3 a, vec3 b, vec3 c)
{
    double ux = (double)b.x - a.x, uy = (double)b.y - a.y, uz = (double)b.z - a.z;
    double vx = (double)c.x - a.x, vy = (double)c.y - a.y, vz = (double)c.z - a.z;
    double x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
    double squared = x * x + y * y + z * z, scale = squared > 0 ? 1 / sqrt(squared) : 0;
    return (vec3){(float)(x * scale), (float)(y * scale), (float)(z * scale)};
}

/* Makes room for the source's primitives and attributes, with this many vertices. */
bool mesh_allocate(struct mesh_builder *builder, const struct mesh_source *source, uint32_t vertex_count,
                   const struct workspace *work);
/* Fills vertex `to` from the source's vertex `from` and a unit normal. */
void mesh_copy_vertex(const struct mesh_builder *builder, uint32_t to, const struct mesh_source *source,
                      uint32_t from, vec3 normal);

/* Each returns false if memory ran out or the render was stopped. */

/* Sets each first[v] to the lowest vertex with v's position. */
bool mesh_weld(const struct mesh_source *source, uint32_t *first, const struct workspace *work);
/* Allocates the mesh and fills its vertices and indices, splitting vertices along creases. */
bool mesh_build_with_normals(struct mesh_builder *builder, const struct mesh_source *source,
                             const struct workspace *work);
/* No one tangent serves both sides of a mirrored seam, so a mesh that has one is left with none. */
bool mesh_generate_tangents(const struct mesh_builder *builder, const struct workspace *work);
/* Fills the bounds and the clusters. */
bool mesh_measure(const struct mesh_builder *builder, const struct workspace *work);
