/* Geometry at a node, directly or through skin and morph controllers. */
#include "api/importer/collada/reader.h"

#include <stdlib.h>

/* What is made of a <geometry> or a <controller>. */
struct drawable {
    struct geometry *geometry;
    struct dom_element *skin; /* or NULL */
    int (*meshes)[2];         /* each piece's number plus 1, without a colour map and with one */
};

struct vertex_influences {
    struct influence_record of[VERTEX_INFLUENCES];
};

struct bound_skin {
    struct link_record *joints; /* the first stands for the bind shape, and holds what no other does */
    uint32_t joint_count;
    struct vertex_influences *influences; /* by position */
};

static struct drawable *drawable_of(struct collada *collada, struct dom_element *element)
{
    if (element->made)
        return element->made;
    struct drawable *drawable = element->made = allocate(1, sizeof *drawable);
    struct dom_element *source = element;
    drawable->skin = dom_child(source, "skin");
    if (drawable->skin)
        source = dom_find(&collada->document, "geometry", dom_attribute(drawable->skin, "source"));
    struct dom_element *morph = dom_child(source, "morph");
    if (morph)
        source = dom_find(&collada->document, "geometry", dom_attribute(morph, "source"));
    if (!dom_is(source, "geometry"))
        warn("the controller %s has no geometry", dom_attribute(element, "id"));
    drawable->geometry = collada_geometry_read(collada, source, morph, drawable->skin);
    drawable->meshes = allocate(drawable->geometry->mesh.pieces.count, sizeof *drawable->meshes);
    return drawable;
}

static int first_number(const struct dom_element *node)
{
    const struct collada_node *made = dom_is(node, "node") ? node->made : NULL;
    return made ? made->numbers.items[0] : NOT_FOUND;
}

static int joint_below(struct dom_element *root, const char *sid)
{
    if (first_number(root) == NOT_FOUND)
        return NOT_FOUND;
    struct lookup *joints = &((struct collada_node *)root->made)->joints;
    for (const struct dom_element *node = joints->tree ? NULL : root; node; node = dom_walk(node, root)) {
        const char *own = dom_attribute(node, "sid");
        int *number = lookup_entry(joints, own, strlen(own));
        *number = *number == NOT_FOUND ? first_number(node) : *number;
    }
    return lookup_find(joints, sid, strlen(sid));
}

/* A joint is named by its sid within one of the instance's skeletons, or else by whatever name matches. */
static int find_joint(struct collada *collada, const struct dom_element *instance, const char *name)
{
    int number = NOT_FOUND;
    FOR_EACH_CHILD(skeleton, instance, "skeleton")
        if ((number = joint_below(dom_find(&collada->document, "node", dom_text(skeleton)), name)) !=
            NOT_FOUND)
            return number;
    number = first_number(dom_find(&collada->document, "node", name));
    return number != NOT_FOUND ? number : lookup_find(&collada->nodes_by_name, name, strlen(name));
}

static void bind_joints(struct collada *collada, const struct instance *instance, struct dom_element *skin,
                        struct bound_skin *bound)
{
    const struct dom_element *inputs = dom_child(skin, "joints");
    struct words names = collada_words(collada_input(collada, inputs, "JOINT"));
    struct source inverses = collada_source(collada, collada_input(collada, inputs, "INV_BIND_MATRIX"));
    struct affine bind_shape = transform_of_matrix(dom_numbers(dom_child(skin, "bind_shape_matrix")));
    bound->joint_count = (uint32_t)names.count + 1;
    bound->joints = allocate(bound->joint_count, sizeof *bound->joints);
    bound->joints[0] = collada_link(&bind_shape, instance->node);
    for (size_t i = 0; i < names.count; i++) {
        int node = find_joint(collada, instance->element, names.items[i]);
        struct affine inverse = affine_identity();
        for (size_t k = 0; i < inverses.count && inverses.width >= 12 && k < 12; k++)
            inverse.m[k / 4][k % 4] = source_number(&inverses, i, k);
        inverse = affine_multiply(&inverse, &bind_shape);
        bound->joints[i + 1] = node == NOT_FOUND ? bound->joints[0] : collada_link(&inverse, node);
    }
}

/* A vertex keeps its strongest influences. */
static void add_influence(struct vertex_influences *influences, struct influence_record added)
{
    struct influence_record *weakest = influences->of;
    for (int i = 1; i < VERTEX_INFLUENCES; i++)
        weakest = influences->of[i].weight < weakest->weight ? &influences->of[i] : weakest;
    if (added.weight > weakest->weight)
        *weakest = added;
}

static void bind_weights(struct collada *collada, const struct drawable *drawable, struct bound_skin *bound)
{
    const struct dom_element *element = dom_child(drawable->skin, "vertex_weights");
    struct source weights = collada_source(collada, collada_input(collada, element, "WEIGHT"));
    size_t joint_offset = dom_whole(dom_with(element, "input", "semantic", "JOINT"), "offset", 0);
    size_t weight_offset = dom_whole(dom_with(element, "input", "semantic", "WEIGHT"), "offset", 1);
    size_t stride = 1 + (joint_offset > weight_offset ? joint_offset : weight_offset);
    struct numbers counts = dom_numbers(dom_child(element, "vcount"));
    struct numbers pairs = dom_numbers(dom_child(element, "v"));
    size_t positions = drawable->geometry->mesh.positions.count, at = 0;
    bound->influences = allocate(positions, sizeof *bound->influences);
    for (size_t vertex = 0; vertex < positions && vertex < counts.count; vertex++) {
        for (size_t i = 0; (double)i < counts.items[vertex] && at + stride <= pairs.count;
             i++, at += stride) {
            uint32_t weight = checked_index(pairs.items[at + weight_offset], weights.count, "weight");
            add_influence(&bound->influences[vertex],
                          (struct influence_record){
                              checked_index(pairs.items[at + joint_offset] + 1, bound->joint_count, "joint"),
                              (float)source_number(&weights, weight, 0)});
        }
    }
}

static int send_skinned_piece(struct polygon_mesh *mesh, const struct piece *piece, int material,
                              const struct bound_skin *bound)
{
    struct mesh_arrays arrays = polygon_mesh_gather(mesh, piece, material);
    struct vertex_influences *influences = allocate(arrays.vertex_count, sizeof *influences);
    for (size_t i = 0; i < arrays.vertex_count; i++)
        influences[i] = bound->influences[arrays.sources[i]];
    int skin = send_skin((struct skin_record){bound->joint_count, arrays.vertex_count}, bound->joints,
                         (const void *)influences);
    int number = send_mesh(&arrays, skin);
    free(influences);
    mesh_arrays_free(&arrays);
    return number;
}

/* The <instance_material> of each slot, or NULL. */
static const struct dom_element **find_bindings(const struct dom_element *instance,
                                                const struct geometry *geometry)
{
    const struct dom_element **bindings = allocate(geometry->slots.count, sizeof(struct dom_element *));
    const struct dom_element *common = dom_child(dom_child(instance, "bind_material"), "technique_common");
    FOR_EACH_CHILD(binding, common, "instance_material") {
        const char *symbol = dom_attribute(binding, "symbol");
        int slot = lookup_find(&geometry->slots_by_symbol, symbol, strlen(symbol));
        if (slot != NOT_FOUND)
            bindings[slot] = binding;
    }
    if (geometry->slots.count == 1 && !bindings[0])
        bindings[0] = dom_child(common, "instance_material");
    return bindings;
}

void collada_instance_send(struct collada *collada, const struct instance *instance)
{
    const char *kind = instance->element->name + strlen("instance_");
    struct dom_element *element = dom_follow(&collada->document, instance->element, "url", kind);
    if (!element) {
        warn("the %s %s is not in the file", kind, dom_attribute(instance->element, "url"));
        return;
    }
    struct drawable *drawable = drawable_of(collada, element);
    struct geometry *geometry = drawable->geometry;
    struct bound_skin bound = {0};
    if (drawable->skin) {
        bind_joints(collada, instance, drawable->skin, &bound);
        bind_weights(collada, drawable, &bound);
    }
    const struct dom_element **bindings = find_bindings(instance->element, geometry);
    for (size_t i = 0; i < geometry->mesh.pieces.count; i++) {
        const struct piece *piece = &geometry->mesh.pieces.items[i];
        int material =
            collada_material_for(collada, bindings[piece->material], &geometry->slots.items[piece->material]);
        if (bound.influences) {
            send_part(NO_NODE, send_skinned_piece(&geometry->mesh, piece, material, &bound), material);
            continue;
        }
        int *mesh = &drawable->meshes[i][material_is_textured(material)];
        if (!*mesh)
            *mesh = 1 + polygon_mesh_send_piece(&geometry->mesh, piece, material);
        send_part(instance->node, *mesh - 1, material);
    }
    free(bindings);
    free(bound.joints);
    free(bound.influences);
}
