/* A <mesh> and its primitives. Counts in attributes are often wrong, so the lists themselves decide. */
#include "api/importer/collada/reader.h"

#include <stdlib.h>

/* One attribute of the corners. */
struct feed {
    struct source source;
    size_t offset, set;
};

struct primitives {
    struct collada *collada;
    struct polygon_mesh *mesh;
    struct feed feeds[ARRAY_KINDS];
    unsigned has;
    size_t stride; /* indices for each corner */
    LIST(struct corner) corners;
    LIST(size_t) ring_ends;
};

static void add_input(struct primitives *primitives, const struct dom_element *input, size_t offset)
{
    const char *semantic = dom_attribute(input, "semantic");
    int kind = strcmp(semantic, "NORMAL") == 0                                    ? ARRAY_NORMAL
               : strcmp(semantic, "COLOR") == 0                                   ? ARRAY_COLOR
               : strcmp(semantic, "TEXCOORD") != 0 && strcmp(semantic, "UV") != 0 ? ARRAY_KINDS
               : primitives->has & HAS_UV                                         ? ARRAY_UV2
                                                                                  : ARRAY_UV;
    if (kind == ARRAY_KINDS || primitives->has >> kind & 1)
        return;
    struct collada *collada = primitives->collada;
    struct source source = collada_source(collada, dom_follow(&collada->document, input, "source", "source"));
    primitives->feeds[kind] = (struct feed){source, offset, dom_whole(input, "set", kind == ARRAY_UV2)};
    primitives->has |= (unsigned)(source.count > 0) << kind;
}

static void read_inputs(struct primitives *primitives, const struct dom_element *element)
{
    FOR_EACH_CHILD(input, element, "input") {
        size_t offset = dom_whole(input, "offset", dom_whole(input, "idx", 0));
        primitives->stride = offset < primitives->stride ? primitives->stride : offset + 1;
        if (strcmp(dom_attribute(input, "semantic"), "VERTEX") == 0)
            primitives->feeds[ARRAY_POSITION].offset = offset;
        else
            add_input(primitives, input, offset);
    }
    FOR_EACH_CHILD(input, dom_child(element->parent, "vertices"), "input")
        add_input(primitives, input, primitives->feeds[ARRAY_POSITION].offset);
}

static struct corner corner_at(const struct primitives *primitives, const double *indices)
{
    double position = indices[primitives->feeds[ARRAY_POSITION].offset];
    struct corner corner = {.position = checked_index(position, primitives->mesh->positions.count, "vertex")};
    void *const fields[ARRAY_KINDS] = {NULL, &corner.normal, corner.uv, corner.uv2, &corner.color};
    for (int kind = ARRAY_NORMAL; kind < ARRAY_KINDS; kind++) {
        const struct feed *feed = &primitives->feeds[kind];
        double index = indices[feed->offset];
        if (!(index >= 0 && index < (double)feed->source.count)) /* -1 is a corner that has none */
            continue;
        float values[3];
        for (size_t i = 0; i < 3; i++)
            values[i] = (float)source_number(&feed->source, (size_t)index, i);
        memcpy(fields[kind], values, array_floats(kind) == 2 ? sizeof corner.uv : sizeof values);
        corner.has |= 1u << kind;
    }
    return corner;
}

/* Moves up to `most` corners from a list of indices to the current ones, and returns how many there now are.
 */
static size_t take_corners(struct primitives *primitives, struct numbers *list, double most)
{
    for (size_t i = 0; (double)i < most && list->count >= primitives->stride; i++) {
        struct corner corner = corner_at(primitives, list->items);
        *LIST_ADD(primitives->corners) = corner;
        *list = (struct numbers){list->items + primitives->stride, list->count - primitives->stride};
    }
    return primitives->corners.count;
}

static void add_polygon_with_holes(struct primitives *primitives, const struct dom_element *element)
{
    primitives->corners.count = primitives->ring_ends.count = 0;
    for (struct dom_element *ring = element->first_child; ring; ring = ring->next) {
        struct numbers list = dom_numbers(ring);
        *LIST_ADD(primitives->ring_ends) = take_corners(primitives, &list, INFINITY);
    }
    if (primitives->ring_ends.count)
        polygon_mesh_add_rings(primitives->mesh, primitives->corners.items, primitives->ring_ends.items,
                               primitives->ring_ends.count);
}

static void add_run(struct primitives *primitives, const char *kind)
{
    const struct corner *corners = primitives->corners.items;
    size_t count = primitives->corners.count;
    bool fan = strcmp(kind, "trifans") == 0;
    if (fan || strcmp(kind, "tristrips") == 0) {
        for (size_t i = 2; i < count; i++) {
            struct corner triangle[] = {corners[fan ? 0 : i - 2 + i % 2],
                                        corners[fan ? i - 1 : i - 1 - i % 2], corners[i]};
            polygon_mesh_add_face(primitives->mesh, triangle, 3);
        }
    } else if (strncmp(kind, "line", 4) == 0) {
        polygon_mesh_add_line(primitives->mesh, corners, count);
    } else {
        polygon_mesh_add_face(primitives->mesh, corners, count);
    }
}

static void add_primitives(struct primitives *primitives, const struct dom_element *element)
{
    struct numbers sizes = dom_numbers(dom_child(element, "vcount"));
    double size = dom_is(element, "triangles") ? 3 : dom_is(element, "lines") ? 2 : INFINITY;
    size_t taken = 0;
    FOR_EACH_CHILD(indices, element, "p") {
        struct numbers list = dom_numbers(indices);
        while (list.count >= primitives->stride && (!sizes.count || taken < sizes.count)) {
            primitives->corners.count = 0;
            take_corners(primitives, &list, sizes.count ? sizes.items[taken++] : size);
            add_run(primitives, element->name);
        }
    }
    FOR_EACH_CHILD(holed, element, "ph")
        add_polygon_with_holes(primitives, holed);
}

static int slot_for(struct geometry *geometry, const char *symbol, const struct primitives *primitives)
{
    int *number = lookup_entry(&geometry->slots_by_symbol, symbol, strlen(symbol));
    if (*number == NOT_FOUND) {
        const struct feed *first = &primitives->feeds[ARRAY_UV], *second = &primitives->feeds[ARRAY_UV2];
        bool has_second = primitives->has & HAS_UV2 && second->set != first->set;
        *number = (int)geometry->slots.count;
        *LIST_ADD(geometry->slots) = (struct slot){symbol, has_second ? second->set : SIZE_MAX};
    }
    return *number;
}

static struct source positions_of(const struct collada *collada, const struct dom_element *geometry)
{
    const struct dom_element *vertices = dom_child(dom_child(geometry, "mesh"), "vertices");
    return collada_source(collada, collada_input(collada, vertices, "POSITION"));
}

static void apply_morph(const struct collada *collada, struct dom_element *morph, const struct source *base,
                        double (*positions)[3])
{
    const struct dom_element *inputs = dom_child(morph, "targets");
    struct words targets = collada_words(collada_input(collada, inputs, "MORPH_TARGET"));
    struct source weights = collada_source(collada, collada_input(collada, inputs, "MORPH_WEIGHT"));
    bool relative = strcmp(dom_attribute(morph, "method"), "RELATIVE") == 0;
    for (size_t t = 0; t < targets.count; t++) {
        double weight = source_number(&weights, t, 0);
        if (weight == 0)
            continue;
        struct source target =
            positions_of(collada, dom_find(&collada->document, "geometry", targets.items[t]));
        for (size_t i = 0; i < base->count && i < target.count; i++)
            for (size_t axis = 0; axis < 3; axis++)
                positions[i][axis] += weight * (source_number(&target, i, axis) -
                                                (relative ? 0 : source_number(base, i, axis)));
    }
}

static void add_positions(const struct collada *collada, const struct dom_element *element,
                          struct dom_element *morph, struct polygon_mesh *mesh)
{
    struct source source = positions_of(collada, element);
    double(*positions)[3] = allocate(source.count, sizeof *positions);
    for (size_t i = 0; i < 3 * source.count; i++)
        positions[i / 3][i % 3] = source_number(&source, i / 3, i % 3);
    apply_morph(collada, morph, &source, positions);
    for (size_t i = 0; i < source.count; i++)
        polygon_mesh_add_position(mesh, positions[i]);
    free(positions);
}

static bool is_primitive(const struct dom_element *element)
{
    static const char *const names[] = {"triangles", "polylist", "polygons",  "tristrips",
                                        "trifans",   "lines",    "linestrips"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (dom_is(element, names[i]))
            return true;
    return false;
}

struct geometry *collada_geometry_read(struct collada *collada, struct dom_element *element,
                                       struct dom_element *morph, bool skinned)
{
    struct geometry *geometry = allocate(1, sizeof *geometry);
    geometry->mesh.has_origin = skinned;
    const struct dom_element *mesh = dom_child(element, "mesh");
    if (dom_child(element, "spline") || dom_child(element, "brep"))
        warn("splines, NURBS and boundary representations are not drawn");
    add_positions(collada, element, morph, &geometry->mesh);
    bool bare = true;
    for (const struct dom_element *child = mesh ? mesh->first_child : NULL; child; child = child->next) {
        if (!is_primitive(child))
            continue;
        struct primitives primitives = {.collada = collada, .mesh = &geometry->mesh, .stride = 1};
        read_inputs(&primitives, child);
        geometry->mesh.material = slot_for(geometry, dom_attribute(child, "material"), &primitives);
        add_primitives(&primitives, child);
        free(primitives.corners.items);
        free(primitives.ring_ends.items);
        bare = false;
    }
    if (bare && mesh) { /* a point cloud */
        struct primitives points = {.collada = collada, .mesh = &geometry->mesh};
        FOR_EACH_CHILD(input, dom_child(mesh, "vertices"), "input")
            add_input(&points, input, 0);
        slot_for(geometry, "", &points);
        for (size_t i = 0; i < geometry->mesh.positions.count; i++) {
            struct corner corner = corner_at(&points, &(double){(double)i});
            polygon_mesh_add_point(&geometry->mesh, &corner);
        }
    }
    return geometry;
}
