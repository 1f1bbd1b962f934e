#include "api/model/import/reading.h"

#include <string.h>

/* For a model with no material: a light, slightly cool grey with some gloss, which shows form well on white
 * and on black. Points and lines without normals are unlit, and so darker. */
static const vec4 bare_color = {0.42f, 0.45f, 0.5f, 1}, bare_unlit_color = {0.16f, 0.18f, 0.22f, 1};

bool record_read_image(struct reading *reading, const struct record *record)
{
    size_t size = record->header.size_bytes;
    if (size < IMPORT_NAME_BYTES || record->content[IMPORT_NAME_BYTES - 1])
        return records_refuse(reading->builder);
    struct bytes content = {(const uint8_t *)record->content + IMPORT_NAME_BYTES, size - IMPORT_NAME_BYTES};
    int image = content.size ? asset_add_image(reading->builder, record->content, content)
                             : asset_add_side_image(reading->builder, record->content);
    reading->images[reading->image_count++] = image;
    return image >= 0;
}

static bool map_is_sound(const struct reading *reading, const struct map_record *map)
{
    return map->image >= NO_IMAGE && map->image < reading->image_count && map->wrap_u <= WRAP_MIRROR &&
           map->wrap_v <= WRAP_MIRROR && map->channel <= IMAGE_GREY && all_finite(map->transform[0], 3) &&
           all_finite(map->transform[1], 3);
}

bool record_read_material(struct reading *reading, const struct record *record)
{
    const struct material_record *material = (const void *)record->content;
    bool sound = record->header.size_bytes == sizeof *material && material->mode <= MODE_TRANSPARENT &&
                 !material->name[sizeof material->name - 1];
    for (int i = 0; sound && i < MAP_COUNT; i++)
        sound = map_is_sound(reading, &material->maps[i]);
    reading->materials[reading->material_count++].record = material;
    return sound || records_refuse(reading->builder);
}

static vec4 color_within(const float rgb[3], float alpha, float most)
{
    return (vec4){clamp_float(rgb[0], 0, most), clamp_float(rgb[1], 0, most), clamp_float(rgb[2], 0, most),
                  clamp_float(alpha, 0, 1)};
}

static bool set_map(struct reading *reading, int material, const struct map_record *maps,
                    enum material_map slot)
{
    static const char *const properties[MAP_COUNT] = {"_MainTex", "_BumpMap", "_EmissionMap"};
    static const enum map_role roles[MAP_COUNT] = {[MAP_OPACITY] = ROLE_OPACITY,
                                                   [MAP_ROUGHNESS] = ROLE_ROUGHNESS,
                                                   [MAP_METALNESS] = ROLE_METALNESS,
                                                   [MAP_HEIGHT] = ROLE_BUMP};
    const struct map_record *map = &maps[slot];
    if (map->image == NO_IMAGE || (slot == MAP_HEIGHT && maps[MAP_NORMAL].image != NO_IMAGE))
        return true;
    struct sampler sampler = {.wrap_u = map->wrap_u, .wrap_v = map->wrap_v, .second_uvs = map->second_uvs};
    memcpy(sampler.transform, map->transform, sizeof sampler.transform);
    int image = reading->images[map->image];
    if (properties[slot])
        return asset_set_texture(reading->builder, material, properties[slot], image, sampler);
    /* The colour map's grey is never meant as its opacity. */
    bool own_alpha =
        slot == MAP_OPACITY && map->image == maps[MAP_COLOR].image && map->channel == IMAGE_BY_DEFAULT;
    return asset_set_number_map(
        reading->builder, material, image,
        (struct number_map){roles[slot], own_alpha ? IMAGE_ALPHA : map->channel, map->inverted, sampler});
}

static bool set_properties(struct reading *reading, int material, const struct material_record *record)
{
    struct asset_builder *builder = reading->builder;
    builder->asset->materials.items[material].mode = record->mode;
    asset_set_color(builder, material, "_Color", color_within(record->color, record->color[3], 1));
    asset_set_color(builder, material, "_Emission", color_within(record->emission, 1, 1000));
    asset_set_number(builder, material, "_Metallic", clamp_float(record->metallic, 0, 1));
    asset_set_number(builder, material, "_Roughness", clamp_float(record->roughness, 0, 1));
    asset_set_number(builder, material, "_BumpScale", record->bump_scale);
    for (int slot = 0; slot < MAP_COUNT; slot++)
        if (!set_map(reading, material, record->maps, slot))
            return false;
    return true;
}

static int make_material(struct reading *reading, const struct material_record *record,
                         const struct mesh_slot *mesh)
{
    struct asset_builder *builder = reading->builder;
    bool glows = record && record->emission[0] + record->emission[1] + record->emission[2] > 0;
    const char *program = !mesh->unlit && !(record && record->unlit) ? "Standard"
                          : glows                                    ? "Unlit/Emissive"
                                                                     : "Unlit";
    int material = asset_add_material(builder, record ? record->name : "default", program);
    if (material < 0)
        return -1;
    /* These formats have no sidedness, and their files often wind faces both ways. */
    builder->asset->materials.items[material].double_sided = true;
    if (record)
        return set_properties(reading, material, record) ? material : -1;
    asset_set_number(builder, material, "_Roughness", BARE_ROUGHNESS);
    builder->asset->materials.items[material].bare = !mesh->colored;
    if (!mesh->colored)
        asset_set_color(builder, material, "_Color", mesh->unlit ? bare_unlit_color : bare_color);
    return material;
}

int record_material_for(struct reading *reading, int number, const struct mesh_slot *mesh)
{
    struct material_slot *slot = number != NO_MATERIAL ? &reading->materials[number]
                                 : mesh->colored       ? &reading->bare_colored
                                                       : &reading->bare;
    if (!slot->made[mesh->unlit])
        slot->index[mesh->unlit] = make_material(reading, slot->record, mesh);
    slot->made[mesh->unlit] = true;
    return slot->index[mesh->unlit];
}
