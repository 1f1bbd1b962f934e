/* Each geometry is built once, and drawn at every model that uses it with that model's materials. */
#include "api/importer/common/polygon_mesh.h"
#include "api/importer/fbx/deformers.h"
#include "api/importer/fbx/layers.h"

#include <stdlib.h>

/* Version 6 connects textures to the model, and these layers choose among them. */
static const char *const texture_layers[MAP_COUNT] = {
    [MAP_COLOR] = "LayerElementTexture",
    [MAP_NORMAL] = "LayerElementNormalMapTextures",
    [MAP_EMISSION] = "LayerElementEmissive_Textures",
    [MAP_OPACITY] = "LayerElementTransparentTextures",
    [MAP_HEIGHT] = "LayerElementBumpTextures",
};

struct piece_state {
    struct place first;
    int meshes[2]; /* without and with a colour texture: the sent mesh's number plus 1 */
};

struct geometry {
    struct fbx_object *object;
    bool from_blender;
    struct polygons polygons;
    struct polygon_mesh mesh; /* its materials are slots, and its groups colour textures */
    LIST(struct piece_state) pieces;
    struct layer normals, uvs[2], colors, materials, holes, textures[MAP_COUNT];
    const char *uv_names[2];
    struct morph *morph;
    struct skinning skinning;
};

typedef LIST(struct fbx_object *) object_list;

static object_list sources_of(const struct fbx_object *model, const char *class)
{
    object_list list = {0};
    FOR_EACH_SOURCE(source, model, class, NULL)
        *LIST_ADD(list) = source;
    return list;
}

static const char *uv_set_of(struct fbx_object *texture)
{
    return texture ? property_text(texture, "UVSet") : "";
}

/* A mesh carries two sets: its first, and its second unless a texture names a later one. */
static void choose_uv_sets(struct geometry *geometry)
{
    struct lookup named = {0};
    FOR_EACH_SOURCE(material, geometry->object->instances.items[0]->model, "Material", NULL) {
        struct surface surface = {.material = material};
        surface_find_textures(&surface);
        for (int map = 0; map < MAP_COUNT; map++)
            if (*uv_set_of(surface.textures[map]))
                *lookup_entry(&named, uv_set_of(surface.textures[map]),
                              strlen(uv_set_of(surface.textures[map]))) = 0;
    }
    struct element *sets[2] = {0};
    bool second_is_named = false;
    FOR_EACH_CHILD(set, geometry->object->element, "LayerElementUV") {
        const char *name = child_text(set, "Name");
        bool is_named = lookup_find(&named, name, strlen(name)) != NOT_FOUND;
        if (!sets[0]) {
            sets[0] = set;
        } else if (!sets[1] || (is_named && !second_is_named)) {
            sets[1] = set;
            second_is_named = is_named;
        } else if (is_named) {
            warn("a mesh may have two uv sets, so the first stands in for %s", name);
        }
    }
    lookup_free(&named);
    for (int i = 0; i < 2; i++) {
        geometry->uvs[i] = layer_of(&geometry->polygons, sets[i], "UV", "UVIndex", 2);
        geometry->uv_names[i] = child_text(sets[i], "Name");
    }
}

/* Files before version 6 keep normals and materials in the model itself. */
static const struct element *layer_element(const struct element *geometry, const char *name)
{
    const struct element *layer = element_child(geometry, name);
    return layer ? layer : geometry;
}

static void read_layers(struct geometry *geometry)
{
    const struct element *element = geometry->object->element;
    const struct polygons *polygons = &geometry->polygons;
    geometry->normals =
        layer_of(polygons, layer_element(element, "LayerElementNormal"), "Normals", "NormalsIndex", 3);
    geometry->materials =
        layer_of(polygons, layer_element(element, "LayerElementMaterial"), "Materials", NULL, 1);
    if (strcmp(child_text(element, "MaterialAssignation"), "ByPolygon") == 0)
        geometry->materials.mapping = BY_POLYGON;
    geometry->colors =
        layer_of(polygons, element_child(element, "LayerElementColor"), "Colors", "ColorIndex", 4);
    geometry->holes = layer_of(polygons, element_child(element, "LayerElementHole"), "Hole", NULL, 1);
    for (int map = 0; map < MAP_COUNT; map++)
        if (texture_layers[map])
            geometry->textures[map] =
                layer_of(polygons, element_child(element, texture_layers[map]), "TextureId", NULL, 1);
    choose_uv_sets(geometry);
}

static vec3 vec3_of(const double *numbers)
{
    return (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

static struct corner corner_at(const struct geometry *geometry, struct place place)
{
    struct corner corner = {.position = (uint32_t)place.point};
    const double *value;
    if ((value = layer_at(&geometry->normals, place))) {
        corner.has |= HAS_NORMAL;
        corner.normal = vec3_of(value);
        if (geometry->morph->at_rest)
            corner.normal = vec3_add(corner.normal, geometry->morph->at_rest[place.point][1]);
    }
    if ((value = layer_at(&geometry->colors, place))) {
        corner.has |= HAS_COLOR;
        corner.color = vec3_of(value);
    }
    for (int set = 0; set < 2; set++)
        if ((value = layer_at(&geometry->uvs[set], place))) {
            corner.has |= set ? HAS_UV2 : HAS_UV;
            memcpy(set ? corner.uv2 : corner.uv, (float[2]){(float)value[0], (float)value[1]},
                   sizeof corner.uv);
        }
    return corner;
}

/* -1 where the layer chooses nothing. */
static int choice_at(const struct layer *layer, struct place place)
{
    const double *value = layer_at(layer, place);
    return value && *value >= 0 && *value < INT32_MAX ? (int)*value : -1;
}

static void note_new_piece(struct geometry *geometry, struct place first)
{
    while (geometry->pieces.count < geometry->mesh.pieces.count)
        LIST_ADD(geometry->pieces)->first = first;
}

static void add_polygons(struct geometry *geometry, bool are_lines)
{
    const struct polygons *polygons = &geometry->polygons;
    LIST(struct corner) corners = {0};
    for (size_t start = 0, end, polygon = 0; start < polygons->corners.count; start = end, polygon++) {
        end = polygon_end(polygons, start);
        struct place first = {polygon, start, corner_point(polygons, start)};
        if (choice_at(&geometry->holes, first) > 0)
            continue;
        corners.count = 0;
        for (size_t i = start; i < end; i++)
            *LIST_ADD(corners) = corner_at(geometry, (struct place){polygon, i, corner_point(polygons, i)});
        geometry->mesh.material = max_int(choice_at(&geometry->materials, first), 0);
        geometry->mesh.group = choice_at(&geometry->textures[MAP_COLOR], first);
        /* Blender 2.7 lists loose edges last, as pairs with no mark of an end. */
        if (geometry->from_blender && polygons->corners.items[end - 1] >= 0)
            for (size_t i = 0; i + 1 < corners.count; i += 2)
                polygon_mesh_add_line(&geometry->mesh, corners.items + i, 2);
        else if (are_lines || corners.count == 2)
            polygon_mesh_add_line(&geometry->mesh, corners.items, corners.count);
        else
            polygon_mesh_add_face(&geometry->mesh, corners.items, corners.count);
        note_new_piece(geometry, first);
    }
    LIST_FREE(corners);
}

static void add_positions(struct geometry *geometry, struct numbers points)
{
    /* A deformed mesh is posed about its own origin. */
    geometry->mesh.has_origin = geometry->skinning.points || geometry->morph->offsets.count;
    for (size_t i = 0; i < geometry->polygons.point_count; i++) {
        const double *point = points.items + 3 * i;
        vec3 move = geometry->morph->at_rest ? geometry->morph->at_rest[i][0] : (vec3){0};
        polygon_mesh_add_position(&geometry->mesh,
                                  (double[3]){point[0] + move.x, point[1] + move.y, point[2] + move.z});
    }
}

static void build(struct fbx_scene *scene, struct geometry *geometry, bool as_points)
{
    const struct element *element = geometry->object->element;
    bool are_lines = element_child(element, "PointsIndex");
    struct numbers points = child_numbers(element, are_lines ? "Points" : "Vertices");
    geometry->polygons = polygons_of(element);
    geometry->polygons.point_count = points.count / 3;
    if (are_lines)
        geometry->polygons.corners = child_numbers(element, "PointsIndex");
    geometry->morph = morph_read(scene, geometry->object, points.count / 3);
    geometry->skinning = skinning_read(geometry->object, points.count / 3);
    add_positions(geometry, points);
    read_layers(geometry);
    struct layer smoothed = {0};
    if (!geometry->normals.values.count)
        geometry->normals = smoothed = smoothed_normals(&geometry->polygons, geometry->mesh.positions.items);
    add_polygons(geometry, are_lines);
    for (size_t i = 0; as_points && i < geometry->polygons.point_count; i++) {
        struct corner corner = corner_at(geometry, (struct place){.corner = i, .point = i});
        polygon_mesh_add_point(&geometry->mesh, &corner);
    }
    note_new_piece(geometry, (struct place){0});
    free((void *)smoothed.values.items);
}

static struct surface surface_of(const struct geometry *geometry, size_t piece, const object_list *materials,
                                 const object_list *textures)
{
    size_t slot = (size_t)geometry->mesh.pieces.items[piece].material;
    struct surface surface = {
        .material = materials->count ? materials->items[slot < materials->count ? slot : 0] : NULL};
    for (int map = 0; map < MAP_COUNT; map++) {
        int choice = choice_at(&geometry->textures[map], geometry->pieces.items[piece].first);
        if (choice >= 0 && (size_t)choice < textures->count)
            surface.textures[map] = texture_with_file(textures->items[choice]);
    }
    surface_find_textures(&surface);
    for (int map = 0; map < MAP_COUNT; map++) {
        const char *set = uv_set_of(surface.textures[map]);
        if (*set && strcmp(set, geometry->uv_names[1]) == 0 && strcmp(set, geometry->uv_names[0]) != 0)
            surface.second_uvs |= 1u << map;
    }
    return surface;
}

static void send_instance(struct fbx_scene *scene, struct geometry *geometry, const struct node *node)
{
    object_list materials = sources_of(node->model, "Material"), textures = {0};
    for (size_t i = 0; i < node->model->sources.count; i++) {
        struct fbx_object *source = node->model->sources.items[i].source;
        if (object_is(source, "Texture", NULL) || object_is(source, "LayeredTexture", NULL))
            *LIST_ADD(textures) = source;
    }
    bool skinned = geometry->skinning.points;
    for (size_t i = 0; i < geometry->pieces.count; i++) {
        struct surface surface = surface_of(geometry, i, &materials, &textures);
        int material = surface_send(scene, &surface);
        int *sent = &geometry->pieces.items[i].meshes[material_is_textured(material)];
        if (!*sent || skinned) {
            struct mesh_arrays arrays =
                polygon_mesh_gather(&geometry->mesh, &geometry->mesh.pieces.items[i], material);
            int skin = skinned ? skinning_send(&geometry->skinning, node, &arrays) : NO_SKIN;
            morph_send(geometry->morph, &arrays);
            *sent = send_mesh(&arrays, skin) + 1;
            mesh_arrays_free(&arrays);
        }
        send_part(node->inner, *sent - 1, material);
        scene->part_count++;
    }
    LIST_FREE(materials);
    LIST_FREE(textures);
}

static void send_geometry(struct fbx_scene *scene, struct fbx_object *object, bool as_points)
{
    struct geometry geometry = {.object = object,
                                .from_blender = scene->document.exporter >= EXPORTER_OLD_BLENDER};
    build(scene, &geometry, as_points);
    for (size_t i = 0; i < object->instances.count; i++)
        send_instance(scene, &geometry, object->instances.items[i]);
    if (first_source(object, "Deformer", "VertexCacheDeformer"))
        warn("the vertex cache of %s is not read", object->instances.items[0]->model->name);
    polygon_mesh_free(&geometry.mesh);
    LIST_FREE(geometry.pieces);
    morph_release(geometry.morph);
    skinning_free(&geometry.skinning);
    element_release(object->element);
}

/* Bare points are drawn only by a file that has nothing else. */
void meshes_send(struct fbx_scene *scene)
{
    object_list geometries = {0};
    for (size_t i = 0; i < scene->nodes.count; i++) {
        struct node *node = scene->nodes.items[i];
        if (!node_is_drawn(scene, node))
            continue;
        if (!node->geometry->instances.count)
            *LIST_ADD(geometries) = node->geometry;
        *LIST_ADD(node->geometry->instances) = node;
    }
    for (int as_points = 0; as_points <= 1 && !scene->part_count; as_points++)
        for (size_t i = 0; i < geometries.count; i++)
            send_geometry(scene, geometries.items[i], as_points);
    LIST_FREE(geometries);
}
