#include "api/importer/shape.h"

#include <stdlib.h>
#include <string.h>

static bool is_finite(const double point[3])
{
    return isfinite(point[0] + point[1] + point[2]);
}

struct shape_vertex *shape_add_vertex(struct shape *shape, const double position[3])
{
    if (!shape->has_origin && is_finite(position)) {
        memcpy(shape->origin, position, sizeof shape->origin);
        shape->has_origin = true;
    }
    const double *origin = shape->origin;
    struct shape_vertex *vertex = LIST_ADD(shape->vertices);
    vertex->position = (vec3){(float)(position[0] - origin[0]), (float)(position[1] - origin[1]),
                              (float)(position[2] - origin[2])};
    vertex->color = (vec3){0.75f, 0.75f, 0.75f};
    return vertex;
}

uint32_t shape_copy_vertex(struct shape *shape, uint32_t index)
{
    struct shape_vertex copy = shape->vertices.items[index];
    *LIST_ADD(shape->vertices) = copy;
    return (uint32_t)shape->vertices.count - 1;
}

uint32_t shape_index(double index, size_t vertex_count)
{
    if (!(index >= 0 && index < (double)vertex_count))
        fail("a face uses vertex %.0f, but there are only %zu", index, vertex_count);
    return (uint32_t)index;
}

static vec3 corner_at(const struct shape *shape, const uint32_t *corners, size_t i)
{
    return shape->vertices.items[corners[i]].position;
}

/* Positive if a, b and c turn anticlockwise about the normal. */
static float turn(vec3 a, vec3 b, vec3 c, vec3 normal)
{
    return vec3_dot(vec3_cross(vec3_sub(b, a), vec3_sub(c, a)), normal);
}

/* Whether the triangle at corner i can be cut off: it is convex and holds no other corner. */
static bool is_ear(const struct shape *shape, const uint32_t *corners, size_t count, size_t i, vec3 normal)
{
    vec3 a = corner_at(shape, corners, (i + count - 1) % count), b = corner_at(shape, corners, i);
    vec3 c = corner_at(shape, corners, (i + 1) % count);
    if (turn(a, b, c, normal) < 0)
        return false;
    for (size_t k = 2; k + 1 < count; k++) {
        vec3 p = corner_at(shape, corners, (i + k) % count);
        if (turn(a, b, p, normal) > 0 && turn(b, c, p, normal) > 0 && turn(c, a, p, normal) >= 0)
            return false;
    }
    return true;
}

static void add_triangle(struct shape *shape, uint32_t a, uint32_t b, uint32_t c)
{
    *LIST_ADD(shape->indices) = a;
    *LIST_ADD(shape->indices) = b;
    *LIST_ADD(shape->indices) = c;
}

/* Cuts ears off a concave polygon while it has any, and returns how many corners are left. */
static size_t cut_ears(struct shape *shape, uint32_t *corners, size_t count)
{
    vec3 normal = {0}, first = corner_at(shape, corners, 0);
    for (size_t i = 2; i < count; i++)
        normal = vec3_add(normal, vec3_cross(vec3_sub(corner_at(shape, corners, i - 1), first),
                                             vec3_sub(corner_at(shape, corners, i), first)));
    normal = vec3_normalize(normal);
    bool fans = true;
    for (size_t i = 2; fans && i < count; i++)
        fans = turn(first, corner_at(shape, corners, i - 1), corner_at(shape, corners, i), normal) >= 0;
    for (size_t i = 0, misses = 0; !fans && count > 3 && misses < count; i %= count) {
        if (!is_ear(shape, corners, count, i, normal)) {
            i++;
            misses++;
            continue;
        }
        add_triangle(shape, corners[(i + count - 1) % count], corners[i], corners[(i + 1) % count]);
        memmove(&corners[i], &corners[i + 1], (--count - i) * sizeof *corners);
        misses = 0;
    }
    return count;
}

void shape_add_face(struct shape *shape, uint32_t *corners, size_t count)
{
    if (count > 3)
        count = cut_ears(shape, corners, count);
    for (size_t i = 2; i < count; i++)
        add_triangle(shape, corners[0], corners[i - 1], corners[i]);
}

void colors_decode(float *rgba, size_t count)
{
    for (size_t i = 0; i < 4 * count; i++)
        rgba[i] = i % 4 == 3 ? 1 : srgb_decode(clamp_float(rgba[i], 0, 1));
}

void numbers_make_finite(float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = isfinite(numbers[i]) ? numbers[i] : 0;
}

/* Scanners mark the points that they missed with NaN, and many write zeros for normals. */
static void tidy_points(struct shape *shape)
{
    size_t kept = 0;
    bool any_normal = false;
    for (size_t i = 0; i < shape->vertices.count; i++) {
        const struct shape_vertex *vertex = &shape->vertices.items[i];
        any_normal |= vec3_dot(vertex->normal, vertex->normal) > 0;
        if (isfinite(vertex->position.x + vertex->position.y + vertex->position.z))
            shape->vertices.items[kept++] = *vertex;
    }
    shape->vertices.count = kept;
    shape->has_normals &= any_normal;
}

/* One field of every vertex, as an array of `stride` floats for each. */
static float *field_array(const struct shape *shape, size_t offset, size_t floats, size_t stride)
{
    float *array = allocate(shape->vertices.count, stride * sizeof(float));
    for (size_t i = 0; i < shape->vertices.count; i++)
        memcpy(array + i * stride, (const char *)&shape->vertices.items[i] + offset, floats * sizeof(float));
    return array;
}

int shape_send(struct shape *shape)
{
    if (!shape->indices.count)
        tidy_points(shape);
    size_t count = shape->vertices.count;
    if (!count)
        fail("it has no geometry");
    float *positions = field_array(shape, offsetof(struct shape_vertex, position), 3, 3);
    float *normals = NULL, *uvs = NULL, *colors = NULL;
    if (shape->has_normals) {
        normals = field_array(shape, offsetof(struct shape_vertex, normal), 3, 3);
        numbers_make_finite(normals, 3 * count);
    }
    if (shape->has_uvs) {
        uvs = field_array(shape, offsetof(struct shape_vertex, uv), 2, 2);
        numbers_make_finite(uvs, 2 * count);
        for (size_t i = 0; i < count; i++)
            uvs[2 * i + 1] = 1 - uvs[2 * i + 1];
    }
    if (shape->has_colors) {
        colors = field_array(shape, offsetof(struct shape_vertex, color), 3, 4);
        colors_decode(colors, count);
    }
    struct mesh_source source = {
        .topology = shape->indices.count ? TOPOLOGY_TRIANGLES : TOPOLOGY_POINTS,
        .vertex_count = (uint32_t)count,
        .index_count = (uint32_t)shape->indices.count,
        .indices = shape->indices.items,
        .positions = positions,
        .normals = normals,
        .uvs = uvs,
        .colors = colors,
    };
    int mesh = send_mesh(&source, shape->origin, NO_SKIN);
    void *blocks[] = {positions, normals, uvs, colors, shape->vertices.items, shape->indices.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    *shape = (struct shape){0};
    return mesh;
}
