#include "api/scene/contents/objects.h"

#include "api/scene/contents/parts.h"
#include "api/scene/materials/materials.h"
#include "api/scene/reading/transforms.h"
#include "api/scene/resources/meshes.h"
#include "api/scene/resources/textures.h"
#include "api/scene/settings/looks.h"

enum { MAX_ID = (1 << 24) - 1 };

struct object_keys {
    const char *name, *variant;
    struct node mesh, model, material, children, lightmap, animation, camera, materials, nodes, wireframe;
    vec3 position, scale;
    vec4 rotation, color;
    float point_size;
    mat4 matrix;
    int label;
    bool cast_shadows, receive_shadows, vertex_colors, lights;
    enum up_axis up;
};

struct lightmap_keys {
    struct node texture;
    enum lightmap_encoding encoding;
};

static const struct key object_keys[] = {
    {KEY(object_keys, name, TEXT),
     .summary = "Its name in `/v1/explain`; its place, like `objects/3`, if left out."},
    {KEY(object_keys, mesh, NODE), .form = "mesh_name|mesh",
     .summary = "One of `meshes`, a primitive or a mesh."},
    {KEY(object_keys, model, NODE), .form = "file", .summary = "A model file, in place of `mesh`."},
    {KEY(object_keys, material, NODE), .form = "material_reference",
     .summary = "One of `materials`, or a material. On a model it replaces every material. On a group it "
                "serves the descendants that have none."},
    {KEY(object_keys, position, VECTOR3), ANY_COORDINATE, DEFAULT(0, 0, 0),
     .summary = "In its parent's space."},
    {KEY(object_keys, rotation, VECTOR4), ROTATION_KEY, DEFAULT(0, 0, 0, 1),
     .summary = "Euler angles [x, y, z], applied about Z, then X, then Y; or a quaternion [x, y, z, w]."},
    {KEY(object_keys, scale, VECTOR3), SCALE_KEY, DEFAULT(1, 1, 1),
     .summary = "One factor or three; a negative one mirrors."},
    {KEY(object_keys, matrix, CUSTOM), MATRIX_KEY,
     .summary = "In place of those three: its transform to its parent's space, as 16 numbers row by row or "
                "as four rows."},
    {KEY(object_keys, label, INTEGER), RANGE(0, UINT16_MAX),
     .summary = "Its class in the `label` buffer. Left out, it is its parent's, or 0."},
    {KEY(object_keys, children, NODE), .form = "scene_object[]",
     .summary = "Objects that move with it. With no `mesh` or `model`, it is a group."},
    {KEY(object_keys, cast_shadows, FLAG), DEFAULT(true),
     .summary = "False on a group applies to all of it."},
    {KEY(object_keys, receive_shadows, FLAG), DEFAULT(true),
     .summary = "False on a group applies to all of it."},
    {KEY(object_keys, vertex_colors, FLAG), DEFAULT(true),
     .summary = "False ignores them, for a clay render. On a group it applies to all of it."},
    {KEY(object_keys, wireframe, NODE), .form = "boolean|number|wireframe",
     .summary = "Draws its polygons' edges over its surface. A number is their width. On a group it applies "
                "to all of it."},
    {KEY(object_keys, point_size, NUMBER), RANGE(0.5, 100),
     .summary = "The width of a model's points, in pixels. Left out, they fill the gaps between them."},
    {KEY(object_keys, color, COLOR),
     .summary = "Of the parts of a model that have no material of their own."},
    {KEY(object_keys, lightmap, NODE), .form = "texture_reference|lightmap",
     .summary = "Baked light, read on the second uv set."},
    {KEY(object_keys, materials, NODE), .form = "material_reference{}",
     .summary = "By the model's material names; these win over `material`. A name from the scene's "
                "`materials`, or an entry with a `shader`, replaces that material. Any other entry changes "
                "only the keys that it gives."},
    {KEY(object_keys, nodes, NODE), .form = "model_node{}",
     .summary = "By the model's node names, which in OBJ are its objects and groups."},
    {KEY(object_keys, animation, NODE), .form = "string|integer",
     .summary = "The name or index of the model's animation to play at `settings.time`. Left out, the model "
                "stands in its rest pose."},
    {KEY(object_keys, variant, TEXT), .summary = "The name of one of the model's material variants."},
    {KEY(object_keys, up, CHOICE), CHOICES("auto", "y", "z", "x", "-y", "-z", "-x"), DEFAULT(UP_BY_FORMAT),
     .summary = "The model's axis that points up. `auto` follows its format."},
    {KEY(object_keys, lights, FLAG), DEFAULT(false),
     .summary = "Adds the model's own lights to the scene, in place of the studio rig."},
    {KEY(object_keys, camera, NODE), .form = "boolean|string|integer",
     .summary = "Views the scene through a camera of the model: true for its first, or a name or an index."},
};

static const struct key lightmap_keys[] = {
    {KEY(lightmap_keys, texture, NODE), .form = "texture_reference", .required = true,
     .summary = "The baked light."},
    {KEY(lightmap_keys, encoding, CHOICE), CHOICES("dldr", "rgbm"), DEFAULT(LIGHTMAP_DLDR),
     .summary = "`dldr` is twice the colour; `rgbm` is five times the colour times alpha."},
};

const struct key_table object_table = {"scene_object", "A mesh, a model or a group, placed in the scene.",
                                       KEYS(object_keys)};
const struct key_table lightmap_table = {"lightmap", "A lightmap with its encoding.", KEYS(lightmap_keys)};

static bool read_lightmap(struct scene_reading *reading, const struct node *node, struct object *object)
{
    struct lightmap_keys keys = {.texture = *node};
    struct lightmap *lightmap = LOAD_NEW(reading->load, struct lightmap, 1);
    bool has_keys = node_has(node, "texture") || node_has(node, "encoding");
    if (!lightmap || (has_keys && !keys_read(&lightmap_table, node, &keys)))
        return false;
    *lightmap = (struct lightmap){sampler_of(NULL, (vec4){0}), keys.encoding};
    object->lightmap = lightmap;
    /* RGBM's alpha multiplies its colour, as coverage does. */
    int weighting = keys.encoding == LIGHTMAP_RGBM ? TEXTURE_COVERAGE : 0;
    return texture_bind(reading, &keys.texture, texture_color_use(reading) | TEXTURE_STORED | weighting,
                        &lightmap->sampler);
}

static bool read_model(struct scene_reading *reading, const struct object_keys *keys,
                       struct placement *placement)
{
    struct model_options options = {
        .linear = reading->scene.linear,
        .geometry_only = placement->object.material != NULL,
        .want_tangents = placement->object.material && material_has_source(placement->object.material),
        .centred = reading->hints.centre_models,
        .up = keys->up,
        .max_texture_side = reading->hints.max_texture_side,
        .animation_name = json_string_value(keys->animation.json),
        .animation_index = -1,
        .variant = keys->variant,
    };
    if (keys->animation.json && !options.animation_name &&
        !node_integer(&keys->animation, 0, INT32_MAX, &options.animation_index))
        return false;
    if (!parts_read(reading, placement, &options))
        return false;
    const struct file *file =
        reading->hints.model ? reading->hints.model : reading_file(reading, &keys->model, NULL);
    /* The separator cannot occur in UTF-8. */
    const char *choice = reading_format(
        reading, "%d %d %d %s\xff%s", options.geometry_only + 2 * options.want_tangents, options.up,
        options.animation_index, options.animation_name ? options.animation_name : "\xff",
        options.variant ? options.variant : "\xff");
    /* A model with edits is posed for its own object. */
    struct memo key = {.kind = MEMO_MODEL,
                       .variant = options.edit_count ? (int)placement->object.id : 0,
                       .source = file,
                       .name = choice};
    struct memo *memo = file && choice ? reading_memo(reading, key) : NULL;
    if (memo && !memo->value && (memo->value = LOAD_NEW(reading->load, struct model_use, 1)))
        *(struct model_use *)memo->value = (struct model_use){.file = file, .options = options};
    placement->model = memo ? memo->value : NULL;
    return placement->model != NULL;
}

static bool check_kind(const struct node *node, const struct object_keys *keys)
{
    static const char *const model_keys[] = {"animation", "variant", "up",    "lights",    "camera",
                                             "materials", "nodes",   "color", "point_size"};
    if (!keys_exclude(node, "position", "matrix") || !keys_exclude(node, "rotation", "matrix") ||
        !keys_exclude(node, "scale", "matrix"))
        return false;
    if (keys->model.json)
        return !keys->mesh.json || keys_exclude(node, "mesh", "model");
    if (!keys->mesh.json && !keys->children.json)
        return node_fail(node, "needs \"mesh\", \"model\" or \"children\"");
    if (!keys->mesh.json && keys->lightmap.json)
        return node_fail(&keys->lightmap, "needs \"mesh\" or \"model\"");
    for (size_t i = 0; i < COUNT_OF(model_keys); i++) {
        struct node key = node_member(node, model_keys[i]);
        if (key.json)
            return node_fail(&key, "needs \"model\"");
    }
    return true;
}

static bool check_transform(const struct node *node, const mat4 *to_world)
{
    for (int i = 0; i < 12; i++)
        if (!(fabsf(to_world->m[i / 4][i % 4]) <= (float)MAX_COORDINATE))
            return node_fail(node, "has a position or a scale beyond %g once its parents' are applied",
                             MAX_COORDINATE);
    return true;
}

/* `above` holds what the list's objects inherit. */
static bool read_list(struct scene_reading *reading, const struct node *list, const struct placement *above);

static bool read_object(struct scene_reading *reading, struct placement *placement,
                        const struct placement *above)
{
    const struct node *node = &placement->node;
    const struct object *parent = &above->object;
    struct object_keys keys = {.label = parent->label};
    if (!reading_continues(reading) || !keys_read(&object_table, node, &keys) || !check_kind(node, &keys))
        return false;
    mat4 local =
        node_has(node, "matrix") ? keys.matrix : mat4_compose(keys.position, keys.rotation, keys.scale);
    struct object *object = &placement->object;
    *object = (struct object){
        .name = keys.name ? keys.name : reading_name(reading, node),
        .id = (uint32_t)reading->placement_count,
        .label = (uint16_t)keys.label,
        .material = parent->material,
        .point_size = keys.point_size,
        .wireframe = parent->wireframe,
        .to_world = mat4_multiply(&parent->to_world, &local),
        .cast_shadows = keys.cast_shadows && parent->cast_shadows,
        .receive_shadows = keys.receive_shadows && parent->receive_shadows,
    };
    placement->mesh = keys.mesh;
    placement->camera = keys.camera;
    placement->color = keys.color;
    placement->wants_lights = keys.lights;
    placement->ignores_colors = !keys.vertex_colors || above->ignores_colors;
    bool needs_material = keys.material.json || (keys.mesh.json && !object->material);
    if (!object->name || !check_transform(node, &object->to_world) ||
        (needs_material && !(object->material = material_find(reading, &keys.material))) ||
        !wireframe_read(reading->load, &keys.wireframe, &object->wireframe) ||
        (keys.lightmap.json && !read_lightmap(reading, &keys.lightmap, object)) ||
        (keys.model.json && !read_model(reading, &keys, placement)))
        return false;
    if (!keys.children.json)
        return true;
    struct placement inherited = keys.mesh.json || keys.model.json ? *above : *placement;
    inherited.object.to_world = object->to_world;
    inherited.object.label = object->label;
    struct node *children = LOAD_NEW(reading->load, struct node, 1);
    if (children)
        *children = keys.children;
    return children && read_list(reading, children, &inherited);
}

/* `list` outlives the reading, as the placements' nodes lead to it. */
static bool read_list(struct scene_reading *reading, const struct node *list, const struct placement *above)
{
    if (!node_expect_array(list))
        return false;
    for (size_t i = 0; i < json_array_size(list->json); i++) {
        struct placement *placement = &reading->placements[reading->placement_count++];
        placement->node = node_item(list, i);
        if (!read_object(reading, placement, above))
            return false;
    }
    return true;
}

static size_t count_objects(const json_t *list)
{
    size_t count = json_array_size(list);
    for (size_t i = 0; i < json_array_size(list); i++)
        count += count_objects(json_object_get(json_array_get(list, i), "children"));
    return count;
}

bool objects_read(struct scene_reading *reading)
{
    const struct node *list = &reading->sections.objects;
    size_t count = count_objects(list->json);
    if (!READING_LIMIT(reading, max_objects, count, list))
        return false;
    if (count > MAX_ID)
        return node_fail(list, "may hold at most %d objects", MAX_ID);
    struct placement world = {
        .object = {.to_world = mat4_identity(), .cast_shadows = true, .receive_shadows = true}};
    reading->placements = LOAD_NEW(reading->load, struct placement, count + 1);
    if (!reading->placements || !read_list(reading, list, &world) || !meshes_read(reading))
        return false;
    for (struct placement *placement = reading->placements; placement < reading->placements + count;
         placement++)
        if (placement->mesh.json && !(placement->object.mesh = mesh_find(reading, &placement->mesh)))
            return node_blame(&placement->mesh);
    return true;
}
