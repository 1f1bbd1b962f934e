/* Runs a vertex function group by group, and turns its planes into each vertex's rows. */
#include "renderer/geometry/kernels.h"
#include "renderer/stages/attributes.h"

static struct box with_positions(struct box bounds, const group_plane *planes, int count)
{
    for (int i = 0; i < count; i++) {
        vec3 position = {planes[0][i], planes[1][i], planes[2][i]};
        if (isfinite(position.x + position.y + position.z))
            bounds = box_include(bounds, position);
    }
    return bounds;
}

KERNEL void store_row(float *to, const group_plane *planes, int count)
{
    for (int at = 0; at < count; at += LANES) {
        const vfloat row[4] = {vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at),
                               vload(planes[3] + at)};
        store_rows((struct vertex *)to + at, sizeof(struct vertex), row);
    }
}

struct box SIMD_NAME(shade_vertices)(const struct vertex_work *work, int first,
                                     const struct invocation *invocation, group_plane *planes)
{
    const struct vertex_buffer *buffer = &work->buffer;
    int end = min_int(first + TASK_VERTICES, (int)buffer->mesh->vertex_count);
    int skipped = !buffer->first_varying_row; /* a plain position is not stored */
    struct box bounds = box_empty();
    uint64_t mode = denormals_flush();
    for (; first < end && !invocation_stopped(invocation); first += GROUP_ITEMS) {
        int count = (min_int(GROUP_ITEMS, end - first) + LANES - 1) & -LANES;
        work->function(work->uniforms,
                       &(struct vertex_group){buffer->mesh, first, count, end - 1, invocation, planes});
        for (int row = skipped; 4 * row < 4 + work->varying_count; row++)
            store_row(vertex_buffer_row(buffer, row - skipped) + (size_t)first * 8, planes + 4 * row, count);
        if (work->measures)
            bounds = with_positions(bounds, planes, count);
    }
    denormals_restore(mode);
    return bounds;
}
