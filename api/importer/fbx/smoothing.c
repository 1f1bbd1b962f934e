/* Corners that meet across smooth edges form a set, and share the mean of their polygons' normals. */
#include "api/importer/fbx/layers.h"

#include <stdlib.h>

/* A polygon's use of an edge. */
struct side {
    uint32_t points[2], corners[2]; /* the lower point first */
    uint32_t groups;                /* two polygons are smooth if they share a bit */
};

static int compare_sides(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(struct side));
}

static uint32_t set_of(uint32_t *sets, uint32_t corner)
{
    while (sets[corner] != corner)
        corner = sets[corner] = sets[sets[corner]];
    return corner;
}

static uint32_t groups_of(const double *value)
{
    return value && fabs(*value) <= UINT32_MAX ? (uint32_t)(int64_t)*value : 0;
}

/* Also gives each corner its polygon's normal, as long as twice its area. */
static struct side *list_sides(const struct polygons *polygons, const struct layer *smoothing,
                               const vec3 *positions, vec3 *normals)
{
    struct side *sides = allocate(polygons->corners.count, sizeof *sides);
    for (size_t start = 0, end, polygon = 0; start < polygons->corners.count; start = end, polygon++) {
        end = polygon_end(polygons, start);
        vec3 normal = {0}, first = positions[corner_point(polygons, start)];
        for (uint32_t corner = (uint32_t)start; corner < end; corner++) {
            uint32_t next = corner + 1 < end ? corner + 1 : (uint32_t)start;
            uint32_t from = corner_point(polygons, corner), to = corner_point(polygons, next);
            uint32_t groups = groups_of(layer_at(smoothing, (struct place){polygon, corner, from}));
            sides[corner] = from < to ? (struct side){{from, to}, {corner, next}, groups}
                                      : (struct side){{to, from}, {next, corner}, groups};
            normal = vec3_add(normal,
                              vec3_cross(vec3_sub(positions[from], first), vec3_sub(positions[to], first)));
        }
        for (size_t corner = start; corner < end; corner++)
            normals[corner] = normal;
    }
    /* An edge is named by the corner where one of its sides starts. */
    struct numbers edges = child_numbers(polygons->element, "Edges");
    for (size_t i = 0; smoothing->mapping == BY_EDGE && i < edges.count; i++) {
        size_t corner = index_below(edges.items[i], polygons->corners.count);
        if (corner < polygons->corners.count)
            sides[corner].groups = number_or(smoothing->values, i, 0) != 0;
    }
    return sides;
}

struct layer smoothed_normals(const struct polygons *polygons, const vec3 *positions)
{
    struct layer smoothing =
        layer_of(polygons, element_child(polygons->element, "LayerElementSmoothing"), "Smoothing", NULL, 1);
    size_t count = polygons->corners.count;
    if (!smoothing.values.count || count > INT32_MAX)
        return (struct layer){0};
    vec3 *normals = allocate(count, sizeof *normals);
    struct side *sides = list_sides(polygons, &smoothing, positions, normals);
    qsort(sides, count, sizeof *sides, compare_sides);
    uint32_t *sets = allocate(count, sizeof *sets);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = i;
    for (size_t i = 1; i < count; i++) {
        const struct side *a = &sides[i - 1], *b = &sides[i];
        bool smooth = smoothing.mapping == BY_EDGE ? a->groups | b->groups : a->groups & b->groups;
        for (int end = 0; smooth && memcmp(a->points, b->points, sizeof a->points) == 0 && end < 2; end++) {
            uint32_t kept = set_of(sets, a->corners[end]), joined = set_of(sets, b->corners[end]);
            if (kept != joined)
                normals[kept] = vec3_add(normals[kept], normals[joined]);
            sets[joined] = kept;
        }
    }
    double *values = allocate(count, 3 * sizeof *values);
    for (uint32_t i = 0; i < count; i++) {
        vec3 normal = vec3_normalize(normals[set_of(sets, i)]);
        memcpy(values + 3 * (size_t)i, (double[3]){normal.x, normal.y, normal.z}, 3 * sizeof *values);
    }
    free(normals);
    free(sides);
    free(sets);
    return (struct layer){.values = {values, 3 * count}, .width = 3, .mapping = BY_CORNER};
}
