/* Affine transforms in doubles, so that a model far from the origin can be centred exactly. */
#pragma once

#include "api/model/asset/posed.h"

/* m[row][column]; the translation is m[i][3]. */
struct affine {
    double m[3][4];
};

/* Scales, then rotates by a quaternion (x, y, z, w) of any length, then translates. */
struct placement {
    double translation[3], rotation[4], scale[3];
};

struct affine affine_identity(void);
/* a × b, which applies b first. */
struct affine affine_multiply(const struct affine *a, const struct affine *b);
struct affine affine_of_placement(const struct placement *placement);
/* The rotation that brings an axis to +Y. */
struct affine affine_upright(enum up_axis up);
mat4 affine_to_mat4(const struct affine *a);

static inline double affine_coordinate(const struct affine *a, int row, const double point[3])
{
    return a->m[row][0] * point[0] + a->m[row][1] * point[1] + a->m[row][2] * point[2] + a->m[row][3];
}
