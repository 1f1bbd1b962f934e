#include "api/importer/common/polygon_mesh.h"

#include <stdlib.h>

/* Bounds the search for a corner's twin. Missing one only costs a vertex. */
enum { MOST_COMPARED = 12 };

/* Stands for a colour that a corner lacks, in a piece where others have one. */
#define NO_COLOR (-1.0f)
#define PLAIN_GREY 0.75f

static const struct {
    size_t offset, floats;
} fields[ARRAY_KINDS] = {
    [ARRAY_NORMAL] = {offsetof(struct corner, normal), 3},
    [ARRAY_UV] = {offsetof(struct corner, uv), 2},
    [ARRAY_UV2] = {offsetof(struct corner, uv2), 2},
    [ARRAY_COLOR] = {offsetof(struct corner, color), 3},
};

static const float *absent_values(int kind)
{
    static const float zeros[3], no_color[3] = {NO_COLOR, NO_COLOR, NO_COLOR};
    return kind == ARRAY_COLOR ? no_color : zeros;
}

uint32_t checked_index(double index, size_t count, const char *what)
{
    if (!(index >= 0 && index < (double)count))
        fail("a face uses %s %.0f, but there are only %zu", what, index, count);
    return (uint32_t)index;
}

uint32_t polygon_mesh_add_position(struct polygon_mesh *mesh, const double position[3])
{
    if (!mesh->has_origin && isfinite(position[0] + position[1] + position[2])) {
        memcpy(mesh->origin, position, sizeof mesh->origin);
        mesh->has_origin = true;
    }
    const double *origin = mesh->origin;
    *LIST_ADD(mesh->positions) = (vec3){(float)(position[0] - origin[0]), (float)(position[1] - origin[1]),
                                        (float)(position[2] - origin[2])};
    return (uint32_t)mesh->positions.count - 1;
}

/* The position's slot, or the empty one that it would take. */
static uint32_t *slot_for(const struct polygon_mesh *mesh, const vec3 *position)
{
    uint32_t bits[3];
    memcpy(bits, position, sizeof bits);
    uint64_t hash = (uintptr_t)mesh; /* a randomized address, so that no file can choose collisions */
    for (int i = 0; i < 3; i++) {
        hash = (hash ^ bits[i]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        uint32_t *slot = &mesh->slots.items[hash & (mesh->slots.count - 1)];
        const vec3 *held = &mesh->positions.items[*slot ? *slot - 1 : 0];
        if (!*slot || (held->x == position->x && held->y == position->y && held->z == position->z))
            return slot;
    }
}

uint32_t polygon_mesh_weld_position(struct polygon_mesh *mesh, const double position[3])
{
    uint32_t added = polygon_mesh_add_position(mesh, position);
    const vec3 *positions = mesh->positions.items;
    if (!isfinite(positions[added].x + positions[added].y + positions[added].z))
        fail("a vertex position is not a finite number");
    if (3 * (size_t)added >= 2 * mesh->slots.count) {
        size_t count = mesh->slots.count ? 2 * mesh->slots.count : 64;
        free(mesh->slots.items);
        mesh->slots.items = allocate(count, sizeof(uint32_t));
        mesh->slots.count = mesh->slots.capacity = count;
        for (uint32_t i = 0; i < added; i++)
            *slot_for(mesh, &positions[i]) = i + 1;
    }
    uint32_t *slot = slot_for(mesh, &positions[added]);
    if (*slot)
        mesh->positions.count--;
    else
        *slot = added + 1;
    return *slot - 1;
}

static const void *values_of_corner(const struct corner *corner, int kind)
{
    return corner->has >> kind & 1 ? (const void *)((const char *)corner + fields[kind].offset)
                                   : absent_values(kind);
}

/* A list of attributes ends with the last vertex that has the attribute. */
static const float *values_of_vertex(const struct polygon_mesh *mesh, size_t vertex, int kind)
{
    size_t start = vertex * fields[kind].floats;
    return start < mesh->attributes[kind].count ? mesh->attributes[kind].items + start : absent_values(kind);
}

static bool is_twin(const struct polygon_mesh *mesh, uint32_t vertex, const struct corner *corner)
{
    for (int kind = ARRAY_NORMAL; kind < ARRAY_KINDS; kind++)
        if ((mesh->attributes[kind].count || corner->has >> kind & 1) &&
            memcmp(values_of_vertex(mesh, vertex, kind), values_of_corner(corner, kind),
                   fields[kind].floats * sizeof(float)) != 0)
            return false;
    return true;
}

static uint32_t vertex_for(struct polygon_mesh *mesh, const struct corner *corner)
{
    if (corner->position >= mesh->newest.count)
        LIST_EXTEND(mesh->newest, corner->position + 1 - mesh->newest.count);
    uint32_t *newest = &mesh->newest.items[corner->position];
    for (uint32_t i = 0, after = *newest; after && i < MOST_COMPARED; i++) {
        if (is_twin(mesh, after - 1, corner))
            return after - 1;
        after = mesh->vertices.items[after - 1].older;
    }
    uint32_t vertex = (uint32_t)mesh->vertices.count;
    *LIST_ADD(mesh->vertices) = (struct polygon_vertex){corner->position, *newest};
    *newest = vertex + 1;
    for (int kind = ARRAY_NORMAL; kind < ARRAY_KINDS; kind++) {
        size_t floats = fields[kind].floats;
        while (corner->has >> kind & 1 && mesh->attributes[kind].count <= vertex * floats) {
            const void *values = mesh->attributes[kind].count < vertex * floats
                                     ? absent_values(kind)
                                     : values_of_corner(corner, kind);
            memcpy(LIST_EXTEND(mesh->attributes[kind], floats), values, floats * sizeof(float));
        }
    }
    return vertex;
}

static struct piece *current_piece(struct polygon_mesh *mesh, enum topology topology)
{
    struct piece *last = mesh->pieces.count ? &mesh->pieces.items[mesh->last_piece] : NULL;
    if (last && last->group == mesh->group && last->material == mesh->material && last->topology == topology)
        return last;
    int key[] = {mesh->group, mesh->material, (int)topology};
    int *number = lookup_entry(&mesh->piece_numbers, key, sizeof key);
    if (*number == NOT_FOUND) {
        *number = (int)mesh->pieces.count;
        *LIST_ADD(mesh->pieces) =
            (struct piece){.group = mesh->group, .material = mesh->material, .topology = topology};
    }
    mesh->last_piece = (size_t)*number;
    return &mesh->pieces.items[*number];
}

static void add_corner(struct polygon_mesh *mesh, struct piece *piece, const struct corner *corner)
{
    uint32_t vertex = vertex_for(mesh, corner);
    *LIST_ADD(piece->indices) = vertex;
    piece->has |= corner->has;
}

void polygon_mesh_add_rings(struct polygon_mesh *mesh, const struct corner *corners, const size_t *ring_ends,
                            size_t ring_count)
{
    if (ring_ends[0] < 3)
        return;
    mesh->outline.count = 0;
    for (size_t i = 0; i < ring_ends[ring_count - 1]; i++)
        *LIST_ADD(mesh->outline) = mesh->positions.items[corners[i].position];
    triangulate(mesh->outline.items, ring_ends, ring_count, &mesh->triangles);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        const struct polygon_triangle *triangle = &mesh->triangles.items[i];
        struct piece *piece = current_piece(mesh, TOPOLOGY_TRIANGLES);
        for (int k = 0; k < 3; k++)
            add_corner(mesh, piece, &corners[triangle->corners[k]]);
        if (triangle->diagonals || piece->diagonals.count) {
            LIST_EXTEND(piece->diagonals, piece->indices.count / 3 - piece->diagonals.count);
            piece->diagonals.items[piece->diagonals.count - 1] = triangle->diagonals;
        }
    }
}

void polygon_mesh_add_face(struct polygon_mesh *mesh, const struct corner *corners, size_t count)
{
    polygon_mesh_add_rings(mesh, corners, &count, 1);
}

void polygon_mesh_add_line(struct polygon_mesh *mesh, const struct corner *corners, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct piece *piece = current_piece(mesh, TOPOLOGY_LINES);
        add_corner(mesh, piece, &corners[i - 1]);
        add_corner(mesh, piece, &corners[i]);
    }
}

void polygon_mesh_add_point(struct polygon_mesh *mesh, const struct corner *corner)
{
    vec3 position = mesh->positions.items[corner->position];
    if (isfinite(position.x + position.y + position.z))
        add_corner(mesh, current_piece(mesh, TOPOLOGY_POINTS), corner);
}

/* As the renderer wants them: finite, with v downwards, and colours decoded. NULL for normals that are all
 * zero, as many scanners write them. */
static float *gather_attribute(const struct polygon_mesh *mesh, const uint32_t *vertices, size_t count,
                               int kind, float plain)
{
    size_t stride = array_floats(kind);
    float *array = allocate(count, stride * sizeof(float));
    bool any = kind != ARRAY_NORMAL;
    for (size_t i = 0; i < count; i++) {
        const float *values = values_of_vertex(mesh, vertices[i], kind);
        float *to = array + i * stride;
        for (size_t k = 0; k < fields[kind].floats; k++) {
            to[k] = isfinite(values[k]) ? values[k] : 0;
            any |= to[k] != 0;
            if (kind == ARRAY_COLOR)
                to[k] = srgb_decode(to[k] == NO_COLOR ? plain : clamp_float(to[k], 0, 1));
        }
        if (kind == ARRAY_COLOR)
            to[3] = 1;
        else if (kind != ARRAY_NORMAL)
            to[1] = 1 - to[1];
    }
    if (any)
        return array;
    free(array);
    return NULL;
}

struct mesh_arrays polygon_mesh_gather(struct polygon_mesh *mesh, const struct piece *piece, int material)
{
    LIST(uint32_t) used = {0};
    LIST_EXTEND(mesh->renumbered, mesh->vertices.count - mesh->renumbered.count);
    uint32_t *renumbered = mesh->renumbered.items;
    struct mesh_arrays arrays = {.topology = piece->topology,
                                 .index_count = (uint32_t)piece->indices.count,
                                 .indices = allocate(piece->indices.count, sizeof(uint32_t)),
                                 .diagonals = piece->diagonals.items};
    for (size_t i = 0; i < piece->indices.count; i++) {
        uint32_t vertex = piece->indices.items[i];
        if (!renumbered[vertex]) {
            *LIST_ADD(used) = vertex;
            renumbered[vertex] = (uint32_t)used.count;
        }
        arrays.indices[i] = renumbered[vertex] - 1;
    }
    if (used.count == piece->indices.count) { /* they are in order */
        free(arrays.indices);
        arrays.indices = NULL;
        arrays.index_count = 0;
    }
    /* Beside a texture, vertex colours are a coarser copy of it, or masks for a game's own shaders. */
    unsigned has = material_is_textured(material) ? piece->has & ~HAS_COLOR : piece->has;
    for (int kind = ARRAY_NORMAL; kind < ARRAY_KINDS; kind++)
        if (has >> kind & 1)
            arrays.of[kind] = gather_attribute(mesh, used.items, used.count, kind,
                                               material == NO_MATERIAL ? PLAIN_GREY : 1);
    vec3 *positions = allocate(used.count, sizeof *positions);
    for (size_t i = 0; i < used.count; i++) {
        renumbered[used.items[i]] = 0;
        used.items[i] = mesh->vertices.items[used.items[i]].position;
        positions[i] = mesh->positions.items[used.items[i]];
    }
    arrays.of[ARRAY_POSITION] = (float *)positions;
    arrays.sources = used.items;
    arrays.vertex_count = (uint32_t)used.count;
    memcpy(arrays.origin, mesh->origin, sizeof arrays.origin);
    return arrays;
}

void mesh_arrays_free(struct mesh_arrays *arrays)
{
    for (int kind = 0; kind < ARRAY_KINDS; kind++)
        free(arrays->of[kind]);
    free(arrays->indices);
    free(arrays->sources);
}

int polygon_mesh_send_piece(struct polygon_mesh *mesh, const struct piece *piece, int material)
{
    struct mesh_arrays arrays = polygon_mesh_gather(mesh, piece, material);
    int number = send_mesh(&arrays, NO_SKIN);
    mesh_arrays_free(&arrays);
    return number;
}

void polygon_mesh_send(struct polygon_mesh *mesh)
{
    LIST_FREE(mesh->newest);
    LIST_FREE(mesh->slots);
    for (size_t i = 0; i < mesh->pieces.count; i++) {
        struct piece *piece = &mesh->pieces.items[i];
        send_part(piece->group, polygon_mesh_send_piece(mesh, piece, piece->material), piece->material);
        LIST_FREE(piece->indices);
    }
    polygon_mesh_free(mesh);
}

void polygon_mesh_free(struct polygon_mesh *mesh)
{
    for (size_t i = 0; i < mesh->pieces.count; i++) {
        free(mesh->pieces.items[i].indices.items);
        free(mesh->pieces.items[i].diagonals.items);
    }
    for (int kind = 0; kind < ARRAY_KINDS; kind++)
        free(mesh->attributes[kind].items);
    void *blocks[] = {mesh->positions.items,  mesh->pieces.items,  mesh->vertices.items,
                      mesh->newest.items,     mesh->outline.items, mesh->triangles.items,
                      mesh->renumbered.items, mesh->slots.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    lookup_free(&mesh->piece_numbers);
    *mesh = (struct polygon_mesh){0};
}
