/* Names need not be unique in a model, so an entry reaches all that have its name. */
#include "api/scene/contents/parts.h"

#include "api/scene/contents/bare_color.h"
#include "api/scene/materials/materials.h"
#include "api/scene/reading/transforms.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_UNSET = -1 };

/* What a node gives its parts, and its descendants unless they say otherwise. */
struct node_look {
    const struct material *material; /* or NULL */
    int label;
};

/* An entry of `nodes` or of `materials`. */
struct named_entry {
    const char *name;
    struct node_look look; /* an entry that only adjusts a material has none */
    bool found;
};

struct named_entries {
    struct node node;
    struct named_entry *items; /* sorted by name */
    size_t count;
};

struct part_changes {
    struct named_entries materials, nodes;
    bool resolved;
    struct node_look *of_nodes;           /* for each of the model's; NULL without `nodes` */
    const struct material **of_materials; /* for each of the model's, or NULL; NULL without `materials` */
};

struct node_keys {
    struct node_edit edit;
    struct node material;
    int label;
};

#define EDIT(field, kind) KEY_AT(node_keys, #field, edit.field, kind)

static const struct key node_keys[] = {
    {EDIT(visible, FLAG),
     .summary = "False hides it, with its lights. True shows it under a node that is hidden here."},
    {KEY(node_keys, material, NODE), .form = "material_reference",
     .summary = "Replaces its materials, whatever the object says of them."},
    {KEY(node_keys, label, INTEGER), RANGE(0, UINT16_MAX), .summary = "Its class in the `label` buffer."},
    {EDIT(position, VECTOR3), ANY_COORDINATE,
     .summary = "In its parent's space, in the file's axes and units."},
    {EDIT(rotation, VECTOR4), ROTATION_KEY, .summary = "About its own origin, written as an object's is."},
    {EDIT(scale, VECTOR3), SCALE_KEY, .summary = "One factor or three."},
};

const struct key_table model_node_table = {
    "model_node",
    "A change to a model's node, which reaches its descendants. `position`, `rotation` and `scale` each take "
    "the place of the node's own, and of its animation's.",
    KEYS(node_keys)};

/* For anything that starts with its name. */
static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool entries_begin(struct load *load, const struct node *object, const char *key,
                          struct named_entries *entries)
{
    entries->node = node_member(object, key);
    return node_expect_object(&entries->node) &&
           (entries->items = LOAD_NEW(load, struct named_entry, json_object_size(entries->node.json) + 1));
}

static bool read_materials(struct scene_reading *reading, struct named_entries *entries)
{
    FOR_EACH_MEMBER(member, &entries->node) {
        struct named_entry *entry = &entries->items[entries->count++];
        entry->name = member.key;
        bool replaces = !json_is_object(member.json) || node_has(&member, "shader");
        if (replaces && !(entry->look.material = material_find(reading, &member)))
            return false;
    }
    qsort(entries->items, entries->count, sizeof *entries->items, compare_names);
    return true;
}

static bool read_nodes(struct scene_reading *reading, struct named_entries *entries,
                       struct model_options *options)
{
    struct node_edit *edits =
        LOAD_NEW(reading->load, struct node_edit, json_object_size(entries->node.json) + 1);
    if (!edits)
        return false;
    FOR_EACH_MEMBER(member, &entries->node) {
        struct node_keys keys = {.edit = {.name = member.key,
                                          .has_visible = node_has(&member, "visible"),
                                          .has_position = node_has(&member, "position"),
                                          .has_rotation = node_has(&member, "rotation"),
                                          .has_scale = node_has(&member, "scale")},
                                 .label = LABEL_UNSET};
        if (!reading_continues(reading) || !keys_read(&model_node_table, &member, &keys))
            return false;
        struct named_entry *entry = &entries->items[entries->count++];
        *entry = (struct named_entry){.name = member.key, .look = {.label = keys.label}};
        if (keys.material.json && !(entry->look.material = material_find(reading, &keys.material)))
            return false;
        if (keys.edit.has_visible || node_edit_moves(&keys.edit))
            edits[options->edit_count++] = keys.edit;
    }
    qsort(entries->items, entries->count, sizeof *entries->items, compare_names);
    qsort(edits, (size_t)options->edit_count, sizeof *edits, compare_names);
    options->edits = edits;
    return true;
}

static bool gives_source(const struct named_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].look.material && material_has_source(entries->items[i].look.material))
            return true;
    return false;
}

bool parts_read(struct scene_reading *reading, struct placement *placement, struct model_options *options)
{
    const struct node *node = &placement->node;
    if (!node_has(node, "materials") && !node_has(node, "nodes"))
        return true;
    struct part_changes *changes = placement->changes = LOAD_NEW(reading->load, struct part_changes, 1);
    if (!changes || !entries_begin(reading->load, node, "materials", &changes->materials) ||
        !entries_begin(reading->load, node, "nodes", &changes->nodes) ||
        !read_materials(reading, &changes->materials) || !read_nodes(reading, &changes->nodes, options))
        return false;
    for (size_t i = 0; i < changes->materials.count; i++)
        options->geometry_only &= changes->materials.items[i].look.material != NULL;
    options->want_tangents |= gives_source(&changes->materials) || gives_source(&changes->nodes);
    return true;
}

static struct named_entry *find_entry(const struct named_entries *entries, const char *name)
{
    struct named_entry *entry =
        name ? bsearch(&name, entries->items, entries->count, sizeof *entries->items, compare_names) : NULL;
    if (entry)
        entry->found = true;
    return entry;
}

static const char *material_name(const struct model *model, int index)
{
    return model->materials[index].name;
}

static const char *node_name(const struct model *model, int index)
{
    return model->nodes[index].name;
}

static bool check_found(const struct named_entries *entries, const char *what, const struct model *model,
                        int count, const char *(*name_at)(const struct model *model, int index))
{
    const struct named_entry *entry = entries->items, *end = entry + entries->count;
    while (entry < end && entry->found)
        entry++;
    if (entry == end)
        return true;
    struct suggestion nearest = {.wrong = entry->name};
    char hint[400] = "the model has ";
    bool has_names = false;
    for (int i = 0; i < count; i++) {
        const char *name = name_at(model, i);
        if (!name || !*name)
            continue;
        suggestion_offer(&nearest, name);
        list_append(hint, sizeof hint, name);
        has_names = true;
    }
    struct node member = node_member(&entries->node, entry->name);
    return node_fail_unknown(&member, what, &nearest, has_names ? hint : "the model names none");
}

static bool resolve_materials(struct scene_reading *reading, const struct model *model,
                              struct part_changes *changes)
{
    changes->of_materials =
        LOAD_NEW(reading->load, const struct material *, (size_t)model->material_count + 1);
    for (int i = 0; changes->of_materials && i < model->material_count; i++) {
        const struct named_entry *entry = find_entry(&changes->materials, material_name(model, i));
        if (!entry)
            continue;
        struct node member = node_member(&changes->materials.node, entry->name);
        const struct material *material = entry->look.material;
        if (!material)
            material = material_adjust_preset(reading, &model->materials[i], &member);
        else if (model->materials[i].double_sided)
            material = material_two_sided(reading, material);
        if (!(changes->of_materials[i] = material))
            return false;
    }
    return changes->of_materials &&
           check_found(&changes->materials, "material", model, model->material_count, material_name);
}

static bool resolve_nodes(struct scene_reading *reading, const struct model *model,
                          struct part_changes *changes)
{
    struct node_look *looks = changes->of_nodes =
        LOAD_NEW(reading->load, struct node_look, (size_t)model->node_count + 1);
    for (int i = 0; looks && i < model->node_count; i++) {
        const struct named_entry *entry = find_entry(&changes->nodes, node_name(model, i));
        int parent = model->nodes[i].parent;
        looks[i] = parent < 0 ? (struct node_look){.label = LABEL_UNSET} : looks[parent];
        if (entry && entry->look.material)
            looks[i].material = entry->look.material;
        if (entry && entry->look.label != LABEL_UNSET)
            looks[i].label = entry->look.label;
    }
    return looks && check_found(&changes->nodes, "node", model, model->node_count, node_name);
}

bool parts_resolve(struct scene_reading *reading, const struct placement *placement)
{
    struct part_changes *changes = placement->changes;
    const struct model *model = placement->model->model;
    bare_color_check(placement);
    if (!changes || changes->resolved)
        return true;
    changes->resolved = true;
    return reading_continues(reading) &&
           (!changes->materials.count || resolve_materials(reading, model, changes)) &&
           (!changes->nodes.count || resolve_nodes(reading, model, changes));
}

/* The node's, else the one given for its material's name, else the object's, else the model's own. */
static const struct material *material_of(struct scene_reading *reading, const struct placement *placement,
                                          const struct model_part *part, const struct material *of_node)
{
    const struct part_changes *changes = placement->changes;
    const struct model_use *use = placement->model;
    const struct model_material *preset = &use->model->materials[part->material];
    if (!of_node && changes && changes->of_materials && changes->of_materials[part->material])
        return changes->of_materials[part->material];
    const struct material *given = of_node ? of_node : placement->object.material;
    if (given)
        return preset->double_sided ? material_two_sided(reading, given) : given;
    if (preset->bare && node_has(&placement->node, "color"))
        return bare_color_material(reading, placement, part->material);
    if (!use->materials[part->material])
        use->materials[part->material] = material_from_preset(reading, preset);
    return use->materials[part->material];
}

bool parts_apply(struct scene_reading *reading, const struct placement *placement,
                 const struct model_part *part, struct object *object)
{
    const struct part_changes *changes = placement->changes;
    struct node_look look = changes && changes->of_nodes && part->node >= 0
                                ? changes->of_nodes[part->node]
                                : (struct node_look){.label = LABEL_UNSET};
    object->part = (uint32_t)(part->node + 1);
    object->label = look.label == LABEL_UNSET ? object->label : (uint16_t)look.label;
    object->material = material_of(reading, placement, part, look.material);
    return object->material != NULL;
}
