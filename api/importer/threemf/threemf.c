/* Sends a 3MF build: each object as one mesh for its plain and coloured triangles and one for each texture.
 * Coordinates stay in the file's unit. */
#include "api/importer/common/readers.h"
#include "api/importer/threemf/resources.h"

#include <stdlib.h>

enum { MAX_NESTING = 64 };

typedef LIST(char) byte_list;

static void append_bytes(void *context, const char *bytes, size_t size)
{
    memcpy(LIST_EXTEND(*(byte_list *)context, size), bytes, size);
}

/* A texture's alpha counts only where it is a layer over others. NO_MATERIAL if its image is missing. */
static int material_of(const struct threemf *model, struct threemf_resource *texture, bool as_layer)
{
    int *known = &texture->materials[as_layer];
    if (*known)
        return *known - 2;
    struct material_record material = material_plain(texture->name);
    struct map_record *map = &material.maps[MAP_COLOR];
    byte_list image = {0};
    if (package_read(model->package, texture->name, append_bytes, &image) && image.count)
        map->image = send_image(texture->name, image.items, image.count);
    else
        warn("the texture %s is missing", texture->name);
    free(image.items);
    map->wrap_u = texture->wrap_u;
    map->wrap_v = texture->wrap_v;
    material.mode = as_layer ? MODE_TRANSPARENT : MODE_OPAQUE;
    *known = 2 + (map->image == NO_IMAGE ? NO_MATERIAL : send_material(&material));
    return *known - 2;
}

/* A triangle goes without a property that is not there. */
static bool has_entries(struct threemf_resource *group, const int32_t entries[3])
{
    for (int i = 0; i < 3; i++) {
        if (entries[i] >= 0 && (size_t)entries[i] < group->entries.count)
            continue;
        if (!group->lacks_entries)
            warn("the property group %d has no entry %d", group->id.number, entries[i]);
        group->lacks_entries = true;
        return false;
    }
    return true;
}

/* A triangle as its layers build it up. */
struct layered {
    struct corner corners[3];
    int material;
};

static void add_layered(struct polygon_mesh *mesh, const struct layered *built)
{
    mesh->material = built->material;
    polygon_mesh_add_face(mesh, built->corners, 3);
}

static void lay_color(struct corner *corner, vec4 color, bool multiplies)
{
    vec3 below = corner->color, own = vec4_xyz(color);
    if (!(corner->has & HAS_COLOR))
        corner->color = own;
    else if (multiplies)
        corner->color = (vec3){below.x * own.x, below.y * own.y, below.z * own.z};
    else
        corner->color = vec3_add(vec3_scale(below, 1 - color.w), vec3_scale(own, color.w));
    corner->has |= HAS_COLOR;
}

/* Colours are blended at the corners. A texture over other layers is a second triangle in the same place. */
static void add_layer(const struct threemf *model, struct polygon_mesh *mesh, struct layered *built,
                      struct threemf_resource *group, const int32_t entries[3], bool multiplies)
{
    if (!has_entries(group, entries))
        return;
    bool covered = built->corners[0].has;
    if (group->kind == KIND_COLORS || group->kind == KIND_MIXTURES)
        for (int i = 0; i < 3; i++)
            lay_color(&built->corners[i], group->entries.items[entries[i]].color, multiplies);
    if (group->kind != KIND_UVS)
        return;
    bool as_layer = covered && !multiplies;
    int material = material_of(model, threemf_find(model, group->id.part, group->sources[0]), as_layer);
    if (material == NO_MATERIAL)
        return;
    if (as_layer)
        add_layered(mesh, built);
    built->material = material;
    for (int i = 0; i < 3; i++) {
        memcpy(built->corners[i].uv, group->entries.items[entries[i]].uv, sizeof built->corners[i].uv);
        built->corners[i].has = HAS_UV;
    }
}

static void add_triangle(const struct threemf *model, const struct threemf_resource *object,
                         const struct threemf_triangle *triangle)
{
    struct layered built = {.material = NO_MATERIAL};
    for (int i = 0; i < 3; i++)
        built.corners[i].position =
            checked_index((int32_t)triangle->corners[i], object->mesh->positions.count, "vertex");
    struct threemf_resource *group =
        triangle->group == NO_RESOURCE ? NULL : threemf_find(model, object->id.part, triangle->group);
    if (group && !has_entries(group, triangle->entries))
        group = NULL;
    if (group && group->kind != KIND_LAYERS)
        add_layer(model, object->mesh, &built, group, triangle->entries, false);
    for (size_t layer = 0; group && group->kind == KIND_LAYERS && layer < group->source_count; layer++) {
        int32_t entries[3];
        for (int i = 0; i < 3; i++)
            entries[i] = group->entries.items[triangle->entries[i]].layers[layer];
        add_layer(model, object->mesh, &built, threemf_find(model, object->id.part, group->sources[layer]),
                  entries, group->multiplies[layer]);
    }
    add_layered(object->mesh, &built);
}

static void warn_of_unprinted(void)
{
    warn("a slicer's negative volumes, modifiers and support blockers are neither drawn nor cut out");
}

static int compare_ranges(const void *one, const void *other)
{
    const struct threemf_range *a = one, *b = other;
    return (a->first > b->first) - (a->first < b->first);
}

static void send_meshes(const struct threemf *model, struct threemf_resource *object)
{
    const struct threemf_range *unprinted = object->unprinted.items;
    if (object->unprinted.count) {
        warn_of_unprinted();
        qsort(object->unprinted.items, object->unprinted.count, sizeof *unprinted, compare_ranges);
    }
    for (size_t i = 0, range = 0; i < object->triangles.count; i++) {
        while (range < object->unprinted.count && unprinted[range].last < i)
            range++;
        if (range == object->unprinted.count || i < unprinted[range].first)
            add_triangle(model, object, &object->triangles.items[i]);
    }
    LIST_FREE(object->triangles);
    for (size_t i = 0; i < object->mesh->pieces.count; i++) {
        const struct piece *piece = &object->mesh->pieces.items[i];
        int mesh = polygon_mesh_send_piece(object->mesh, piece, piece->material);
        *LIST_ADD(object->pieces) = (struct part_record){NO_NODE, mesh, piece->material};
    }
    polygon_mesh_free(object->mesh);
}

static void place_object(const struct threemf *model, struct threemf_resource *object, int node, int depth)
{
    if (depth > MAX_NESTING)
        fail("its components contain themselves, or nest more than %d deep", MAX_NESTING);
    if (object->triangles.count && !object->mesh)
        fail("the object %d has triangles but no vertices", object->id.number);
    if (object->triangles.count)
        send_meshes(model, object);
    for (size_t i = 0; i < object->pieces.count; i++)
        send_part(node, object->pieces.items[i].mesh, object->pieces.items[i].material);
    for (size_t i = 0; i < object->components.count; i++) {
        struct threemf_use use = object->components.items[i];
        struct threemf_resource *used = threemf_find(model, use.object.part, use.object.number);
        use.place.node = node;
        if (use.left_out || used->left_out)
            warn_of_unprinted();
        else
            place_object(model, used, send_node(&use.place, used->name), depth + 1);
    }
}

void threemf_read(struct content file, const char *name)
{
    (void)name;
    struct threemf model = {.package = package_open(file)};
    threemf_parse(&model);
    if (!model.build.components.count)
        fail("its build lists no objects");
    threemf_read_slicer_settings(&model);
    send_up(UP_Z);
    place_object(&model, &model.build, NO_NODE, 0);
}
