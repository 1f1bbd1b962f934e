#include "api/importer/fbx/layers.h"

#include "api/importer/common/polygon_mesh.h"

struct polygons polygons_of(const struct element *element)
{
    struct polygons polygons = {.element = element,
                                .corners = child_numbers(element, "PolygonVertexIndex"),
                                .point_count = child_numbers(element, "Vertices").count / 3};
    for (size_t start = 0; start < polygons.corners.count; start = polygon_end(&polygons, start))
        polygons.count++;
    return polygons;
}

uint32_t corner_point(const struct polygons *polygons, size_t corner)
{
    double number = polygons->corners.items[corner];
    return checked_index(number < 0 ? -1 - number : number, polygons->point_count, "vertex");
}

size_t polygon_end(const struct polygons *polygons, size_t start)
{
    while (start + 1 < polygons->corners.count && !(polygons->corners.items[start] < 0))
        start++;
    return start + 1;
}

/* A mapping that is missing is told by the count. Old files say "ByPolygon" of their corners' values too. */
static enum mapping mapping_of(const struct polygons *polygons, const char *name, size_t count)
{
    static const struct {
        const char *name;
        enum mapping mapping;
    } names[] = {
        {"ByPolygonVertex", BY_CORNER}, {"ByVertice", BY_POINT}, {"ByVertex", BY_POINT},
        {"ByControlPoint", BY_POINT},   {"ByEdge", BY_EDGE},     {"AllSame", ALL_SAME},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i].name) == 0)
            return names[i].mapping;
    if (count == polygons->corners.count)
        return BY_CORNER;
    if (strcmp(name, "ByPolygon") == 0)
        return BY_POLYGON;
    return count == polygons->point_count ? BY_POINT : count == polygons->count ? BY_POLYGON : ALL_SAME;
}

struct layer layer_of(const struct polygons *polygons, const struct element *element, const char *values,
                      const char *indices, size_t width)
{
    struct layer layer = {.values = child_numbers(element, values), .width = width};
    if (indices && strcmp(child_text(element, "ReferenceInformationType"), "Direct") != 0)
        layer.indices = child_numbers(element, indices);
    const char *mapping = child_text(element, "MappingInformationType");
    if (strcmp(mapping, "NoMappingInformation") == 0)
        return (struct layer){0};
    layer.mapping =
        mapping_of(polygons, mapping, layer.indices.count ? layer.indices.count : layer.values.count / width);
    return layer;
}

const double *layer_at(const struct layer *layer, struct place place)
{
    if (!layer->values.count || layer->mapping == BY_EDGE)
        return NULL;
    size_t count = layer->values.count / layer->width;
    size_t index = layer->mapping == BY_CORNER    ? place.corner
                   : layer->mapping == BY_POINT   ? place.point
                   : layer->mapping == BY_POLYGON ? place.polygon
                                                  : 0;
    if (layer->indices.count)
        index = index_below(number_or(layer->indices, index, -1), count);
    return index < count ? layer->values.items + index * layer->width : NULL;
}
