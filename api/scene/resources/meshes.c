#include "api/scene/resources/meshes.h"

#include <stdio.h>
#include <strings.h>

#define MAX_UV 1e9

struct mesh_keys {
    struct node positions, normals, uvs, uvs2, colors, indices;
    float crease_angle;
};

static const struct key mesh_keys[] = {
    {KEY(mesh_keys, positions, NODE), .form = "number[]", .required = true,
     .summary = "x, y and z for each vertex."},
    {KEY(mesh_keys, normals, NODE), .form = "number[]",
     .summary = "Three for each vertex; generated if left out."},
    {KEY(mesh_keys, uvs, NODE), .form = "number[]", .summary = "Two for each vertex."},
    {KEY(mesh_keys, uvs2, NODE), .form = "number[]", .summary = "Two for each vertex, for a lightmap."},
    {KEY(mesh_keys, colors, NODE), .form = "number[]",
     .summary = "Three or four for each vertex, sRGB-encoded."},
    {KEY(mesh_keys, indices, NODE), .form = "integer[]",
     .summary =
         "Three for each triangle, counter-clockwise from the front. Left out, the vertices in order."},
    {KEY(mesh_keys, crease_angle, NUMBER), RANGE(0, 180), DEFAULT(60),
     .summary =
         "Generated normals keep an edge sharp where faces meet at more than this; 0 is flat shading."},
};

const struct key_table mesh_table = {"mesh", "Triangles, as flat arrays of numbers.", KEYS(mesh_keys)};

static void destroy_mesh(void *mesh)
{
    mesh_destroy(mesh);
}

static bool read_attribute(struct load *load, const struct node *node, size_t width, size_t vertex_count,
                           double bound, const float **result)
{
    if (!node->json)
        return true;
    if (json_array_size(node->json) != width * vertex_count)
        return node_fail(node, "must be a flat array of %zu numbers, %zu for each of the %zu vertices",
                         width * vertex_count, width, vertex_count);
    float *numbers = LOAD_NEW(load, float, (width * vertex_count));
    *result = numbers;
    return numbers && node_numbers(node, width * vertex_count, -bound, bound, numbers);
}

static bool read_colors(struct load *load, const struct node *node, struct mesh_source *source)
{
    if (!node->json)
        return true;
    size_t count = source->vertex_count, width = json_array_size(node->json) / count;
    if ((width != 3 && width != 4) || json_array_size(node->json) % count)
        return node_fail(node, "must be a flat array of 3 or 4 numbers for each of the %zu vertices", count);
    float *colors = LOAD_NEW(load, float, 4 * count);
    for (size_t i = 0; colors && i < 4 * count; i++) {
        size_t channel = i % 4;
        struct node item = node_item(node, i / 4 * width + channel);
        colors[i] = 1;
        if (channel < width && !node_number(&item, 0, channel < 3 ? MAX_CHANNEL : 1, &colors[i]))
            return false;
        if (channel < 3 && node->context->linear)
            colors[i] = srgb_decode(colors[i]);
    }
    source->colors = colors;
    source->srgb_colors = true;
    return colors != NULL;
}

static bool read_indices(struct scene_reading *reading, const struct mesh_keys *keys,
                         struct mesh_source *source)
{
    const struct node *node = keys->indices.json ? &keys->indices : &keys->positions;
    size_t count = keys->indices.json ? json_array_size(node->json) : source->vertex_count;
    if (!count || count % 3 || count / 3 > MESH_MAX_TRIANGLES)
        return node_fail(node, "must hold three %s for each triangle, not %zu in all",
                         keys->indices.json ? "indices" : "vertices", count);
    source->index_count = (uint32_t)count;
    if (!READING_LIMIT(reading, max_triangles, source->index_count / 3.0, node))
        return false;
    if (!keys->indices.json)
        return true;
    int *indices = LOAD_NEW(reading->load, int, count);
    for (size_t i = 0; indices && i < count; i++) {
        struct node item = node_item(node, i);
        if (!node_integer(&item, 0, source->vertex_count - 1, &indices[i]))
            return false;
    }
    source->indices = (const uint32_t *)indices;
    return indices != NULL;
}

static struct mesh *read_mesh(struct scene_reading *reading, const struct node *node)
{
    struct load *load = reading->load;
    struct mesh_keys keys;
    if (!reading_continues(reading) || !keys_read(&mesh_table, node, &keys))
        return NULL;
    size_t numbers = json_array_size(keys.positions.json), count = numbers / 3;
    if (!count || numbers % 3 || count > MESH_MAX_VERTICES) {
        node_fail(&keys.positions, "must be a flat array of numbers, three for each vertex");
        return NULL;
    }
    struct mesh_source source = {.vertex_count = (uint32_t)count,
                                 .crease_degrees = keys.crease_angle,
                                 .want_tangents = reading->wants_tangents && keys.uvs.json};
    if (!read_attribute(load, &keys.positions, 3, count, MAX_COORDINATE, &source.positions) ||
        !read_attribute(load, &keys.normals, 3, count, MAX_COORDINATE, &source.normals) ||
        !read_attribute(load, &keys.uvs, 2, count, MAX_UV, &source.uvs) ||
        !read_attribute(load, &keys.uvs2, 2, count, MAX_UV, &source.uvs2) ||
        !read_colors(load, &keys.colors, &source) || !read_indices(reading, &keys, &source))
        return NULL;
    return load_own(load, mesh_create(&source, load->work), destroy_mesh);
}

static int primitive_index(const char *name)
{
    for (int i = 0; mesh_primitive_name(i); i++)
        if (strcasecmp(name, mesh_primitive_name(i)) == 0)
            return i;
    return -1;
}

const struct mesh *mesh_find_primitive(struct scene_reading *reading, const char *name)
{
    int index = primitive_index(name);
    struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_MESH, .variant = index + 1});
    if (!memo || memo->value)
        return memo ? memo->value : NULL;
    struct cache_key key = {0};
    snprintf(key.variant, sizeof key.variant, "primitive %d", index);
    const struct mesh *mesh = load_cached(reading->load, &key);
    if (!mesh) {
        struct mesh *made = mesh_create_primitive(index, reading->load->work);
        mesh = load_cache(reading->load, &key, made, made ? made->size_bytes : 0, destroy_mesh);
    }
    return memo->value = (void *)mesh;
}

const struct mesh *mesh_find(struct scene_reading *reading, const struct node *node)
{
    const char *name;
    if (json_is_object(node->json))
        return read_mesh(reading, node);
    if (!node_text(node, &name))
        return NULL;
    const struct mesh *own = reading_recall(reading, (struct memo){.kind = MEMO_MESH, .name = name});
    if (own || primitive_index(name) >= 0)
        return own ? own : mesh_find_primitive(reading, name);
    struct suggestion nearest = {.wrong = name};
    char hint[200] = "a file goes under \"model\", and the primitives are ";
    node_offer_keys(&reading->sections.meshes, &nearest);
    for (int i = 0; mesh_primitive_name(i); i++) {
        suggestion_offer(&nearest, mesh_primitive_name(i));
        list_append(hint, sizeof hint, mesh_primitive_name(i));
    }
    node_fail_unknown(node, "mesh", &nearest, hint);
    return NULL;
}

bool meshes_read(struct scene_reading *reading)
{
    FOR_EACH_MEMBER(node, &reading->sections.meshes) {
        struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_MESH, .name = node.key});
        if (!memo || !(memo->value = read_mesh(reading, &node)))
            return node_blame(&node);
    }
    return true;
}
