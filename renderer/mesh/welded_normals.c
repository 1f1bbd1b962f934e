/* One normal for each position, for vertex programs that must not tear a mesh along its sharp edges. */
#include "renderer/mesh/builder.h"

#include <string.h>

static bool same_direction(vec3 a, vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Adds each corner's normal, weighted by its angle, to the sum of its position if that is `sharp`. */
static void add_corners(const struct mesh *mesh, const uint32_t *corners, const uint32_t *first,
                        const bool *sharp, vec3 *sums)
{
    for (int k = 0; k < 3; k++) {
        uint32_t shared = first[corners[k]];
        if (!sharp[shared])
            continue;
        const struct vertex *own = &mesh->vertices[corners[k]];
        vec3 next = vec3_normalize(vec3_sub(mesh->vertices[corners[(k + 1) % 3]].position, own->position));
        vec3 last = vec3_normalize(vec3_sub(mesh->vertices[corners[(k + 2) % 3]].position, own->position));
        float angle = acosf(clamp_float(vec3_dot(next, last), -1, 1));
        sums[shared] = vec3_add(sums[shared], vec3_scale(own->normal, angle));
    }
}

static bool weld_normals(const struct mesh *mesh, struct vertex *vertices, const struct workspace *work)
{
    uint32_t count = mesh->vertex_count;
    uint32_t *first = arena_take_raw(work->arena, count, sizeof *first);
    vec3 *sums = arena_take_raw(work->arena, count, sizeof *sums);
    bool *sharp = ARENA_NEW(work->arena, bool, count);
    if (!first || !sums || !sharp)
        return false;
    for (uint32_t i = 0; i < count; i++)
        sums[i] = vertices[i].position; /* until they are welded */
    if (!mesh_weld(&(struct mesh_source){.vertex_count = count, .positions = (const float *)sums}, first,
                   work))
        return false;
    memset(sums, 0, count * sizeof *sums);
    for (uint32_t i = 0; i < count; i++)
        sharp[first[i]] |= !same_direction(vertices[i].normal, vertices[first[i]].normal);
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        if (i % MESH_BATCH == 0 && workspace_stopped(work))
            return false;
        add_corners(mesh, mesh->indices + 3 * i, first, sharp, sums);
    }
    /* The two sides of a sheet cancel, and keep their own. */
    for (uint32_t i = 0; i < count; i++)
        if (vec3_length(sums[first[i]]) > 1e-3f)
            vertices[i].normal = vec3_normalize(sums[first[i]]);
    return true;
}

const struct mesh *mesh_with_welded_normals(const struct mesh *mesh, const struct workspace *work)
{
    struct mesh *copy = ARENA_NEW(work->arena, struct mesh, 1);
    struct vertex *vertices = ARENA_NEW(work->arena, struct vertex, (size_t)mesh->vertex_count + 2);
    if (!copy || !vertices)
        return NULL;
    *copy = *mesh;
    copy->vertices = memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    size_t mark = arena_used(work->arena);
    if (!weld_normals(mesh, vertices, work))
        return NULL;
    arena_rewind(work->arena, mark);
    return copy;
}
