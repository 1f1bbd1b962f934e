/* Generates tangents: at each vertex, the mean direction in which its triangles' u grows. */
#include "renderer/base/block.h"
#include "renderer/mesh/builder.h"

#include <string.h>

enum { RIGHT_HANDED = 1, LEFT_HANDED = 2, BOTH_HANDS = RIGHT_HANDED | LEFT_HANDED };

/* Gives each corner's handedness too. Zero if the uvs give no direction. */
static vec3 triangle_tangent(const struct vertex *vertices, const uint32_t corners[3], float hands[3])
{
    const struct vertex *a = &vertices[corners[0]], *b = &vertices[corners[1]], *c = &vertices[corners[2]];
    vec3 ab = vec3_sub(b->position, a->position), ac = vec3_sub(c->position, a->position);
    float area = (b->u - a->u) * (c->v - a->v) - (c->u - a->u) * (b->v - a->v);
    vec3 along = vec3_normalize(vec3_sub(vec3_scale(ab, c->v - a->v), vec3_scale(ac, b->v - a->v)));
    vec3 facing = face_normal(a->position, b->position, c->position);
    bool has_direction = area != 0 && vec3_dot(along, along) > 0.5f && !vec3_is_zero(facing);
    /* v runs downwards, so an unmirrored triangle has a negative area. */
    for (int k = 0; k < 3; k++)
        hands[k] = !has_direction                                                       ? 0
                   : (area < 0) == (vec3_dot(facing, vertices[corners[k]].normal) >= 0) ? 1
                                                                                        : -1;
    return has_direction ? vec3_scale(along, area < 0 ? -1 : 1) : (vec3){0, 0, 0};
}

/* Adds a triangle to its vertices' sums, whose w holds their handedness. False if that differs. */
static bool add_triangle(const struct mesh_builder *builder, const uint32_t corners[3])
{
    float hands[3];
    vec3 along = triangle_tangent(builder->vertices, corners, hands);
    for (int k = 0; k < 3 && hands[k] != 0; k++) {
        vec4 *sum = &builder->tangents[corners[k]];
        if (sum->w == -hands[k])
            return false;
        *sum = (vec4){sum->x + along.x, sum->y + along.y, sum->z + along.z, hands[k]};
    }
    return true;
}

static void finish_batch(void *context, size_t batch, int slot)
{
    (void)slot;
    const struct mesh_builder *builder = context;
    for (uint32_t i = batch * MESH_BATCH, end = batch_end(batch, builder->mesh->vertex_count); i < end; i++) {
        vec3 normal = builder->vertices[i].normal, along = vec4_xyz(builder->tangents[i]);
        along = vec3_sub(along, vec3_scale(normal, vec3_dot(normal, along)));
        if (vec3_dot(along, along) < 1e-8f)
            along = vec3_cross(fabsf(normal.y) < 0.9f ? (vec3){0, 1, 0} : (vec3){0, 0, -1}, normal);
        along = vec3_normalize(along);
        builder->tangents[i] = (vec4){along.x, along.y, along.z, builder->tangents[i].w < 0 ? -1 : 1};
    }
}

bool mesh_generate_tangents(const struct mesh_builder *builder, const struct workspace *work)
{
    struct mesh *mesh = builder->mesh;
    if (!builder->tangents)
        return true;
    memset(builder->tangents, 0, mesh->vertex_count * sizeof(vec4));
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        if (i % MESH_BATCH == 0 && workspace_stopped(work))
            return false;
        if (!add_triangle(builder, mesh->indices + 3 * i)) {
            mesh->tangents = NULL;
            return true;
        }
    }
    return workspace_run(work, batch_count(mesh->vertex_count), finish_batch, (void *)builder);
}

/* Gives each vertex the number that its left-handed corners are to have, which on a mirrored seam is a new
 * one. Returns how many there are in all, or 0 if the render was stopped. */
static uint32_t split_seams(const struct mesh *mesh, uint32_t *lefts, const struct workspace *work)
{
    memset(lefts, 0, mesh->vertex_count * sizeof *lefts);
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        if (i % MESH_BATCH == 0 && workspace_stopped(work))
            return 0;
        float hands[3];
        triangle_tangent(mesh->vertices, mesh->indices + 3 * i, hands);
        for (int k = 0; k < 3 && hands[k] != 0; k++)
            lefts[mesh->indices[3 * i + k]] |= hands[k] < 0 ? LEFT_HANDED : RIGHT_HANDED;
    }
    uint32_t count = mesh->vertex_count;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        lefts[i] = lefts[i] == BOTH_HANDS ? count++ : i;
    return count;
}

static void copy_vertex(const struct mesh_builder *builder, uint32_t to, const struct mesh *mesh,
                        uint32_t from)
{
    builder->vertices[to] = mesh->vertices[from];
    if (mesh->colors)
        builder->colors[to] = mesh->colors[from];
    if (mesh->uvs2)
        memcpy(builder->uvs2 + 2 * (size_t)to, mesh->uvs2 + 2 * (size_t)from, sizeof(float[2]));
}

static bool copy_split(const struct mesh_builder *builder, const struct mesh *mesh, const uint32_t *lefts,
                       const struct workspace *work)
{
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        copy_vertex(builder, i, mesh, i);
        if (lefts[i] != i)
            copy_vertex(builder, lefts[i], mesh, i);
    }
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        if (i % MESH_BATCH == 0 && workspace_stopped(work))
            return false;
        const uint32_t *corners = mesh->indices + 3 * i;
        float hands[3];
        triangle_tangent(mesh->vertices, corners, hands);
        for (int k = 0; k < 3; k++)
            builder->indices[3 * i + k] = hands[k] < 0 ? lefts[corners[k]] : corners[k];
    }
    return true;
}

bool mesh_lacks_tangents(const struct mesh *mesh)
{
    for (uint32_t i = 0; !mesh->tangents && mesh->topology == TOPOLOGY_TRIANGLES && i < mesh->vertex_count;
         i++)
        if (mesh->vertices[i].u != mesh->vertices->u)
            return true;
    return false;
}

struct mesh *mesh_create_with_tangents(const struct mesh *mesh, const struct workspace *work)
{
    /* Of its arrays it matters only which are there. */
    const struct mesh_source like = {.topology = TOPOLOGY_TRIANGLES,
                                     .vertex_count = 3 * mesh->primitive_count,
                                     .uvs = &mesh->vertices->u,
                                     .uvs2 = mesh->uvs2,
                                     .colors = (const float *)mesh->colors,
                                     .diagonals = mesh->diagonals,
                                     .want_tangents = true,
                                     .srgb_colors = mesh->srgb_colors};
    struct mesh_builder builder = {0};
    size_t size_bytes = mesh->vertex_count * sizeof(uint32_t);
    uint32_t *lefts = block_create(size_bytes, work), count = lefts ? split_seams(mesh, lefts, work) : 0;
    bool built = count && mesh_allocate(&builder, &like, count, work) &&
                 copy_split(&builder, mesh, lefts, work) && mesh_generate_tangents(&builder, work) &&
                 mesh_measure(&builder, work);
    block_refund(lefts, size_bytes, work);
    if (built)
        return builder.mesh;
    mesh_destroy(builder.mesh);
    return NULL;
}
