/* Whether triangles enclose a volume, and how much. */
#pragma once

#include "api/model/asset/scratch.h"

struct triangles {
    const double (*points)[3];
    const uint32_t *corners; /* three different points each */
    uint32_t point_count, count;
};

/* Any of them may be wound the wrong way. `volume` is set only if it is closed. */
bool solid_measure(struct scratch *scratch, const struct triangles *triangles, bool *closed, double *volume);

/* Twice the triangle's area, along its normal. */
static inline void triangle_normal(const double a[3], const double b[3], const double c[3], double normal[3])
{
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        normal[i] = (b[j] - a[j]) * (c[k] - a[k]) - (b[k] - a[k]) * (c[j] - a[j]);
    }
}
