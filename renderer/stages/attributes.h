/* A mesh's vertices, for a vertex function. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/stages/stages.h"

enum { GROUP_VECTORS = GROUP_ITEMS / LANES };

/* The numbers of a group's vertices from its at-th item on. */
KERNEL vint vertex_numbers(const struct vertex_group *group, int at)
{
    return int_min(lane_numbers() + (group->first + at), group->last);
}

/* x, y, z and u. */
KERNEL void load_positions(const struct mesh *mesh, vint numbers, vfloat out[4])
{
    gather4(&mesh->vertices->position, numbers * 4, sizeof(struct vertex) / 4, out);
}

/* x, y, z and v. */
KERNEL void load_normals(const struct mesh *mesh, vint numbers, vfloat out[4])
{
    gather4(&mesh->vertices->normal, numbers * 4, sizeof(struct vertex) / 4, out);
}

/* Tangents or colours, or `missing` if the mesh has none. */
KERNEL void load_optional(const vec4 *items, vint numbers, vec4 missing, vfloat out[4])
{
    if (items) {
        gather4(items, numbers, sizeof(vec4), out);
        return;
    }
    out[0] = vf(missing.x);
    out[1] = vf(missing.y);
    out[2] = vf(missing.z);
    out[3] = vf(missing.w);
}
