#include "renderer/base/linear.h"

struct box box_transform(struct box a, const mat4 *affine)
{
    struct box moved = box_empty();
    for (int corner = 0; corner < 8 && !box_is_empty(a); corner++)
        moved = box_include(moved, mat4_point(affine, box_corner(a, corner)));
    return moved;
}

mat4 mat4_identity(void)
{
    return (mat4){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
}

mat4 mat4_multiply(const mat4 *a, const mat4 *b)
{
    mat4 product;
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            double sum = 0;
            for (int k = 0; k < 4; k++)
                sum += (double)a->m[row][k] * b->m[k][column];
            product.m[row][column] = (float)sum;
        }
    return product;
}

mat4 mat4_compose(vec3 translation, vec4 rotation, vec3 scale)
{
    float x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    vec3 a = vec3_scale((vec3){1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)}, scale.x);
    vec3 b = vec3_scale((vec3){2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)}, scale.y);
    vec3 c = vec3_scale((vec3){2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)}, scale.z);
    return (mat4){{{a.x, b.x, c.x, translation.x},
                   {a.y, b.y, c.y, translation.y},
                   {a.z, b.z, c.z, translation.z},
                   {0, 0, 0, 1}}};
}

/* Fills the cofactors of the upper 3×3 and returns its determinant. */
static double cofactors(const mat4 *a, double out[3][3])
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            out[i][j] = (double)a->m[(i + 1) % 3][(j + 1) % 3] * a->m[(i + 2) % 3][(j + 2) % 3] -
                        (double)a->m[(i + 1) % 3][(j + 2) % 3] * a->m[(i + 2) % 3][(j + 1) % 3];
    return a->m[0][0] * out[0][0] + a->m[0][1] * out[0][1] + a->m[0][2] * out[0][2];
}

bool mat4_mirrors(const mat4 *a)
{
    double c[3][3];
    return cofactors(a, c) < 0;
}

mat4 mat4_for_normals(const mat4 *a)
{
    double c[3][3], sign = cofactors(a, c) < 0 ? -1 : 1, largest = 0;
    for (int k = 0; k < 9; k++)
        largest = fabs(c[k / 3][k % 3]) > largest ? fabs(c[k / 3][k % 3]) : largest;
    mat4 result = mat4_identity();
    for (int k = 0; k < 9 && largest > 0; k++)
        result.m[k / 3][k % 3] = (float)(sign * c[k / 3][k % 3] / largest);
    return result;
}

bool mat4_invert_affine(const mat4 *a, mat4 *inverse)
{
    double c[3][3], determinant = cofactors(a, c);
    if (!isnormal(determinant))
        return false;
    mat4 result = mat4_identity();
    for (int i = 0; i < 3; i++) {
        double shift = 0;
        for (int j = 0; j < 3; j++) {
            result.m[i][j] = (float)(c[j][i] / determinant);
            shift -= c[j][i] / determinant * a->m[j][3];
        }
        result.m[i][3] = (float)shift;
    }
    *inverse = result;
    return true;
}

mat4 mat4_look(vec3 eye, vec3 forward, vec3 up)
{
    vec3 f = vec3_normalize(forward), side = vec3_cross(f, vec3_normalize(up));
    if (vec3_length(side) < 1e-6f)
        side = vec3_cross(f, fabsf(f.y) > 0.7f ? (vec3){0, 0, f.y} : (vec3){0, 1, 0});
    vec3 r = vec3_normalize(side), u = vec3_cross(r, f);
    return (mat4){{{r.x, r.y, r.z, -vec3_dot(r, eye)},
                   {u.x, u.y, u.z, -vec3_dot(u, eye)},
                   {-f.x, -f.y, -f.z, vec3_dot(f, eye)},
                   {0, 0, 0, 1}}};
}

vec4 quaternion_from_euler(vec3 degrees)
{
    double half = M_PI / 360, sx = sin(degrees.x * half), sy = sin(degrees.y * half),
           sz = sin(degrees.z * half);
    double cx = cos(degrees.x * half), cy = cos(degrees.y * half), cz = cos(degrees.z * half);
    return (vec4){(float)(cy * sx * cz + sy * cx * sz), (float)(sy * cx * cz - cy * sx * sz),
                  (float)(cy * cx * sz - sy * sx * cz), (float)(cy * cx * cz + sy * sx * sz)};
}

float srgb_decode(float encoded)
{
    return (float)(encoded <= 0.04045f ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4));
}

float srgb_encode(float linear)
{
    return (float)(linear <= 0.0031308f ? linear * 12.92 : 1.055 * pow((double)linear, 1 / 2.4) - 0.055);
}
