/* The built-in meshes. Each is a few grids of vertices: flat patches, or a profile turned about +Y. Seen from
 * outside, u runs to the right and v downwards, and a turned shape has u = 0.5 at +Z. */
#include "renderer/base/block.h"
#include "renderer/mesh/mesh.h"

#include <string.h>

enum { SEGMENTS = 48, RINGS = 32, TUBE_RINGS = 24, CONE_RINGS = 8 };
enum { MOST_VERTICES = (SEGMENTS + 1) * (RINGS + 2), MOST_INDICES = 6 * SEGMENTS * (RINGS + 1) };
/* Cells are listed down and up narrow bands, so that clusters have tight bounds. */
enum { BAND_COLUMNS = 6 };

struct shape {
    uint32_t vertex_count, index_count;
    vec3 positions[MOST_VERTICES], normals[MOST_VERTICES];
    vec4 tangents[MOST_VERTICES];
    float uvs[MOST_VERTICES][2];
    uint32_t indices[MOST_INDICES];
    uint8_t diagonals[MOST_INDICES / 3];
};

/* A point of a profile, with its normal's parts away from the axis and along it. */
struct ring {
    float radius, y, outward, upward, v;
};

/* Exactly 0 at half turns, so that seams and poles close. */
static float sine(double turns)
{
    double value = sin(2 * M_PI * (turns - floor(turns)));
    return fabs(value) < 1e-9 ? 0 : (float)value;
}

static float cosine(double turns)
{
    return sine(turns + 0.25);
}

static void add_vertex(struct shape *shape, vec3 position, vec3 normal, vec3 tangent, float u, float v)
{
    uint32_t i = shape->vertex_count++;
    shape->positions[i] = position;
    shape->normals[i] = normal;
    shape->tangents[i] = (vec4){tangent.x, tangent.y, tangent.z, 1};
    shape->uvs[i][0] = u;
    shape->uvs[i][1] = v;
}

/* Leaves out a triangle that has collapsed at a pole. */
static bool add_triangle(struct shape *shape, uint32_t a, uint32_t b, uint32_t c)
{
    const vec3 *at = shape->positions;
    if (vec3_length(vec3_cross(vec3_sub(at[b], at[a]), vec3_sub(at[c], at[a]))) == 0)
        return false;
    shape->diagonals[shape->index_count / 3] = 0;
    memcpy(shape->indices + shape->index_count, (uint32_t[]){a, b, c}, sizeof(uint32_t[3]));
    shape->index_count += 3;
    return true;
}

static void add_cell(struct shape *shape, uint32_t top, uint32_t bottom)
{
    uint8_t *diagonals = shape->diagonals + shape->index_count / 3;
    bool has_first = add_triangle(shape, top, bottom, bottom + 1);
    if (add_triangle(shape, top, bottom + 1, top + 1) && has_first) {
        diagonals[0] = 1 << 2;
        diagonals[1] = 1 << 0;
    }
}

/* Joins the latest vertices, which are a grid of this many cells. */
static void join_grid(struct shape *shape, int columns, int rows)
{
    uint32_t stride = columns + 1, first = shape->vertex_count - stride * (rows + 1);
    for (int left = 0; left < columns; left += BAND_COLUMNS) {
        for (int step = 0; step < rows; step++) {
            int row = left / BAND_COLUMNS % 2 ? rows - 1 - step : step;
            for (int column = left; column < min_int(left + BAND_COLUMNS, columns); column++) {
                uint32_t top = first + row * stride + column;
                add_cell(shape, top, top + stride);
            }
        }
    }
}

static void add_patch(struct shape *shape, vec3 normal, vec3 right, float distance, float side, int cells)
{
    vec3 down = vec3_cross(right, normal);
    for (int row = 0; row <= cells; row++) {
        for (int column = 0; column <= cells; column++) {
            vec3 across = vec3_add(vec3_scale(right, side * (float)column / (float)cells - side / 2),
                                   vec3_scale(down, side * (float)row / (float)cells - side / 2));
            add_vertex(shape, vec3_add(vec3_scale(normal, distance), across), normal, right,
                       (float)column / (float)cells, (float)row / (float)cells);
        }
    }
    join_grid(shape, cells, cells);
}

static void add_turned(struct shape *shape, const struct ring *rings, int count)
{
    for (const struct ring *ring = rings; ring < rings + count; ring++) {
        for (int column = 0; column <= SEGMENTS; column++) {
            /* A pole has a vertex for each triangle, midway between that triangle's other two. */
            double shift = ring->radius > 0 ? 0 : ring == rings ? 0.5 : -0.5, u = (column + shift) / SEGMENTS;
            float x = sine(u - 0.5), z = cosine(u - 0.5);
            add_vertex(shape, (vec3){x * ring->radius, ring->y, z * ring->radius},
                       (vec3){x * ring->outward, ring->upward, z * ring->outward}, (vec3){z, 0, -x}, (float)u,
                       ring->v);
        }
    }
    join_grid(shape, SEGMENTS, count - 1);
}

/* A disc of diameter 1 that faces up (1) or down (-1), with the texture laid flat on it. */
static void add_cap(struct shape *shape, float y, float facing)
{
    uint32_t first = shape->vertex_count;
    struct ring centre = {0, y, 0, facing, 0}, rim = {0.5f, y, 0, facing, 0};
    add_turned(shape, (struct ring[]){facing > 0 ? centre : rim, facing > 0 ? rim : centre}, 2);
    for (uint32_t i = first; i < shape->vertex_count; i++) {
        shape->uvs[i][0] = 0.5f + shape->positions[i].x;
        shape->uvs[i][1] = 0.5f + shape->positions[i].z * facing;
        shape->tangents[i] = (vec4){1, 0, 0, 1};
    }
}

/* A point on a circle about (radius, y), `turns` from its top by way of its outside. */
static struct ring ring_on_circle(float radius, float y, float size, double turns, float v)
{
    return (struct ring){radius + size * sine(turns), y + size * cosine(turns), sine(turns), cosine(turns),
                         v};
}

static void make_quad(struct shape *shape)
{
    add_patch(shape, (vec3){0, 0, 1}, (vec3){1, 0, 0}, 0, 1, 1);
}

static void make_plane(struct shape *shape)
{
    add_patch(shape, (vec3){0, 1, 0}, (vec3){1, 0, 0}, 0, 10, 10);
}

static void make_cube(struct shape *shape)
{
    static const vec3 normals[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    static const vec3 rights[6] = {{0, 0, -1}, {0, 0, 1}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {-1, 0, 0}};
    for (int face = 0; face < 6; face++)
        add_patch(shape, normals[face], rights[face], 0.5f, 1, 1);
}

static void make_sphere(struct shape *shape)
{
    struct ring rings[RINGS + 1];
    for (int i = 0; i <= RINGS; i++)
        rings[i] = ring_on_circle(0, 0, 0.5f, 0.5 * i / RINGS, (float)i / RINGS);
    add_turned(shape, rings, RINGS + 1);
}

static void make_cylinder(struct shape *shape)
{
    add_turned(shape, (struct ring[]){{0.5f, 1, 1, 0, 0}, {0.5f, -1, 1, 0, 1}}, 2);
    add_cap(shape, 1, 1);
    add_cap(shape, -1, -1);
}

static void make_capsule(struct shape *shape)
{
    struct ring rings[RINGS + 2];
    for (int i = 0; i < RINGS + 2; i++) {
        int lower = i > RINGS / 2;
        double turns = 0.5 * (i - lower) / RINGS;
        float v = (float)((M_PI * turns + lower) / (M_PI / 2 + 1));
        rings[i] = ring_on_circle(0, lower ? -0.5f : 0.5f, 0.5f, turns, v);
    }
    add_turned(shape, rings, RINGS + 2);
}

static void make_cone(struct shape *shape)
{
    struct ring rings[CONE_RINGS + 1];
    for (int i = 0; i <= CONE_RINGS; i++) {
        /* Rings crowd towards the tip, where the normal turns fastest. */
        float v = (float)(i * i) / (CONE_RINGS * CONE_RINGS);
        rings[i] = (struct ring){0.5f * v, 0.5f - v, 2, 1, v};
    }
    add_turned(shape, rings, CONE_RINGS + 1);
    add_cap(shape, -0.5f, -1);
}

static void make_torus(struct shape *shape)
{
    struct ring rings[TUBE_RINGS + 1];
    for (int i = 0; i <= TUBE_RINGS; i++)
        rings[i] = ring_on_circle(0.375f, 0, 0.125f, (double)i / TUBE_RINGS - 0.25, (float)i / TUBE_RINGS);
    add_turned(shape, rings, TUBE_RINGS + 1);
}

static const struct {
    const char *name;
    void (*make)(struct shape *shape);
} primitives[] = {
    {"quad", make_quad},         {"plane", make_plane},     {"cube", make_cube}, {"sphere", make_sphere},
    {"cylinder", make_cylinder}, {"capsule", make_capsule}, {"cone", make_cone}, {"torus", make_torus},
};

const char *mesh_primitive_name(int index)
{
    return (size_t)index < COUNT_OF(primitives) ? primitives[index].name : NULL;
}

struct mesh *mesh_create_primitive(int index, const struct workspace *work)
{
    struct shape *shape = block_create(sizeof *shape, work);
    if (!shape)
        return NULL;
    shape->vertex_count = shape->index_count = 0;
    primitives[index].make(shape);
    struct mesh_source source = {
        .vertex_count = shape->vertex_count,
        .index_count = shape->index_count,
        .indices = shape->indices,
        .positions = (const float *)shape->positions,
        .normals = (const float *)shape->normals,
        .uvs = (const float *)shape->uvs,
        .tangents = (const float *)shape->tangents,
        .diagonals = shape->diagonals,
    };
    struct mesh *mesh = mesh_create(&source, work);
    block_refund(shape, sizeof *shape, work);
    return mesh;
}
