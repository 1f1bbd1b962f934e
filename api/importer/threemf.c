/* Sends a 3MF build: each object as one mesh for its plain and coloured triangles and one for each texture.
 */
#include "api/importer/threemf.h"

#include "api/importer/readers.h"
#include "api/importer/shape.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64 };

struct piece {
    struct threemf_resource *texture; /* or NULL */
    struct shape shape;
};

struct pieces {
    LIST(struct piece) list;
};

static void append_bytes(void *context, const char *bytes, size_t size)
{
    struct content *content = context;
    char *grown = realloc(content->data, content->size + size);
    if (!grown)
        fail_for_memory();
    memcpy(grown + content->size, bytes, size);
    *content = (struct content){grown, content->size + size};
}

static int material_of(const struct threemf *model, struct threemf_resource *texture)
{
    if (texture->sent)
        return texture->material;
    struct material_record material = material_plain(texture->image_path);
    struct map_record *map = &material.maps[MAP_COLOR];
    struct content image = {0};
    if (package_read(model->package, texture->image_path, append_bytes, &image) && image.size)
        map->image = send_image(texture->image_path, image.data, image.size);
    else
        warn("the texture %s is missing", texture->image_path);
    free(image.data);
    map->wrap_u = texture->wrap_u;
    map->wrap_v = texture->wrap_v;
    texture->sent = true;
    return texture->material = send_material(&material);
}

static const struct threemf_entry *entry_of(const struct threemf_resource *group, long index)
{
    if (index < 0 || (size_t)index >= group->entries.count)
        fail("the property group %ld has no entry %ld", group->id, index);
    return &group->entries.items[index];
}

/* The triangle's group of colours or uvs, or NULL. Of several layers, the first stands for all. */
static const struct threemf_resource *group_of(const struct threemf *model, const char *path,
                                               struct threemf_triangle *triangle)
{
    if (triangle->group == NO_RESOURCE)
        return NULL;
    const struct threemf_resource *group = threemf_find(model, path, triangle->group);
    if (group->kind == KIND_LAYERS) {
        for (int i = 0; i < 3; i++)
            triangle->entries[i] = (int32_t)entry_of(group, triangle->entries[i])->first_index;
        group = threemf_find(model, path, group->source);
    }
    return group->kind == KIND_COLORS || group->kind == KIND_UVS ? group : NULL;
}

static struct shape *shape_for(struct pieces *pieces, struct threemf_resource *texture)
{
    for (size_t i = pieces->list.count; i--;)
        if (pieces->list.items[i].texture == texture)
            return &pieces->list.items[i].shape;
    struct piece *piece = LIST_ADD(pieces->list);
    piece->texture = texture;
    return &piece->shape;
}

static void add_triangle(const struct threemf *model, const struct threemf_resource *object,
                         struct threemf_triangle triangle, struct pieces *pieces)
{
    const struct threemf_resource *group = group_of(model, object->path, &triangle);
    bool textured = group && group->kind == KIND_UVS;
    struct shape *shape =
        shape_for(pieces, textured ? threemf_find(model, object->path, group->source) : NULL);
    /* Plain triangles share the object's vertices, which come first in their shape. */
    while (!textured && shape->vertices.count < object->points.count)
        shape_add_vertex(shape, object->points.items[shape->vertices.count].xyz);
    for (int i = 0; i < 3; i++) {
        uint32_t index = shape_index((int32_t)triangle.corners[i], object->points.count);
        if (!group)
            continue;
        const struct threemf_entry *entry = entry_of(group, triangle.entries[i]);
        triangle.corners[i] = (uint32_t)shape->vertices.count;
        struct shape_vertex *vertex = shape_add_vertex(shape, object->points.items[index].xyz);
        vertex->color = entry->color;
        memcpy(vertex->uv, entry->uv, sizeof vertex->uv);
        shape->has_uvs = textured;
        shape->has_colors = !textured;
    }
    shape_add_face(shape, triangle.corners, 3);
}

static void send_meshes(const struct threemf *model, struct threemf_resource *object)
{
    struct pieces pieces = {0};
    for (size_t i = 0; i < object->triangles.count; i++)
        add_triangle(model, object, object->triangles.items[i], &pieces);
    for (size_t i = 0; i < pieces.list.count; i++) {
        struct piece *piece = &pieces.list.items[i];
        int material = piece->texture ? material_of(model, piece->texture) : NO_MATERIAL;
        *LIST_ADD(object->pieces) = (struct part_record){NO_NODE, shape_send(&piece->shape), material};
    }
    free(pieces.list.items);
    object->sent = true;
}

static void place_object(const struct threemf *model, struct threemf_resource *object, int node, int depth)
{
    if (depth > MAX_NESTING)
        fail("its components contain themselves, or nest more than %d deep", MAX_NESTING);
    if (!object->sent)
        send_meshes(model, object);
    for (size_t i = 0; i < object->pieces.count; i++)
        send_part(node, object->pieces.items[i].mesh, object->pieces.items[i].material);
    for (size_t i = 0; i < object->components.count; i++) {
        struct threemf_use use = object->components.items[i];
        use.place.node = node;
        place_object(model, threemf_find(model, use.path, use.id), send_node(&use.place), depth + 1);
    }
}

void threemf_read(struct content file, const char *name)
{
    (void)name;
    struct threemf model = {.package = package_open(file)};
    threemf_parse(&model);
    send_up(UP_Z);
    place_object(&model, &model.build, NO_NODE, 0);
}
