/* A file may have taken the importer over, so every size, index and number that it sent is checked. */
#include "api/model/import/records.h"

#include <string.h>

/* Generated normals smooth a ring of twelve faces, and keep a 45° chamfer. */
#define CREASE_DEGREES 35.0f

/* For a model with no material: a light, slightly cool grey with some gloss, which shows form well on white
 * and on black. Points and lines without normals are unlit, and so darker. */
static const vec4 bare_color = {0.42f, 0.45f, 0.5f, 1}, bare_unlit_color = {0.16f, 0.18f, 0.22f, 1};
#define BARE_ROUGHNESS 0.45f

/* A material record becomes a lit or an unlit material when a part first needs it so. */
struct material_slot {
    const struct material_record *record;
    bool made[2];
    int index[2];
};

struct mesh_slot {
    int index;
    bool unlit, colored;
};

struct reading {
    struct asset_builder *builder;
    int *images;
    struct material_slot *materials, bare, bare_colored;
    struct mesh_slot *meshes;
    int image_count, material_count, mesh_count;
};

bool records_refuse(struct asset_builder *builder)
{
    return ASSET_FAIL(builder, "the importer's answer is not well formed; the file is probably damaged");
}

static bool all_finite(const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

static bool all_within_floats(const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs(numbers[i]) < 1e38))
            return false;
    return true;
}

static bool read_image(struct reading *reading, const struct record *record)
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
           map->wrap_v <= WRAP_MIRROR && all_finite(map->transform[0], 3) && all_finite(map->transform[1], 3);
}

static bool read_material(struct reading *reading, const struct record *record)
{
    const struct material_record *material = (const void *)record->content;
    bool sound = record->header.size_bytes == sizeof *material && material->mode <= MODE_TRANSPARENT &&
                 !material->name[sizeof material->name - 1];
    for (int i = 0; sound && i < MAP_COUNT; i++)
        sound = map_is_sound(reading, &material->maps[i]);
    reading->materials[reading->material_count++].record = material;
    return sound || records_refuse(reading->builder);
}

static bool read_mesh(struct reading *reading, const struct record *record)
{
    const struct mesh_record *mesh = (const void *)record->content;
    if (record->header.size_bytes < sizeof *mesh)
        return records_refuse(reading->builder);
    uint64_t starts[ATTRIBUTES], size = sizeof *mesh;
    for (int i = 0; i < ATTRIBUTES; i++) {
        starts[i] = mesh->attributes >> i & 1 ? size : 0;
        size += starts[i] ? sizeof(float) * attribute_floats(i) * mesh->vertex_count : 0;
    }
    if (record->header.size_bytes != size + sizeof(uint32_t) * mesh->index_count ||
        !starts[ATTRIBUTE_POSITION] || mesh->topology > TOPOLOGY_POINTS)
        return records_refuse(reading->builder);
    if (!all_within_floats(mesh->origin, 3))
        return ASSET_FAIL(reading->builder, "a vertex has a coordinate that is too large or not a number");

    const float *arrays[ATTRIBUTES];
    for (int i = 0; i < ATTRIBUTES; i++)
        arrays[i] = starts[i] ? (const void *)(record->content + starts[i]) : NULL;
    struct mesh_source source = {
        .topology = mesh->topology,
        .vertex_count = mesh->vertex_count,
        .index_count = mesh->index_count ? mesh->index_count : mesh->vertex_count,
        .indices = mesh->index_count ? (const void *)(record->content + size) : NULL,
        .positions = arrays[ATTRIBUTE_POSITION],
        .normals = arrays[ATTRIBUTE_NORMAL],
        .uvs = arrays[ATTRIBUTE_UV],
        .uvs2 = arrays[ATTRIBUTE_UV2],
        .colors = arrays[ATTRIBUTE_COLOR],
        .crease_degrees = CREASE_DEGREES,
    };
    int index = asset_add_mesh(reading->builder, &source, mesh->origin);
    reading->meshes[reading->mesh_count++] =
        (struct mesh_slot){index, source.topology != TOPOLOGY_TRIANGLES && !source.normals, source.colors};
    return index >= 0;
}

static vec4 color_within(const float rgb[3], float alpha, float most)
{
    return (vec4){clamp_float(rgb[0], 0, most), clamp_float(rgb[1], 0, most), clamp_float(rgb[2], 0, most),
                  clamp_float(alpha, 0, 1)};
}

static bool set_properties(struct reading *reading, int material, const struct material_record *record)
{
    static const char *const map_properties[MAP_COUNT] = {"_MainTex", "_BumpMap", "_EmissionMap"};
    struct asset_builder *builder = reading->builder;
    builder->asset->materials.items[material].mode = record->mode;
    asset_set_color(builder, material, "_Color", color_within(record->color, record->color[3], 1));
    asset_set_color(builder, material, "_Emission", color_within(record->emission, 1, 1000));
    asset_set_number(builder, material, "_Metallic", clamp_float(record->metallic, 0, 1));
    asset_set_number(builder, material, "_Roughness", clamp_float(record->roughness, 0, 1));
    for (int i = 0; i < MAP_COUNT; i++) {
        const struct map_record *map = &record->maps[i];
        struct sampler sampler = {
            .wrap_u = map->wrap_u, .wrap_v = map->wrap_v, .second_uvs = map->second_uvs};
        memcpy(sampler.transform, map->transform, sizeof sampler.transform);
        if (map->image != NO_IMAGE &&
            !asset_set_texture(builder, material, map_properties[i], reading->images[map->image], sampler))
            return false;
    }
    return true;
}

static int make_material(struct reading *reading, const struct material_record *record,
                         const struct mesh_slot *mesh)
{
    struct asset_builder *builder = reading->builder;
    int material =
        asset_add_material(builder, record ? record->name : "default", mesh->unlit ? "Unlit" : "Standard");
    if (material < 0)
        return -1;
    /* These formats have no sidedness, and their files often wind faces both ways. */
    builder->asset->materials.items[material].double_sided = true;
    if (record)
        return set_properties(reading, material, record) ? material : -1;
    asset_set_number(builder, material, "_Roughness", BARE_ROUGHNESS);
    if (!mesh->colored)
        asset_set_color(builder, material, "_Color", mesh->unlit ? bare_unlit_color : bare_color);
    return material;
}

static bool read_part(struct reading *reading, const struct record *record)
{
    const struct part_record *part = (const void *)record->content;
    if (record->header.size_bytes != sizeof *part || part->mesh < 0 || part->mesh >= reading->mesh_count ||
        part->material < NO_MATERIAL || part->material >= reading->material_count)
        return records_refuse(reading->builder);
    struct affine to_model;
    memcpy(to_model.m, part->to_model, sizeof to_model.m);
    for (int row = 0; row < 3; row++)
        if (!all_within_floats(to_model.m[row], 4))
            return ASSET_FAIL(reading->builder, "a transform has a value that is too large or not a number");

    const struct mesh_slot *mesh = &reading->meshes[part->mesh];
    struct material_slot *slot = part->material != NO_MATERIAL ? &reading->materials[part->material]
                                 : mesh->colored               ? &reading->bare_colored
                                                               : &reading->bare;
    if (!slot->made[mesh->unlit])
        slot->index[mesh->unlit] = make_material(reading, slot->record, mesh);
    slot->made[mesh->unlit] = true;
    int material = slot->index[mesh->unlit];
    int node = material < 0 ? -1 : asset_add_node(reading->builder, -1, &to_model);
    return node >= 0 && asset_add_part(reading->builder, node, mesh->index, material);
}

static bool read_up(struct asset_builder *builder, const struct record *record)
{
    const uint32_t *up = (const void *)record->content;
    if (record->header.size_bytes != sizeof *up || *up < UP_Y || *up > UP_MINUS_X)
        return records_refuse(builder);
    builder->asset->up = *up;
    return true;
}

static bool read_record(struct reading *reading, const struct record *record)
{
    switch (record->header.kind) {
    case RECORD_WARNING:
        ASSET_WARN(reading->builder, "%.*s", WARNING_MAX_BYTES, record->content);
        return true;
    case RECORD_UP:
        return read_up(reading->builder, record);
    case RECORD_IMAGE:
        return read_image(reading, record);
    case RECORD_MATERIAL:
        return read_material(reading, record);
    case RECORD_MESH:
        return read_mesh(reading, record);
    case RECORD_PART:
        return read_part(reading, record);
    default:
        return records_refuse(reading->builder);
    }
}

static size_t count_records(const struct record *record, enum record_kind kind)
{
    size_t count = 0;
    for (; record; record = record->next)
        count += record->header.kind == kind;
    return count;
}

bool records_build(struct asset_builder *builder, const struct record *first)
{
    struct load *load = builder->load;
    struct reading reading = {
        .builder = builder,
        .images = LOAD_NEW(load, int, count_records(first, RECORD_IMAGE) + 1),
        .materials = LOAD_NEW(load, struct material_slot, count_records(first, RECORD_MATERIAL) + 1),
        .meshes = LOAD_NEW(load, struct mesh_slot, count_records(first, RECORD_MESH) + 1),
    };
    if (!reading.images || !reading.materials || !reading.meshes)
        return false;
    for (const struct record *record = first; record; record = record->next)
        if (workspace_stopped(load->work) ? !load_failed(load) : !read_record(&reading, record))
            return false;
    return builder->asset->parts.count || ASSET_FAIL(builder, "it has no geometry");
}
