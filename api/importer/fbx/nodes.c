/* The hierarchy of models: their order, which are drawn, and the file's axes and unit. */
#include "api/importer/fbx/scene.h"

#include <stdlib.h>

enum { MAX_DEPTH = 16384 };

static struct fbx_object *geometry_of(struct fbx_object *model)
{
    struct fbx_object *geometry = first_source(model, "Geometry", NULL);
    bool holds_own = element_child(model->element, "Vertices") || element_child(model->element, "Points") ||
                     strstr(model->kind, "Nurb") || strcmp(model->kind, "Patch") == 0;
    return geometry ? geometry : holds_own ? model : NULL;
}

static void add_node(struct fbx_scene *scene, struct fbx_object *model, struct node *parent)
{
    struct node *node = allocate(1, sizeof *node);
    *node = (struct node){
        .model = model, .parent = parent, .scales = {{1, 1, 1}, {1, 1, 1}}, .shown = true, .visible = true};
    *LIST_ADD(scene->nodes) = model->node = node;
    if (!parent)
        return;
    node->depth = parent->depth + 1;
    if (node->depth > MAX_DEPTH)
        fail("its nodes nest more than %d deep", MAX_DEPTH);
    node->geometry = geometry_of(model);
    node->pivots = pivots_of(model);
    node->shown = property_number(model, "Show", 1) != 0;
    node->inherits_visibility = property_number(model, "Visibility Inheritance", 1) != 0;
}

static void order_models(struct fbx_scene *scene)
{
    struct document *document = &scene->document;
    size_t count = 1;
    for (size_t i = 0; i < document->objects.count; i++) {
        struct fbx_object *object = document->objects.items[i];
        count += object_is(object, "Model", NULL);
        if (object_is(object, "Model", NULL) && !object->parent)
            object_connect(object, document->root, "");
    }
    add_node(scene, document->root, NULL);
    for (size_t i = 0; i < scene->nodes.count; i++) {
        struct node *node = scene->nodes.items[i];
        bool has_levels = object_is(node->model, "Model", "LodGroup") ||
                          first_source(node->model, "NodeAttribute", "LodGroup");
        size_t finest = scene->nodes.count;
        FOR_EACH_SOURCE(child, node->model, "Model", NULL) {
            if (child->parent != node->model || child->node)
                continue;
            add_node(scene, child, node);
            child->node->coarse = has_levels && scene->nodes.count > finest + 1;
        }
    }
    if (scene->nodes.count < count)
        fail("some of its nodes are their own ancestors");
}

/* The n of a name that ends in "_LODn", or -1. */
static long level_named(const char *name, size_t *stem_bytes)
{
    const char *mark = strrchr(name, '_');
    if (!mark || strncasecmp(mark, "_LOD", 4) != 0 || !mark[4] || mark[4 + strspn(mark + 4, "0123456789")])
        return -1;
    *stem_bytes = (size_t)(mark - name);
    return strtol(mark + 4, NULL, 10);
}

/* Unity takes Rock_LOD1 to be a coarser Rock_LOD0. */
static void mark_levels_by_name(struct fbx_scene *scene)
{
    struct lookup finest = {0};
    size_t stem_bytes;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const char *name = scene->nodes.items[i]->model->name;
        if (level_named(name, &stem_bytes) == 0 && !scene->nodes.items[i]->coarse)
            *lookup_entry(&finest, name, stem_bytes) = 0;
    }
    for (size_t i = 0; i < scene->nodes.count; i++) {
        struct node *node = scene->nodes.items[i];
        node->coarse |= level_named(node->model->name, &stem_bytes) > 0 &&
                        lookup_find(&finest, node->model->name, stem_bytes) != NOT_FOUND;
    }
    lookup_free(&finest);
}

/* Only in Maya does a layer reach its members' descendants. */
static void hide_display_layers(const struct document *document)
{
    for (size_t i = 0; i < document->objects.count; i++) {
        const struct fbx_object *layer = document->objects.items[i];
        if (!object_is(layer, "CollectionExclusive", "DisplayLayer") ||
            property_number(layer, "Show", 1) != 0)
            continue;
        FOR_EACH_SOURCE(model, layer, "Model", NULL) {
            model->node->shown = false;
            model->node->hides_children = document->exporter == EXPORTER_MAYA;
        }
    }
}

void nodes_read(struct fbx_scene *scene)
{
    order_models(scene);
    mark_levels_by_name(scene);
    hide_display_layers(&scene->document);
    bool any_shown = false, any_hidden = false;
    for (size_t i = 1; i < scene->nodes.count; i++) {
        struct node *node = scene->nodes.items[i], *parent = node->parent;
        node->coarse |= parent->coarse;
        node->hides_children |= parent->hides_children;
        node->shown &= !node->hides_children;
        node->visible = property_number(node->model, "Visibility", 1) != 0 &&
                        (parent->visible || !node->inherits_visibility);
        if (node->geometry && !node->coarse)
            *(node->shown && node->visible ? &any_shown : &any_hidden) = true;
    }
    scene->shows_hidden = any_hidden && !any_shown;
    if (scene->shows_hidden)
        warn("all of its meshes are hidden, so they are drawn anyway");
}

/* One of the file's axes as a vector; returns its number. */
static int read_axis(const struct fbx_object *settings, const char *name, const char *sign, int usual,
                     double vector[3])
{
    double number = property_number(settings, name, usual);
    int axis = number == 0 ? 0 : number == 1 ? 1 : number == 2 ? 2 : usual;
    vector[axis] = property_number(settings, sign, 1) < 0 ? -1 : 1;
    return axis;
}

/* The daemon turns the up axis to +Y, so that a request's `up` can overrule it. The root does the rest: it
 * scales to metres, and turns or mirrors about that axis so that right and front become +X and +Z. */
static int send_root(struct fbx_scene *scene)
{
    static const enum up_axis ups[2][3] = {{UP_X, UP_Y, UP_Z}, {UP_MINUS_X, UP_MINUS_Y, UP_MINUS_Z}};
    const struct fbx_object *settings = scene->document.settings;
    struct affine axes = {0};
    int right = read_axis(settings, "CoordAxis", "CoordAxisSign", 0, axes.m[0]);
    int up = read_axis(settings, "UpAxis", "UpAxisSign", 1, axes.m[1]);
    int front = read_axis(settings, "FrontAxis", "FrontAxisSign", 2, axes.m[2]);
    memcpy(scene->up, axes.m[1], sizeof scene->up);
    double centimetres = property_number(settings, "UnitScaleFactor", 1);
    scene->metres = (centimetres > 0 ? centimetres : 1) / 100;
    send_up(ups[axes.m[1][up] < 0][up]);
    send_unit(scene->metres);

    struct link_record root = link_scaled(NO_NODE, scene->metres);
    struct affine upright = affine_upright(ups[axes.m[1][up] < 0][up]);
    for (int i = 0; right != up && up != front && front != right && i < 9; i++) {
        double sum = 0;
        for (int k = 0; k < 3; k++)
            sum += upright.m[k][i / 3] * axes.m[k][i % 3];
        root.matrix[i / 3][i % 3] = sum * scene->metres;
    }
    return send_node(&root, "");
}

static int send_placed(const struct placement *placement, int parent, const char *name,
                       struct affine *to_file)
{
    struct affine to_parent = affine_of_placement(placement);
    struct link_record link = link_of(&to_parent, parent);
    *to_file = affine_multiply(to_file, &to_parent);
    return send_node(&link, name);
}

static bool is_uniform(const double scale[3])
{
    return fabs(scale[0] - scale[1]) + fabs(scale[0] - scale[2]) <= 1e-6 * fabs(scale[0]);
}

static void send_inner(const struct fbx_scene *scene, struct node *node)
{
    node->inner = node->own;
    if (!node_is_drawn(scene, node))
        return;
    struct placement placement = geometric_placement(node->model);
    bool moves_mesh = placement.rotation[3] != 1;
    for (int i = 0; i < 3; i++) {
        moves_mesh |= placement.translation[i] != 0 || placement.scale[i] != 1;
        placement.scale[i] *= node->visible || scene->shows_hidden;
    }
    if (moves_mesh || node->visibility_animated)
        node->inner = send_placed(&placement, node->own, "", &(struct affine){0});
}

static void send_model(const struct fbx_scene *scene, struct node *node)
{
    const struct node *parent = node->parent;
    double translation[3], degrees[3], scaling[3], rotation[4];
    property_vector(node->model, "Lcl Translation", 0, translation);
    property_vector(node->model, "Lcl Rotation", 0, degrees);
    property_vector(node->model, "Lcl Scaling", 1, scaling);
    rotation_of_euler(degrees, node->pivots.order, rotation);
    node->scales = scales_of(&node->pivots, &parent->scales, scaling);
    struct local_transform local =
        local_transform_of(&node->pivots, &parent->scales, translation, rotation, scaling);

    bool takes_scale = node->pivots.inheritance != INHERIT_PRODUCT && parent->scale_animated;
    bool split = takes_scale || !is_uniform(local.undo);
    node->scale_animated |= takes_scale;
    node->visibility_animated |= node->inherits_visibility && parent->visibility_animated;
    struct placement outer, own;
    local_transform_split(&local, split, &outer, &own);
    node->to_file = parent->to_file;
    int above = split ? send_placed(&outer, parent->own, "", &node->to_file) : parent->own;
    node->own = send_placed(&own, above, node->model->name, &node->to_file);
    node->outer = split ? above : node->own;
    send_inner(scene, node);
}

void nodes_send(struct fbx_scene *scene)
{
    struct node *root = scene->nodes.items[0];
    root->outer = root->own = root->inner = send_root(scene);
    root->to_file = affine_identity();
    for (size_t i = 1; i < scene->nodes.count; i++)
        send_model(scene, scene->nodes.items[i]);
}
