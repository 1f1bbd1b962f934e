/* Slicers store negative volumes, modifiers and support blockers as ordinary geometry, and say which is which
 * in a part of their own. PrusaSlicer marks runs of an object's triangles; Bambu Studio and OrcaSlicer mark
 * its components. */
#include "api/importer/threemf/resources.h"
#include "api/importer/threemf/xml.h"

struct settings {
    struct threemf *model;
    struct threemf_resource *object; /* or NULL */
    struct threemf_range volume;
    bool in_volume;
    size_t parts_passed;
};

static bool is_unprinted_volume(const char **attributes)
{
    const char *key = xml_text(attributes, "key", ""), *value = xml_text(attributes, "value", "");
    return strcmp(key, "volume_type") == 0 ? strcmp(value, "ModelPart") != 0
                                           : strcmp(key, "modifier") == 0 && strcmp(value, "1") == 0;
}

/* Parts are listed in the order of the components, and several may share an object. */
static void mark_component(struct settings *settings, const char **attributes)
{
    struct threemf_resource *object = settings->object;
    int32_t number = xml_whole(attributes, "id", NO_RESOURCE);
    size_t place = settings->parts_passed++;
    if (strcmp(xml_text(attributes, "subtype", "normal_part"), "normal_part") == 0)
        return;
    for (size_t i = 0; i < object->components.count; i++) {
        struct threemf_use *use = &object->components.items[(place + i) % object->components.count];
        if (use->object.number == number) {
            use->left_out = true;
            return;
        }
    }
}

static bool open_element(void *context, const char *name, const char **attributes)
{
    struct settings *settings = context;
    if (strcmp(name, "object") == 0) {
        struct threemf_id id = {ROOT_PART, xml_whole(attributes, "id", NO_RESOURCE)};
        *settings =
            (struct settings){.model = settings->model, .object = threemf_look_up(settings->model, id)};
    } else if (!settings->object) {
        return true;
    } else if (strcmp(name, "volume") == 0) {
        int32_t first = xml_whole(attributes, "firstid", -1), last = xml_whole(attributes, "lastid", -1);
        settings->volume = (struct threemf_range){(size_t)first, (size_t)last};
        settings->in_volume = first >= 0 && last >= first;
    } else if (strcmp(name, "metadata") == 0 && settings->in_volume && is_unprinted_volume(attributes)) {
        *LIST_ADD(settings->object->unprinted) = settings->volume;
    } else if (strcmp(name, "part") == 0) {
        mark_component(settings, attributes);
    }
    return true;
}

void threemf_read_slicer_settings(struct threemf *model)
{
    static const char *const paths[] = {"Metadata/Slic3r_PE_model.config", "Metadata/model_settings.config"};
    static const struct xml_handlers handlers = {.open = open_element, .optional = true};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        xml_read_part(model->package, paths[i], &handlers, &(struct settings){.model = model});
}
