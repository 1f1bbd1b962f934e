/* Collada 1.4 and 1.5: the scene's nodes, and what stands at them. Models come out in metres. */
#include "api/importer/collada/reader.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"

#include <ctype.h>

enum { MAX_NESTING = 2000 };

static struct affine transform_of_node(const struct dom_element *node)
{
    struct affine whole = affine_identity();
    for (struct dom_element *child = node->first_child; child; child = child->next) {
        if (!transform_width(child))
            continue;
        struct numbers numbers = dom_numbers(child);
        if (numbers.count < transform_width(child))
            fail("a <%s> has %zu numbers where it needs %zu", child->name, numbers.count,
                 transform_width(child));
        struct affine own = transform_of(child, numbers.items);
        whole = affine_multiply(&whole, &own);
    }
    return whole;
}

static void note_name(struct collada *collada, const char *name, int number)
{
    int *known = lookup_entry(&collada->nodes_by_name, name, strlen(name));
    *known = *known == NOT_FOUND ? number : *known;
}

static int send_own_node(struct collada *collada, struct dom_element *node, int parent)
{
    struct affine transform = transform_of_node(node);
    struct link_record link = collada_link(&transform, parent);
    const char *name = dom_attribute(node, "name");
    int number = send_node(&link, *name ? name : dom_attribute(node, "id"));
    struct collada_node *made = node->made = node->made ? node->made : allocate(1, sizeof *made);
    *LIST_ADD(made->numbers) = number;
    note_name(collada, dom_attribute(node, "sid"), number);
    note_name(collada, name, number);
    return number;
}

static void send_children(struct collada *collada, const struct dom_element *parent, int number, int depth)
{
    if (depth > MAX_NESTING)
        fail("its nodes contain themselves, or nest more than %d deep", MAX_NESTING);
    for (struct dom_element *child = parent->first_child; child; child = child->next) {
        struct dom_element *node = dom_is(child, "node") ? child : NULL;
        if (dom_is(child, "instance_geometry") || dom_is(child, "instance_controller"))
            *LIST_ADD(collada->instances) = (struct instance){child, number};
        else if (dom_is(child, "instance_camera") || dom_is(child, "instance_light"))
            collada_fixture_send(collada, child, number);
        else if (dom_is(child, "instance_node") &&
                 !(node = dom_follow(&collada->document, child, "url", "node")))
            warn("the node %s is not in the file", dom_attribute(child, "url"));
        if (node)
            send_children(collada, node, send_own_node(collada, node, number), depth + 1);
    }
}

/* Returns the node that scales to metres. It is none of the file's, since an animation may move those. */
static int send_root(struct collada *collada, const struct dom_element *asset)
{
    int axis = toupper((unsigned char)*dom_text(dom_child(asset, "up_axis")));
    send_up(axis == 'Z' ? UP_Z : axis == 'X' ? UP_X : UP_Y);
    char *unit = copy_text(dom_attribute(dom_child(asset, "unit"), "meter"));
    unit[strcspn(unit, ",")] = strchr(unit, ',') ? '.' : '\0';
    double metres;
    if (!text_number(&unit, &metres) || !(metres > 0 && isfinite(metres)))
        metres = 1;
    send_unit(collada->metres = metres);
    struct link_record link = link_scaled(NO_NODE, metres);
    return send_node(&link, "");
}

void collada_read(struct content file, const char *name)
{
    (void)name;
    struct collada collada = {0};
    dom_parse(&collada.document, file);
    const struct dom_element *root = collada.document.root;
    collada.transparency_inverted = collada_inverts_transparency(root);
    const struct dom_element *chosen = dom_child(dom_child(root, "scene"), "instance_visual_scene");
    const struct dom_element *scene = dom_follow(&collada.document, chosen, "url", "visual_scene");
    if (!scene && !(scene = dom_below(root, "visual_scene")))
        fail("it has no visual scene");
    send_children(&collada, scene, send_root(&collada, dom_child(root, "asset")), 0);
    for (size_t i = 0; i < collada.instances.count; i++)
        collada_instance_send(&collada, &collada.instances.items[i]);
    collada_animations_send(&collada);
}
