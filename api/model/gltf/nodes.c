/* The node hierarchy. Every node is placed, since a joint may lie outside the scene, but only those in the
 * scene draw. The walk keeps its own stack, so depth costs nothing. */
#include "api/model/gltf/reader.h"

struct link {
    int parent; /* in the file, or -1 */
    bool in_scene, hidden;
};

struct hierarchy {
    int count;
    struct link *links;
    int *order; /* the file's index of each of the asset's nodes */
    struct rig_node *rest;
};

static bool link_children(struct gltf *gltf, struct hierarchy *tree)
{
    for (int i = 0; i < tree->count; i++)
        tree->links[i].parent = -1;
    for (int i = 0; i < tree->count; i++) {
        const json_t *children = gltf_array(gltf, gltf_item(gltf, "nodes", i), "children");
        for (size_t k = 0; k < json_array_size(children) && gltf_ok(gltf); k++) {
            int child = gltf_as_index(gltf, json_array_get(children, k), "nodes");
            if (child >= 0 && tree->links[child].parent >= 0)
                (void)GLTF_FAIL(
                    gltf, "nodes[%d] is already a child of nodes[%d]; nodes must form a tree, with no cycle",
                    child, tree->links[child].parent);
            else if (child >= 0)
                tree->links[child].parent = i;
        }
        if (!gltf_ok_at(gltf, "nodes", i))
            return false;
    }
    return true;
}

/* The default scene, or else the first; a file with none shows all its nodes. */
static bool mark_scene(struct gltf *gltf, struct hierarchy *tree)
{
    if (!json_array_size(gltf_array(gltf, gltf->root, "scenes"))) {
        for (int i = 0; i < tree->count; i++)
            tree->links[i].in_scene = true;
        return gltf_ok(gltf);
    }
    int scene = max_int(gltf_index(gltf, gltf->root, "scene", "scenes"), 0);
    if (!gltf_ok(gltf))
        return false;
    const json_t *roots = gltf_array(gltf, gltf_item(gltf, "scenes", scene), "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        int root = gltf_as_index(gltf, json_array_get(roots, i), "nodes");
        if (root >= 0)
            tree->links[root].in_scene = true;
    }
    return gltf_ok_at(gltf, "scenes", scene);
}

/* Depth first, which is the order that ties between draws keep. */
static bool order_nodes(struct gltf *gltf, struct hierarchy *tree)
{
    int *stack = SCRATCH_NEW(&gltf->brief, int, (size_t)tree->count), height = 0, placed = 0;
    if (!stack)
        return false;
    for (int i = tree->count - 1; i >= 0; i--) {
        gltf->nodes[i] = -1;
        if (tree->links[i].parent < 0)
            stack[height++] = i;
    }
    while (height) {
        int index = stack[--height];
        gltf->nodes[index] = placed;
        tree->order[placed++] = index;
        const json_t *children = gltf_array(gltf, gltf_item(gltf, "nodes", index), "children");
        for (size_t k = json_array_size(children); k > 0; k--)
            stack[height++] = gltf_as_index(gltf, json_array_get(children, k - 1), "nodes");
    }
    for (int i = 0; i < tree->count; i++)
        if (gltf->nodes[i] < 0)
            return GLTF_FAIL(gltf, "the ancestors of nodes[%d] form a cycle", i);
    return true;
}

static struct affine read_transform(struct gltf *gltf, const json_t *node, struct placement *placement)
{
    *placement = (struct placement){.rotation[3] = 1, .scale = {1, 1, 1}};
    gltf_numbers(gltf, node, "translation", placement->translation, 3);
    gltf_numbers(gltf, node, "rotation", placement->rotation, 4);
    gltf_numbers(gltf, node, "scale", placement->scale, 3);
    struct affine transform = affine_of_placement(placement);
    double columns[16];
    if (gltf_numbers(gltf, node, "matrix", columns, 16))
        for (int i = 0; i < 12; i++)
            transform.m[i % 3][i / 3] = columns[i / 3 * 4 + i % 3];
    return transform;
}

static bool place_node(struct gltf *gltf, struct hierarchy *tree, int place)
{
    int index = tree->order[place];
    const json_t *node = gltf_item(gltf, "nodes", index);
    struct link *link = &tree->links[index];
    link->hidden = !gltf_flag(gltf, gltf_extension(gltf, node, "KHR_node_visibility"), "visible", true);
    if (link->parent >= 0) {
        link->in_scene |= tree->links[link->parent].in_scene;
        link->hidden |= tree->links[link->parent].hidden;
    }
    struct affine to_parent = read_transform(gltf, node, &tree->rest[place].placement);
    asset_add_node(gltf->builder, link->parent < 0 ? -1 : gltf->nodes[link->parent], &to_parent,
                   json_string_value(json_object_get(node, "name")));
    return gltf_ok_at(gltf, "nodes", index);
}

static bool fill_node(struct gltf *gltf, struct hierarchy *tree, int place)
{
    int index = tree->order[place];
    const json_t *node = gltf_item(gltf, "nodes", index);
    const struct link *link = &tree->links[index];
    if (link->in_scene && gltf_add_camera(gltf, node, place) && !link->hidden &&
        gltf_add_light(gltf, node, place))
        gltf_add_mesh(gltf, node, place, &tree->rest[place].weights);
    return gltf_ok_at(gltf, "nodes", index);
}

/* A file that is only a library of meshes shows them all. */
static bool add_loose_meshes(struct gltf *gltf)
{
    int count = gltf_count(gltf, "meshes");
    struct rig_node *rest = asset_take(gltf->builder, (size_t)count, sizeof *rest);
    struct affine identity = affine_identity();
    gltf->rig->nodes = rest;
    gltf->rig->node_count = count;
    for (int i = 0; rest && i < count && gltf_ok(gltf); i++) {
        json_t *node = json_pack("{si}", "mesh", i);
        if (asset_add_node(gltf->builder, -1, &identity, NULL) >= 0)
            gltf_add_mesh(gltf, node, i, &rest[i].weights);
        json_decref(node);
    }
    return gltf_ok(gltf);
}

bool gltf_add_nodes(struct gltf *gltf)
{
    struct hierarchy tree = {.count = gltf_count(gltf, "nodes")};
    if (!tree.count)
        return add_loose_meshes(gltf);
    tree.links = SCRATCH_NEW(&gltf->builder->scratch, struct link, (size_t)tree.count);
    tree.order = SCRATCH_NEW(&gltf->builder->scratch, int, (size_t)tree.count);
    tree.rest = asset_take(gltf->builder, (size_t)tree.count, sizeof *tree.rest);
    gltf->rig->nodes = tree.rest;
    gltf->rig->node_count = tree.count;
    bool added =
        gltf_ok(gltf) && link_children(gltf, &tree) && mark_scene(gltf, &tree) && order_nodes(gltf, &tree);
    for (int place = 0; added && place < tree.count; place++)
        added = load_continues(gltf->load) && place_node(gltf, &tree, place);
    for (int place = 0; added && place < tree.count; place++)
        added = load_continues(gltf->load) && fill_node(gltf, &tree, place);
    return added;
}
