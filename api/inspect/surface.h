/* Measures placed meshes as one surface, in time and memory that grow in line with them. */
#pragma once

#include "api/files/load.h"
#include "api/model/asset/affine.h"

struct placed_mesh {
    const struct mesh *mesh;
    struct affine to_file;
};

struct surface {
    uint64_t primitive_counts[TOPOLOGY_POINTS + 1];
    uint64_t vertex_count; /* of distinct positions */
    double low[3], high[3];
    double area;
    bool watertight;
    double volume; /* if it is */
};

bool surface_measure(struct load *load, const struct placed_mesh *meshes, size_t count,
                     struct surface *surface);
