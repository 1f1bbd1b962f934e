/* Scalar vectors, matrices and boxes. */
#pragma once

#include <math.h>
#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PI_F 3.14159265358979f

typedef struct {
    float x, y, z;
} vec3;

/* Also a colour (r, g, b, a) and a quaternion. */
typedef struct {
    float x, y, z, w;
} vec4;

/* m[row][column]; it multiplies column vectors, so the translation is m[i][3]. */
typedef struct {
    float m[4][4];
} mat4;

/* Empty when low.x > high.x. */
struct box {
    vec3 low, high;
};

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

/* Unlike fminf and fmaxf these are inlined. They give `b` if either is NaN. */
static inline float min_float(float a, float b)
{
    return a < b ? a : b;
}

static inline float max_float(float a, float b)
{
    return a > b ? a : b;
}

static inline float clamp_float(float x, float low, float high)
{
    return min_float(max_float(x, low), high);
}

static inline float radians(float degrees)
{
    return degrees * (PI_F / 180);
}

static inline vec3 vec4_xyz(vec4 a)
{
    return (vec3){a.x, a.y, a.z};
}

static inline vec3 vec3_add(vec3 a, vec3 b)
{
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b)
{
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 vec3_scale(vec3 a, float k)
{
    return (vec3){a.x * k, a.y * k, a.z * k};
}

static inline vec3 vec3_min(vec3 a, vec3 b)
{
    return (vec3){min_float(a.x, b.x), min_float(a.y, b.y), min_float(a.z, b.z)};
}

static inline vec3 vec3_max(vec3 a, vec3 b)
{
    return (vec3){max_float(a.x, b.x), max_float(a.y, b.y), max_float(a.z, b.z)};
}

static inline float vec3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Summed in doubles, so that very small and very large vectors have a length too. */
static inline float vec3_length(vec3 a)
{
    return (float)sqrt((double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z);
}

/* The zero vector stays zero. */
static inline vec3 vec3_normalize(vec3 a)
{
    float length = vec3_length(a);
    return length > 0 ? (vec3){a.x / length, a.y / length, a.z / length} : (vec3){0, 0, 0};
}

static inline vec3 mat4_direction(const mat4 *a, vec3 d)
{
    return (vec3){a->m[0][0] * d.x + a->m[0][1] * d.y + a->m[0][2] * d.z,
                  a->m[1][0] * d.x + a->m[1][1] * d.y + a->m[1][2] * d.z,
                  a->m[2][0] * d.x + a->m[2][1] * d.y + a->m[2][2] * d.z};
}

static inline vec3 mat4_column(const mat4 *a, int column)
{
    return (vec3){a->m[0][column], a->m[1][column], a->m[2][column]};
}

/* For an affine matrix. */
static inline vec3 mat4_point(const mat4 *a, vec3 p)
{
    return vec3_add(mat4_direction(a, p), mat4_column(a, 3));
}

static inline struct box box_empty(void)
{
    return (struct box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool box_is_empty(struct box a)
{
    return !(a.low.x <= a.high.x);
}

static inline struct box box_include(struct box a, vec3 p)
{
    return (struct box){vec3_min(p, a.low), vec3_max(p, a.high)};
}

static inline struct box box_union(struct box a, struct box b)
{
    return (struct box){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline vec3 box_centre(struct box a)
{
    return vec3_scale(vec3_add(a.low, a.high), 0.5f);
}

/* Bits 0, 1 and 2 of `corner` choose the high x, y and z. */
static inline vec3 box_corner(struct box a, int corner)
{
    return (vec3){corner & 1 ? a.high.x : a.low.x, corner & 2 ? a.high.y : a.low.y,
                  corner & 4 ? a.high.z : a.low.z};
}

struct box box_transform(struct box a, const mat4 *affine);

mat4 mat4_identity(void);
/* a × b, which applies b first. Summed in doubles. */
mat4 mat4_multiply(const mat4 *a, const mat4 *b);
/* Scales, then rotates by a unit quaternion, then translates. */
mat4 mat4_compose(vec3 translation, vec4 rotation, vec3 scale);
/* Whether the upper 3×3 turns a right-handed frame into a left-handed one. */
bool mat4_mirrors(const mat4 *a);
/* Carries normals as `a` carries points, up to a positive factor. Works for flattening matrices too. */
mat4 mat4_for_normals(const mat4 *a);
/* False, with `inverse` untouched, if the affine matrix is singular. */
bool mat4_invert_affine(const mat4 *a, mat4 *inverse);
/* World to view: x right, y up, and -z along `forward`. An `up` parallel to `forward` is replaced. */
mat4 mat4_look(vec3 eye, vec3 forward, vec3 up);

/* The rotation about Z, then X, then Y. */
vec4 quaternion_from_euler(vec3 degrees);

/* The sRGB transfer function, for values of 0 and above. */
float srgb_decode(float encoded);
float srgb_encode(float linear);
