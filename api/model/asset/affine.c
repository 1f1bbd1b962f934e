#include "api/model/asset/affine.h"

struct affine affine_identity(void)
{
    return (struct affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

struct affine affine_multiply(const struct affine *a, const struct affine *b)
{
    struct affine product;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            product.m[row][column] = a->m[row][0] * b->m[0][column] + a->m[row][1] * b->m[1][column] +
                                     a->m[row][2] * b->m[2][column];
        product.m[row][3] += a->m[row][3];
    }
    return product;
}

struct affine affine_of_placement(const struct placement *placement)
{
    const double *q = placement->rotation;
    double x = q[0], y = q[1], z = q[2], w = q[3], norm = x * x + y * y + z * z + w * w;
    double k = norm > 0 ? 2 / norm : 0;
    struct affine result = {{{1 - k * (y * y + z * z), k * (x * y - z * w), k * (x * z + y * w)},
                             {k * (x * y + z * w), 1 - k * (x * x + z * z), k * (y * z - x * w)},
                             {k * (x * z - y * w), k * (y * z + x * w), 1 - k * (x * x + y * y)}}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            result.m[row][column] *= placement->scale[column];
        result.m[row][3] = placement->translation[row];
    }
    return result;
}

mat4 affine_to_mat4(const struct affine *a)
{
    mat4 result = {.m[3][3] = 1};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            result.m[row][column] = (float)a->m[row][column];
    return result;
}

struct affine affine_upright(enum up_axis up)
{
    static const struct affine uprights[] = {
        [UP_Y] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
        [UP_Z] = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}}},
        [UP_X] = {{{0, -1, 0, 0}, {1, 0, 0, 0}, {0, 0, 1, 0}}},
        [UP_MINUS_Y] = {{{-1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, 1, 0}}},
        [UP_MINUS_Z] = {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}},
        [UP_MINUS_X] = {{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}}},
    };
    return uprights[up];
}
