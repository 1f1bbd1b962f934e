#include "api/model/asset/dual_quaternion.h"

#include "api/model/asset/affine.h"

/* The rotation that takes X along the matrix's first column, and Y towards its second. */
static void rotation_of(const mat4 *matrix, vec3 axes[3], float q[4])
{
    vec3 second = mat4_direction(matrix, (vec3){0, 1, 0});
    axes[0] = vec3_normalize(mat4_direction(matrix, (vec3){1, 0, 0}));
    axes[2] = vec3_normalize(vec3_cross(axes[0], second));
    if (vec3_length(axes[2]) == 0) {
        axes[0] = (vec3){1, 0, 0};
        axes[2] = (vec3){0, 0, 1};
    }
    axes[1] = vec3_cross(axes[2], axes[0]);
    vec3 x = axes[0], y = axes[1], z = axes[2];
    /* Each row is the quaternion times four of one of its own components; the largest is the most exact. */
    const float rows[4][4] = {
        {1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
        {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
        {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
        {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z},
    };
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    for (int i = 0; i < 4; i++)
        q[i] = rows[best][i] / (2 * sqrtf(rows[best][best]));
}

struct dual_joint dual_joint_of(const mat4 *matrix)
{
    struct dual_joint joint = {0};
    vec3 axes[3], move = mat4_point(matrix, (vec3){0});
    rotation_of(matrix, axes, joint.real);
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++)
            joint.stretch[row][column] =
                vec3_dot(axes[row], mat4_direction(matrix, (vec3){column == 0, column == 1, column == 2}));
    vec3 axis = {joint.real[0], joint.real[1], joint.real[2]};
    vec3 dual = vec3_add(vec3_scale(move, joint.real[3]), vec3_cross(move, axis));
    const float doubled[4] = {dual.x, dual.y, dual.z, -vec3_dot(move, axis)};
    for (int i = 0; i < 4; i++)
        joint.dual[i] = doubled[i] / 2;
    return joint;
}

void dual_joint_add(struct dual_joint *sum, const struct dual_joint *joint, float weight)
{
    float agreement = 0;
    for (int i = 0; i < 4; i++)
        agreement += sum->real[i] * joint->real[i];
    for (int i = 0; i < 4; i++) {
        sum->real[i] += (agreement < 0 ? -weight : weight) * joint->real[i];
        sum->dual[i] += (agreement < 0 ? -weight : weight) * joint->dual[i];
    }
    for (int i = 0; i < 9; i++)
        sum->stretch[i / 3][i % 3] += weight * joint->stretch[i / 3][i % 3];
}

mat4 dual_joint_matrix(const struct dual_joint *sum, float total)
{
    const float *q = sum->real;
    vec3 axis = {q[0], q[1], q[2]}, dual = {sum->dual[0], sum->dual[1], sum->dual[2]};
    vec3 move =
        vec3_add(vec3_sub(vec3_scale(dual, q[3]), vec3_scale(axis, sum->dual[3])), vec3_cross(axis, dual));
    move = vec3_scale(move, 2 / (vec3_dot(axis, axis) + q[3] * q[3]));
    struct affine rigid = affine_of_placement(
        &(struct placement){{move.x, move.y, move.z}, {q[0], q[1], q[2], q[3]}, {1, 1, 1}});
    struct affine stretch = {0};
    for (int i = 0; i < 9; i++)
        stretch.m[i / 3][i % 3] = sum->stretch[i / 3][i % 3] / total;
    struct affine whole = affine_multiply(&rigid, &stretch);
    return affine_to_mat4(&whole);
}
