/* Sends a 3MF build: each object as one mesh for its plain and coloured triangles and one for each texture.
 */
#include "api/importer/threemf/resources.h"

#include "api/importer/common/polygon_mesh.h"
#include "api/importer/common/readers.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 64 };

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

static void send_meshes(const struct threemf *model, struct threemf_resource *object)
{
    struct polygon_mesh mesh = {0};
    for (size_t i = 0; i < object->points.count; i++)
        polygon_mesh_add_position(&mesh, object->points.items[i].xyz);
    for (size_t t = 0; t < object->triangles.count; t++) {
        struct threemf_triangle triangle = object->triangles.items[t];
        const struct threemf_resource *group = group_of(model, object->path, &triangle);
        bool textured = group && group->kind == KIND_UVS;
        mesh.material =
            textured ? material_of(model, threemf_find(model, object->path, group->source)) : NO_MATERIAL;
        struct corner corners[3] = {0};
        for (int i = 0; i < 3; i++) {
            corners[i].position = checked_index((int32_t)triangle.corners[i], object->points.count, "vertex");
            if (!group)
                continue;
            const struct threemf_entry *entry = entry_of(group, triangle.entries[i]);
            corners[i].has = textured ? HAS_UV : HAS_COLOR;
            corners[i].color = entry->color;
            memcpy(corners[i].uv, entry->uv, sizeof entry->uv);
        }
        polygon_mesh_add_face(&mesh, corners, 3);
    }
    for (size_t i = 0; i < mesh.pieces.count; i++) {
        const struct piece *piece = &mesh.pieces.items[i];
        *LIST_ADD(object->pieces) = (struct part_record){
            NO_NODE, polygon_mesh_send_piece(&mesh, piece, piece->material), piece->material};
    }
    polygon_mesh_free(&mesh);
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
        place_object(model, threemf_find(model, use.path, use.id), send_node(&use.place, ""), depth + 1);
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
