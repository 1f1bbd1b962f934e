/* Lays a mesh out in one block and runs the stages that fill it. */
#include "renderer/base/block.h"
#include "renderer/mesh/builder.h"

#include <stdlib.h>
#include <string.h>

enum { PADDING_BYTES = 64, FEWEST_CLUSTERS = 4 };

static size_t padded(size_t size_bytes)
{
    return ((size_bytes + 63) & ~(size_t)63) + PADDING_BYTES;
}

static bool generates_tangents(const struct mesh_source *source)
{
    return source->want_tangents && !source->tangents && source->uvs &&
           source->topology == TOPOLOGY_TRIANGLES;
}

bool mesh_allocate(struct mesh_builder *builder, const struct mesh_source *source, uint32_t vertex_count,
                   const struct workspace *work)
{
    enum { HEADER, VERTICES, INDICES, TANGENTS, COLORS, UVS2, DIAGONALS, CLUSTERS, PARTS };
    size_t corners = mesh_corner_count(source->topology);
    size_t primitives = (source->indices ? source->index_count : source->vertex_count) / corners;
    size_t clusters = corners == 3 ? (primitives + CLUSTER_TRIANGLES - 1) / CLUSTER_TRIANGLES : 0;
    size_t sizes[PARTS] = {
        [HEADER] = sizeof(struct mesh),
        [VERTICES] = vertex_count * sizeof(struct vertex),
        [INDICES] = primitives * corners * sizeof(uint32_t),
        [TANGENTS] = source->tangents || generates_tangents(source) ? vertex_count * sizeof(vec4) : 0,
        [COLORS] = source->colors ? vertex_count * sizeof(vec4) : 0,
        [UVS2] = source->uvs2 ? vertex_count * sizeof(float[2]) : 0,
        [DIAGONALS] = source->diagonals && corners == 3 ? primitives : 0,
        [CLUSTERS] = clusters >= FEWEST_CLUSTERS ? clusters * sizeof(struct cluster) : 0,
    };
    size_t total = 0;
    for (int i = 0; i < PARTS; i++)
        total += padded(sizes[i]);
    char *next = vertex_count <= MESH_MAX_VERTICES ? block_create(total, work) : NULL;
    if (!next)
        return false;
    void *parts[PARTS];
    for (int i = 0; i < PARTS; next += padded(sizes[i++])) {
        parts[i] = sizes[i] || i <= INDICES ? next : NULL;
        memset(next + sizes[i], 0, padded(sizes[i]) - sizes[i]);
    }
    if (parts[DIAGONALS])
        memcpy(parts[DIAGONALS], source->diagonals, primitives);
    *builder = (struct mesh_builder){parts[HEADER], parts[VERTICES], parts[INDICES], parts[TANGENTS],
                                     parts[COLORS], parts[UVS2],     parts[CLUSTERS]};
    *builder->mesh = (struct mesh){
        .topology = source->topology,
        .vertex_count = vertex_count,
        .primitive_count = (uint32_t)primitives,
        .vertices = builder->vertices,
        .indices = builder->indices,
        .tangents = builder->tangents,
        .colors = builder->colors,
        .uvs2 = builder->uvs2,
        .diagonals = parts[DIAGONALS],
        .clusters = builder->clusters,
        .srgb_colors = source->srgb_colors,
        .size_bytes = total,
    };
    return true;
}

void mesh_copy_vertex(const struct mesh_builder *builder, uint32_t to, const struct mesh_source *source,
                      uint32_t from, vec3 normal)
{
    static const float no_uv[2];
    const float *uv = source->uvs ? source->uvs + 2 * (size_t)from : no_uv;
    builder->vertices[to] = (struct vertex){vec3_at(source->positions, from), uv[0], normal, uv[1]};
    if (source->tangents) {
        const float *given = source->tangents + 4 * (size_t)from;
        vec3 along = vec3_normalize(vec3_at(given, 0));
        builder->tangents[to] = (vec4){along.x, along.y, along.z, given[3] < 0 ? -1 : 1};
    }
    if (source->colors)
        memcpy(&builder->colors[to], source->colors + 4 * (size_t)from, sizeof(vec4));
    if (source->uvs2)
        memcpy(builder->uvs2 + 2 * (size_t)to, source->uvs2 + 2 * (size_t)from, sizeof(float[2]));
}

struct copy {
    const struct mesh_source *source;
    const struct mesh_builder *builder;
    uint32_t index_count;
};

static void copy_batch(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct copy *copy = context;
    const struct mesh_source *source = copy->source;
    for (uint32_t i = batch * MESH_BATCH, end = batch_end(batch, source->vertex_count); i < end; i++) {
        vec3 normal = source->normals ? vec3_normalize(vec3_at(source->normals, i)) : (vec3){0, 0, 0};
        mesh_copy_vertex(copy->builder, i, source, i, normal);
    }
    for (uint32_t i = batch * MESH_BATCH, end = batch_end(batch, copy->index_count); i < end; i++)
        copy->builder->indices[i] = source_index(source, i);
}

static bool build_as_given(struct mesh_builder *builder, const struct mesh_source *source,
                           const struct workspace *work)
{
    if (!mesh_allocate(builder, source, source->vertex_count, work))
        return false;
    struct copy copy = {source, builder,
                        builder->mesh->primitive_count * mesh_corner_count(source->topology)};
    size_t items = copy.index_count > source->vertex_count ? copy.index_count : source->vertex_count;
    return workspace_run(work, batch_count(items), copy_batch, &copy);
}

static bool lacks_normals(const struct mesh_source *source)
{
    if (source->topology != TOPOLOGY_TRIANGLES)
        return false;
    for (uint32_t i = 0; i < source->vertex_count; i++)
        if (!source->normals || vec3_is_zero(vec3_at(source->normals, i)))
            return true;
    return false;
}

struct mesh *mesh_create(const struct mesh_source *source, const struct workspace *work)
{
    struct mesh_builder builder = {0};
    bool built = lacks_normals(source) ? mesh_build_with_normals(&builder, source, work)
                                       : build_as_given(&builder, source, work);
    built = built && (!generates_tangents(source) || mesh_generate_tangents(&builder, work));
    if (built && generates_tangents(source) && !builder.mesh->tangents) {
        struct mesh *split = mesh_create_with_tangents(builder.mesh, work);
        block_refund(builder.mesh, builder.mesh->size_bytes, work);
        return split;
    }
    if (built && mesh_measure(&builder, work))
        return builder.mesh;
    mesh_destroy(builder.mesh);
    return NULL;
}

void mesh_destroy(struct mesh *mesh)
{
    free(mesh);
}
