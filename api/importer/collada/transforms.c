/* The elements that place a node. */
#include "api/importer/collada/reader.h"

struct vector {
    double of[3];
};

static double dot(struct vector a, struct vector b)
{
    return a.of[0] * b.of[0] + a.of[1] * b.of[1] + a.of[2] * b.of[2];
}

static struct vector cross(struct vector a, struct vector b)
{
    return (struct vector){{a.of[1] * b.of[2] - a.of[2] * b.of[1], a.of[2] * b.of[0] - a.of[0] * b.of[2],
                            a.of[0] * b.of[1] - a.of[1] * b.of[0]}};
}

/* Zero stays zero. */
static struct vector unit(struct vector a)
{
    double length = sqrt(dot(a, a)), scale = length > 0 ? 1 / length : 0;
    return (struct vector){{a.of[0] * scale, a.of[1] * scale, a.of[2] * scale}};
}

static struct vector vector_at(const double *numbers)
{
    return (struct vector){{numbers[0], numbers[1], numbers[2]}};
}

static struct affine matrix(const double *numbers)
{
    struct affine transform;
    memcpy(transform.m, numbers, sizeof transform.m);
    return transform;
}

static struct affine translation(const double *numbers)
{
    return (struct affine){{{1, 0, 0, numbers[0]}, {0, 1, 0, numbers[1]}, {0, 0, 1, numbers[2]}}};
}

static struct affine scaling(const double *numbers)
{
    return (struct affine){{{numbers[0], 0, 0, 0}, {0, numbers[1], 0, 0}, {0, 0, numbers[2], 0}}};
}

/* An axis, and degrees. */
static struct affine rotation(const double *numbers)
{
    struct vector axis = unit(vector_at(numbers));
    double half = dot(axis, axis) > 0 ? numbers[3] * (M_PI / 360) : 0, sine = sin(half);
    return affine_of_placement(
        &(struct placement){.rotation = {axis.of[0] * sine, axis.of[1] * sine, axis.of[2] * sine, cos(half)},
                            .scale = {1, 1, 1}});
}

/* The eye, its target, and up. */
static struct affine look_at(const double *numbers)
{
    struct vector back =
        unit((struct vector){{numbers[0] - numbers[3], numbers[1] - numbers[4], numbers[2] - numbers[5]}});
    struct vector right = unit(cross(vector_at(numbers + 6), back)), up = cross(back, right);
    struct affine transform;
    for (int i = 0; i < 3; i++)
        memcpy(transform.m[i], (double[]){right.of[i], up.of[i], back.of[i], numbers[i]},
               sizeof transform.m[i]);
    return transform;
}

/* Degrees, the axis that turns by them, and the axis along which points slide to make it so. */
static struct affine skew(const double *numbers)
{
    struct vector turned = unit(vector_at(numbers + 1)), along = unit(vector_at(numbers + 4));
    struct vector across = unit(cross(cross(along, turned), along));
    double before = atan2(dot(turned, along), dot(turned, across));
    double amount = tan(before + numbers[0] * (M_PI / 180)) - tan(before);
    struct affine transform = affine_identity();
    for (int i = 0; i < 9; i++)
        transform.m[i / 3][i % 3] += amount * along.of[i / 3] * across.of[i % 3];
    return transform;
}

static const struct kind {
    const char *name;
    size_t width;
    struct affine (*make)(const double *numbers);
} kinds[] = {
    {"matrix", 16, matrix}, {"translate", 3, translation}, {"rotate", 4, rotation},
    {"scale", 3, scaling},  {"lookat", 9, look_at},        {"skew", 7, skew},
    {NULL, 0, NULL},
};

static const struct kind *kind_of(const struct dom_element *element)
{
    const struct kind *kind = kinds;
    while (kind->name && !dom_is(element, kind->name))
        kind++;
    return kind;
}

size_t transform_width(const struct dom_element *element)
{
    return kind_of(element)->width;
}

struct affine transform_of(const struct dom_element *element, const double *numbers)
{
    return kind_of(element)->make(numbers);
}

struct affine transform_of_matrix(struct numbers numbers)
{
    return numbers.count >= 12 ? matrix(numbers.items) : affine_identity();
}

struct placement placement_of(const struct affine *transform)
{
    const double(*m)[4] = transform->m;
    struct placement placement;
    struct vector axes[3];
    for (int i = 0; i < 3; i++) {
        axes[i] = (struct vector){{m[0][i], m[1][i], m[2][i]}};
        placement.translation[i] = m[i][3];
        placement.scale[i] = sqrt(dot(axes[i], axes[i]));
        axes[i] = unit(axes[i]);
    }
    if (dot(cross(axes[0], axes[1]), axes[2]) < 0) {
        placement.scale[0] = -placement.scale[0];
        axes[0] = (struct vector){{-axes[0].of[0], -axes[0].of[1], -axes[0].of[2]}};
    }
    /* Each row is the quaternion times four times one of its parts. The largest part is the most exact. */
    const double *x = axes[0].of, *y = axes[1].of, *z = axes[2].of;
    const double rows[4][4] = {
        {1 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]},
        {x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]},
        {x[2] + z[0], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]},
        {y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]},
    };
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    for (int i = 0; i < 4; i++)
        placement.rotation[i] = rows[best][i] / (2 * sqrt(rows[best][best]));
    return placement;
}

struct link_record collada_link(const struct affine *transform, int node)
{
    struct link_record link = {.node = node};
    memcpy(link.matrix, transform->m, sizeof link.matrix);
    return link;
}
