#include "api/inspect/surface.h"

#include "api/inspect/solid.h"
#include "api/inspect/weld.h"

#include <math.h>
#include <string.h>

enum { STEPS_BETWEEN_CHECKS = 1 << 16 };
/* So that 32 bits can number the corners. */
#define MAX_CORNERS 4e9

static void place_vertex(const struct placed_mesh *placed, uint32_t index, double point[3])
{
    vec3 position = placed->mesh->vertices[index].position;
    for (int axis = 0; axis < 3; axis++)
        point[axis] =
            affine_coordinate(&placed->to_file, axis, (double[]){position.x, position.y, position.z});
}

static bool add_bounds_and_area(struct load *load, const struct placed_mesh *placed, struct surface *surface)
{
    const struct mesh *mesh = placed->mesh;
    size_t corner_count = mesh_corner_count(mesh->topology);
    surface->primitive_counts[mesh->topology] += mesh->primitive_count;
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        double points[3][3] = {0}, normal[3];
        for (size_t k = 0; k < corner_count; k++) {
            place_vertex(placed, mesh->indices[i * corner_count + k], points[k]);
            for (int axis = 0; axis < 3; axis++) {
                double value = points[k][axis];
                surface->low[axis] = value < surface->low[axis] ? value : surface->low[axis];
                surface->high[axis] = value > surface->high[axis] ? value : surface->high[axis];
            }
        }
        if (mesh->topology == TOPOLOGY_TRIANGLES) {
            triangle_normal(points[0], points[1], points[2], normal);
            surface->area += sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]) / 2;
        }
        if (i % STEPS_BETWEEN_CHECKS == 0 && !load_continues(load))
            return false;
    }
    return true;
}

static bool mirrors(const struct affine *a)
{
    double normal[3];
    triangle_normal((double[3]){0}, a->m[0], a->m[1], normal);
    return normal[0] * a->m[2][0] + normal[1] * a->m[2][1] + normal[2] * a->m[2][2] < 0;
}

struct welding {
    struct load *load;
    struct welder welder;
    uint32_t *numbers; /* of the current mesh's vertices, + 1 */
    uint32_t *corners, triangle_count;
};

/* A triangle that welding leaves with no area is dropped, which opens no hole. */
static bool weld_mesh(struct welding *welding, const struct placed_mesh *placed)
{
    const struct mesh *mesh = placed->mesh;
    size_t corner_count = mesh_corner_count(mesh->topology);
    bool mirrored = mirrors(&placed->to_file);
    memset(welding->numbers, 0, mesh->vertex_count * sizeof *welding->numbers);
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        uint32_t *corners = welding->corners + (size_t)3 * welding->triangle_count;
        for (size_t k = 0; k < corner_count; k++) {
            uint32_t index = mesh->indices[i * corner_count + k];
            if (!welding->numbers[index]) {
                double point[3];
                place_vertex(placed, index, point);
                welding->numbers[index] = welder_add(&welding->welder, point) + 1;
            }
            corners[mirrored ? 2 - k : k] = welding->numbers[index] - 1;
        }
        welding->triangle_count += mesh->topology == TOPOLOGY_TRIANGLES && corners[0] != corners[1] &&
                                   corners[1] != corners[2] && corners[2] != corners[0];
        if (i % (STEPS_BETWEEN_CHECKS / 16) == 0 && !load_continues(welding->load))
            return false;
    }
    return true;
}

static bool measure_solid(struct scratch *scratch, const struct placed_mesh *meshes, size_t count,
                          struct surface *surface)
{
    size_t most_vertices = 1, vertex_count = 0, corner_count = 0;
    for (const struct placed_mesh *placed = meshes; placed < meshes + count; placed++) {
        const struct mesh *mesh = placed->mesh;
        most_vertices = mesh->vertex_count > most_vertices ? mesh->vertex_count : most_vertices;
        vertex_count += mesh->vertex_count;
        corner_count += (size_t)mesh->primitive_count * mesh_corner_count(mesh->topology);
    }
    if ((double)corner_count > MAX_CORNERS)
        return problem_set(scratch->load->problem, FAULT_OVER_LIMIT, "it has too many triangles to inspect");
    struct welding welding = {
        .load = scratch->load,
        .numbers = SCRATCH_NEW(scratch, uint32_t, most_vertices),
        .corners = SCRATCH_NEW(scratch, uint32_t, 3 * (surface->primitive_counts[TOPOLOGY_TRIANGLES] + 1))};
    if (!welding.numbers || !welding.corners ||
        !welder_start(&welding.welder, scratch, vertex_count < corner_count ? vertex_count : corner_count,
                      surface->low, surface->high))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!weld_mesh(&welding, &meshes[i]))
            return false;
    surface->vertex_count = welding.welder.count;
    struct triangles triangles = {(const double(*)[3])welding.welder.points, welding.corners,
                                  welding.welder.count, welding.triangle_count};
    return solid_measure(scratch, &triangles, &surface->watertight, &surface->volume);
}

/* Within this, no product of three coordinates overflows, and none is undefined. */
static bool is_moderate(const struct affine *a)
{
    bool moderate = true;
    for (int i = 0; i < 12; i++)
        moderate &= fabs(a->m[i / 4][i % 4]) < 1e40;
    return moderate;
}

bool surface_measure(struct load *load, const struct placed_mesh *meshes, size_t count,
                     struct surface *surface)
{
    *surface =
        (struct surface){.low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        if (!is_moderate(&meshes[i].to_file))
            return problem_set(load->problem, FAULT_BAD_FILE,
                               "a transform is not finite, or is far too large");
        if (!add_bounds_and_area(load, &meshes[i], surface))
            return false;
    }
    struct scratch scratch = {.load = load};
    bool measured = !count || measure_solid(&scratch, meshes, count, surface);
    scratch_release(&scratch);
    return measured;
}
