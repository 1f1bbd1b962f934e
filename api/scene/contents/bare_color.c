#include "api/scene/contents/bare_color.h"

#include "api/scene/materials/materials.h"
#include "api/scene/materials/values.h"

void bare_color_check(const struct placement *placement)
{
    const struct model *model = placement->model->model;
    struct node key = node_member(&placement->node, "color");
    if (!key.json)
        return;
    for (int i = 0; i < model->material_count && !placement->object.material; i++)
        if (model->materials[i].bare)
            return;
    node_warn(&key, "has no effect: the model has materials or colours of its own");
}

const struct material *bare_color_material(struct scene_reading *reading, const struct placement *placement,
                                           int index)
{
    struct memo *memo =
        reading_memo(reading, (struct memo){.kind = MEMO_MATERIAL, .variant = index, .source = placement});
    if (!memo || memo->value)
        return memo ? memo->value : NULL;
    struct model_material preset = placement->model->model->materials[index];
    union value *values = values_default(reading, preset.program);
    if (!values)
        return NULL;
    /* These replace glTF's default too, which is a rough metal. */
    values[P_COLOR].vector = placement->color;
    if (preset.program->lit)
        value_named(preset.program, values, "_Roughness")->number = BARE_ROUGHNESS;
    preset.values = values;
    preset.mode = placement->color.w < 1 ? MODE_TRANSPARENT : MODE_OPAQUE;
    return memo->value = (void *)material_from_preset(reading, &preset);
}
