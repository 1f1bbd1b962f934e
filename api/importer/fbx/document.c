#include "api/importer/fbx/document.h"

#include "api/importer/common/text.h"

#include <stdlib.h>

struct fbx_object *document_add(struct document *document, struct element *element, const char *class,
                                const char *full_name, const char *kind)
{
    const char *mark = strstr(full_name, "::");
    struct fbx_object *object = allocate(1, sizeof *object);
    *object = (struct fbx_object){
        .element = element, .class = class, .name = mark ? mark + 2 : full_name, .kind = kind};
    return *LIST_ADD(document->objects) = object;
}

/* For the object that was added last. The first with a key keeps it. */
void document_set_key(struct document *document, const void *key, size_t key_bytes)
{
    int *number = lookup_entry(&document->by_key, key, key_bytes);
    if (*number == NOT_FOUND)
        *number = (int)document->objects.count - 1;
}

static struct fbx_object *find_key(const struct document *document, const void *key, size_t key_bytes)
{
    int number = lookup_find(&document->by_key, key, key_bytes);
    return number == NOT_FOUND ? NULL : document->objects.items[number];
}

struct fbx_object *document_find(const struct document *document, const char *full_name)
{
    return find_key(document, full_name, strlen(full_name));
}

void object_connect(struct fbx_object *source, struct fbx_object *target, const char *property)
{
    if (!source || !target)
        return;
    *LIST_ADD(target->sources) = (struct connection){source, property};
    /* A model that is given several parents has the last, unless that is only the root. */
    if (!*property && object_is(source, "Model", NULL) &&
        (object_is(target, "Model", NULL) || (!source->parent && object_is(target, "Root", NULL))))
        source->parent = target;
}

struct fbx_object *next_source(const struct fbx_object *object, size_t *place, const char *class,
                               const char *kind)
{
    while (*place < object->sources.count) {
        struct fbx_object *source = object->sources.items[(*place)++].source;
        if (object_is(source, class, kind))
            return source;
    }
    return NULL;
}

void object_add_property(struct fbx_object *object, const char *name, struct numbers numbers,
                         const char *text)
{
    size_t order = object->properties.count;
    *LIST_ADD(object->properties) = (struct object_property){name, text, numbers, order};
}

static int compare_properties(const void *one, const void *other)
{
    const struct object_property *a = one, *b = other;
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : a->order > b->order ? -1 : a->order < b->order;
}

void object_sort_properties(struct fbx_object *object)
{
    if (object->properties.count)
        qsort(object->properties.items, object->properties.count, sizeof(struct object_property),
              compare_properties);
}

const struct object_property *own_property(const struct fbx_object *object, const char *name)
{
    const struct object_property *items = object->properties.items;
    size_t low = 0;
    for (size_t high = object->properties.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < object->properties.count && strcmp(items[low].name, name) == 0 ? &items[low] : NULL;
}

static const struct object_property *find_property(const struct fbx_object *object, const char *name)
{
    const struct object_property *own = own_property(object, name);
    return own || !object->defaults ? own : own_property(object->defaults, name);
}

struct numbers property_numbers(const struct fbx_object *object, const char *name)
{
    const struct object_property *property = find_property(object, name);
    return property ? property->numbers : (struct numbers){0};
}

double property_number(const struct fbx_object *object, const char *name, double otherwise)
{
    return number_or(property_numbers(object, name), 0, otherwise);
}

void property_vector(const struct fbx_object *object, const char *name, double otherwise, double vector[3])
{
    struct numbers numbers = property_numbers(object, name);
    for (size_t i = 0; i < 3; i++)
        vector[i] = number_or(numbers, i, otherwise);
}

const char *property_text(const struct fbx_object *object, const char *name)
{
    const struct object_property *property = find_property(object, name);
    return property ? property->text : "";
}

/* A property is its name, its type, in version 7 a label, its flags, and then its value. */
static struct fbx_object *with_properties(struct fbx_object *object)
{
    struct element *list = element_child(object->element, "Properties70");
    size_t value_at = list ? 4 : 3;
    list = list ? list : element_child(object->element, "Properties60");
    for (struct element *entry = list ? list->children : NULL; entry; entry = entry->next)
        if (!entry->packed.type)
            object_add_property(object, element_text(entry, 0), entry->numbers,
                                element_text(entry, value_at));
    object_sort_properties(object);
    return object;
}

/* A class has one template, even if its objects are of several kinds. */
static struct lookup read_templates(struct document *document)
{
    struct lookup templates = {0};
    FOR_EACH_CHILD(type, element_child(&document->tree.root, "Definitions"), "ObjectType") {
        const char *class = element_text(type, 0);
        *lookup_entry(&templates, class, strlen(class)) = (int)document->objects.count;
        with_properties(document_add(document, element_child(type, "PropertyTemplate"), "Template", "", ""));
    }
    return templates;
}

static void read_objects(struct document *document, struct element *objects)
{
    struct lookup templates = read_templates(document);
    for (struct element *element = objects->children; element; element = element->next) {
        const char *full_name = element_text(element, 0);
        struct fbx_object *object = with_properties(
            document_add(document, element, element->name, full_name, element_text(element, 1)));
        int defaults = lookup_find(&templates, element->name, strlen(element->name));
        object->defaults = defaults == NOT_FOUND ? NULL : document->objects.items[defaults];
        if (element->numbers.count)
            document_set_key(document, &element->ids[0], sizeof element->ids[0]);
        else
            document_set_key(document, full_name, strlen(full_name));
    }
    lookup_free(&templates);
}

/* "OO" joins two objects, and "OP" an object to a property. */
static void read_connections(struct document *document, struct element *connections)
{
    for (struct element *link = connections->children; link; link = link->next) {
        const char *type = element_text(link, 0);
        bool to_property = strcmp(type, "OP") == 0, by_id = link->numbers.count;
        if (!to_property && strcmp(type, "OO") != 0)
            continue;
        struct fbx_object *ends[2];
        for (size_t i = 0; i < 2; i++)
            ends[i] = by_id ? find_key(document, &link->ids[i], sizeof link->ids[i])
                            : document_find(document, element_text(link, 1 + i));
        object_connect(ends[0], ends[1], to_property ? element_text(link, by_id ? 1 : 3) : "");
    }
}

static void read_header(struct document *document)
{
    struct element *root = &document->tree.root, *header = element_child(root, "FBXHeaderExtension");
    /* Version 8 has a coarser clock, which earlier files may choose too. */
    bool old_clock = document->tree.version < 8000;
    struct numbers choice = child_numbers(element_child(header, "OtherFlags"), "TCDefinition");
    if (choice.count && number_or(child_numbers(header, "FBXHeaderVersion"), 0, 0) >= 1004)
        old_clock = choice.items[0] == 127;
    document->ticks_per_second = old_clock ? 46186158000.0 : 141120000.0;

    const struct fbx_object *about =
        with_properties(document_add(document, element_child(header, "SceneInfo"), "SceneInfo", "", ""));
    const char *creator = child_text(element_child(root, "Creator") ? root : header, "Creator");
    if (strncmp(creator, "Blender", 7) == 0)
        document->exporter = strtod(creator + strcspn(creator, "0123456789"), NULL) >= 2.8
                                 ? EXPORTER_BLENDER
                                 : EXPORTER_OLD_BLENDER;
    else if (strncmp(property_text(about, "Original|ApplicationName"), "Maya", 4) == 0)
        document->exporter = EXPORTER_MAYA;
}

void document_read(struct document *document, struct content file)
{
    if (strncmp(file.data, "Kaydara FBX Binary", 18) == 0)
        tree_read_binary(&document->tree, file);
    else
        tree_read_text(&document->tree, text_decoded(file));
    read_header(document);
    struct element *root = &document->tree.root, *objects = element_child(root, "Objects");
    struct element *settings =
        element_child(element_child(root, "GlobalSettings") ? root : objects, "GlobalSettings");
    document->settings = with_properties(document_add(document, settings, "Settings", "", ""));
    document->root = document_add(document, NULL, "Root", "", "");
    document_set_key(document, &(int64_t){0}, sizeof(int64_t));
    document_set_key(document, "Model::Scene", strlen("Model::Scene"));

    struct element *connections = element_child(root, "Connections");
    if (!objects && element_child(root, "Model")) {
        document_read_legacy(document);
    } else if (objects && connections) {
        read_objects(document, objects);
        read_connections(document, connections);
    } else {
        fail("it has no %s, so the file is probably cut short", objects ? "Connections" : "Objects");
    }
}
