/* Versions before 6. A model holds its materials and its bones' weights, and names its children. Its
 * transform is only in the defaults of its animation channels. */
#include "api/importer/fbx/document.h"

/* Elements that stand for properties. */
static const char *const renamed[][2] = {
    {"Diffuse", "DiffuseColor"}, {"Specular", "SpecularColor"}, {"Emissive", "EmissiveColor"},
    {"Shininess", "Shininess"},  {"Alpha", "Opacity"},          {"LightType", "LightType"},
    {"Color", "Color"},          {"Intensity", "Intensity"},    {"ConeAngle", "OuterAngle"},
    {"Aperture", "FieldOfView"},
};

static struct fbx_object *add_object(struct document *document, struct element *element, const char *class,
                                     const char *kind)
{
    struct fbx_object *object = document_add(document, element, class, element_text(element, 0), kind);
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        const struct element *value = element_child(element, renamed[i][0]);
        if (value && !value->packed.type)
            object_add_property(object, renamed[i][1], value->numbers, "");
    }
    object_sort_properties(object);
    return object;
}

static struct element *channel_named(struct element *parent, const char *name)
{
    FOR_EACH_CHILD(channel, parent, "Channel")
        if (strcmp(element_text(channel, 0), name) == 0)
            return channel;
    return NULL;
}

static void read_transform(struct fbx_object *model, struct element *channels)
{
    static const char *const parts[][2] = {
        {"T", "Lcl Translation"}, {"R", "Lcl Rotation"}, {"S", "Lcl Scaling"}};
    struct element *transform = channel_named(channels, "Transform");
    for (size_t part = 0; transform && part < COUNT_OF(parts); part++) {
        struct element *axes = channel_named(transform, parts[part][0]);
        double *vector = allocate(3, sizeof *vector);
        for (int i = 0; i < 3; i++)
            vector[i] = number_or(child_numbers(channel_named(axes, (char[]){(char)('X' + i), 0}), "Default"),
                                  0, NAN);
        object_add_property(model, parts[part][1], (struct numbers){vector, 3}, "");
    }
}

/* Names come with or without their class. */
static struct fbx_object *model_named(const struct document *document, const char *name)
{
    return document_find(document, strncmp(name, "Model::", 7) == 0 ? name + 7 : name);
}

static void connect_model(struct document *document, struct fbx_object *model)
{
    const struct element *children = element_child(model->element, "Children");
    for (size_t i = 0; children && i < children->text_count; i++)
        object_connect(model_named(document, element_text(children, i)), model, "");
    FOR_EACH_CHILD(material, model->element, "Material")
        object_connect(add_object(document, material, "Material", ""), model, "");
    if (!element_child(model->element, "Link"))
        return;
    struct fbx_object *skin = add_object(document, NULL, "Deformer", "Skin");
    object_connect(skin, model, "");
    FOR_EACH_CHILD(link, model->element, "Link") {
        struct fbx_object *cluster = add_object(document, link, "Deformer", "Cluster");
        object_connect(cluster, skin, "");
        object_connect(model_named(document, element_text(link, 0)), cluster, "");
    }
}

void document_read_legacy(struct document *document)
{
    struct element *root = &document->tree.root;
    size_t first = document->objects.count;
    FOR_EACH_CHILD(element, root, "Model") {
        const char *kind = element_child(element, "Vertices") ? "Mesh" : child_text(element, "Type");
        struct fbx_object *model = add_object(document, element, "Model", kind);
        document_set_key(document, model->name, strlen(model->name));
        document_set_key(document, element_text(element, 0), strlen(element_text(element, 0)));
        read_transform(model, element);
    }
    FOR_EACH_CHILD(channels, element_child(element_child(root, "Takes"), "Take"), "Model") {
        struct fbx_object *model = model_named(document, element_text(channels, 0));
        if (model)
            read_transform(model, channels);
    }
    for (size_t i = first, end = document->objects.count; i < end; i++) {
        object_sort_properties(document->objects.items[i]);
        connect_model(document, document->objects.items[i]);
    }
    if (element_child(element_child(element_child(root, "Media"), "Video"), "Video"))
        warn("textures are not read from FBX files older than version 6");
}
