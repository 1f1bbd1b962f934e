/* Numbers positions, so that those that differ only by rounding are one. */
#pragma once

#include "api/model/asset/scratch.h"

struct welder {
    double (*points)[3];
    uint32_t count;
    /* Private. */
    uint32_t *slots; /* a point's number + 1, by its cell of a grid */
    size_t mask;
    double origin[3], tolerance;
};

/* For at most `capacity` positions within the box. */
bool welder_start(struct welder *welder, struct scratch *scratch, size_t capacity, const double low[3],
                  const double high[3]);
uint32_t welder_add(struct welder *welder, const double point[3]);
