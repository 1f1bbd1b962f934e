/* An asset's materials and their values. */
#include "api/model/asset/asset.h"
#include "renderer/programs/builtin.h"

#include <string.h>

int asset_add_material(struct asset_builder *builder, const char *name, const char *program_name)
{
    struct model_material material = {.name = asset_copy_text(builder, name ? name : "")};
    if (!material.name)
        return -1;
    if (!builder->options->geometry_only) {
        material.program = program_find(program_name);
        if (!material.program) {
            problem_set(builder->load->problem, FAULT_INTERNAL, "there is no shader %s", program_name);
            return -1;
        }
        int count = P_COMMON_COUNT + material.program->property_count;
        union value *values = asset_take(builder, (size_t)count, sizeof *values);
        if (!values)
            return -1;
        for (int i = 0; i < count; i++)
            values[i] = property_default(program_property(material.program, i), builder->options->linear);
        material.values = values;
    }
    return LIST_ADD(builder, builder->asset->materials, material);
}

union value *asset_find_value(struct asset_builder *builder, int index, const char *name,
                              const struct property **property)
{
    const struct model_material *material = &builder->asset->materials.items[index];
    for (int i = 0; material->program && (*property = program_property(material->program, i)); i++)
        if (strcmp((*property)->name, name) == 0)
            return (union value *)&material->values[i];
    return NULL;
}

void asset_set_number(struct asset_builder *builder, int material, const char *property, float number)
{
    const struct property *found;
    union value *value = asset_find_value(builder, material, property, &found);
    if (value)
        value->number = clamp_float(number, found->low, found->high);
}

void asset_set_color(struct asset_builder *builder, int material, const char *property, vec4 color)
{
    const float brightest = 1e9f;
    const struct property *found;
    union value *value = asset_find_value(builder, material, property, &found);
    color = (vec4){clamp_float(color.x, 0, brightest), clamp_float(color.y, 0, brightest),
                   clamp_float(color.z, 0, brightest), color.w};
    if (value)
        value->vector = working_color(color, builder->options->linear || found->type != PROPERTY_COLOR);
}
