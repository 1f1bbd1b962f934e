/* Generates tangents: at each vertex, the mean direction in which its triangles' u grows. */
#include "renderer/mesh/builder.h"

#include <string.h>

/* Adds a triangle to its vertices' sums, whose w holds their handedness. False if that differs. */
static bool add_triangle(const struct mesh_builder *builder, const uint32_t corners[3])
{
    const struct vertex *a = &builder->vertices[corners[0]], *b = &builder->vertices[corners[1]],
                        *c = &builder->vertices[corners[2]];
    vec3 ab = vec3_sub(b->position, a->position), ac = vec3_sub(c->position, a->position);
    float area = (b->u - a->u) * (c->v - a->v) - (c->u - a->u) * (b->v - a->v);
    vec3 along = vec3_normalize(vec3_sub(vec3_scale(ab, c->v - a->v), vec3_scale(ac, b->v - a->v)));
    vec3 facing = face_normal(a->position, b->position, c->position);
    if (area == 0 || !(vec3_dot(along, along) > 0.5f) || vec3_is_zero(facing))
        return true;
    along = vec3_scale(along, area < 0 ? -1 : 1);
    for (int k = 0; k < 3; k++) {
        /* v runs downwards, so an unmirrored triangle has a negative area. */
        float hand = (area < 0) == (vec3_dot(facing, builder->vertices[corners[k]].normal) >= 0) ? 1 : -1;
        vec4 *sum = &builder->tangents[corners[k]];
        if (sum->w == -hand)
            return false;
        *sum = (vec4){sum->x + along.x, sum->y + along.y, sum->z + along.z, hand};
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
        /* No one tangent serves both sides of a mirrored seam; a frame for each triangle does. */
        if (!add_triangle(builder, mesh->indices + 3 * i)) {
            mesh->tangents = NULL;
            return true;
        }
    }
    return workspace_run(work, batch_count(mesh->vertex_count), finish_batch, (void *)builder);
}
