#include "api/model/import/reading.h"

#include <string.h>

/* Generated normals smooth a ring of twelve faces, and keep a 45° chamfer. */
#define CREASE_DEGREES 35.0f

bool records_refuse(struct asset_builder *builder)
{
    return ASSET_FAIL(builder, "the importer's answer is not well formed; the file is probably damaged");
}

static bool read_mesh(struct reading *reading, const struct record *record)
{
    const struct mesh_record *mesh = (const void *)record->content;
    if (record->header.size_bytes < sizeof *mesh)
        return records_refuse(reading->builder);
    uint64_t starts[ARRAY_KINDS], size = sizeof *mesh;
    for (int i = 0; i < ARRAY_KINDS; i++) {
        starts[i] = mesh->arrays >> i & 1 ? size : 0;
        size += starts[i] ? sizeof(float) * array_floats(i) * mesh->vertex_count : 0;
    }
    uint64_t diagonals_start = size + sizeof(uint32_t) * mesh->index_count;
    size_t diagonal_count =
        mesh->arrays & HAS_DIAGONALS ? (mesh->index_count ? mesh->index_count : mesh->vertex_count) / 3 : 0;
    if (record->header.size_bytes != diagonals_start + diagonal_count || !starts[ARRAY_POSITION] ||
        mesh->topology > TOPOLOGY_POINTS || mesh->skin < NO_SKIN || mesh->skin >= reading->skin_count)
        return records_refuse(reading->builder);
    if (!isfinite(mesh->origin[0] + mesh->origin[1] + mesh->origin[2]))
        return ASSET_FAIL(reading->builder, "a vertex position is not a finite number");

    const float *arrays[ARRAY_KINDS];
    for (int i = 0; i < ARRAY_KINDS; i++)
        arrays[i] = starts[i] ? (const void *)(record->content + starts[i]) : NULL;
    struct mesh_source source = {
        .topology = mesh->topology,
        .vertex_count = mesh->vertex_count,
        .index_count = mesh->index_count ? mesh->index_count : mesh->vertex_count,
        .indices = mesh->index_count ? (const void *)(record->content + size) : NULL,
        .positions = arrays[ARRAY_POSITION],
        .normals = arrays[ARRAY_NORMAL],
        .uvs = arrays[ARRAY_UV],
        .uvs2 = arrays[ARRAY_UV2],
        .colors = arrays[ARRAY_COLOR],
        .diagonals = diagonal_count ? (const uint8_t *)record->content + diagonals_start : NULL,
        .crease_degrees = CREASE_DEGREES,
        .srgb_colors = true,
    };
    int index = mesh->skin == NO_SKIN && !reading->morph
                    ? asset_add_mesh(reading->builder, &source, mesh->origin)
                    : record_add_deformed_mesh(reading, &source,
                                               mesh->skin == NO_SKIN ? NULL : &reading->skins[mesh->skin]);
    reading->meshes[reading->mesh_count++] =
        (struct mesh_slot){index, source.topology != TOPOLOGY_TRIANGLES && !source.normals, source.colors};
    return index >= 0;
}

static bool read_part(struct reading *reading, const struct record *record)
{
    struct asset_builder *builder = reading->builder;
    const struct part_record *part = (const void *)record->content;
    if (record->header.size_bytes != sizeof *part || part->node < NO_NODE ||
        part->node >= builder->asset->nodes.count || part->mesh < 0 || part->mesh >= reading->mesh_count ||
        part->material < NO_MATERIAL || part->material >= reading->material_count)
        return records_refuse(builder);
    const struct mesh_slot *mesh = &reading->meshes[part->mesh];
    int material = record_material_for(reading, part->material, mesh);
    return material >= 0 && asset_add_part(builder, part->node, mesh->index, material);
}

static bool read_up(struct reading *reading, const struct record *record)
{
    const uint32_t *up = (const void *)record->content;
    if (record->header.size_bytes != sizeof *up || *up < UP_Y || *up > UP_MINUS_X)
        return records_refuse(reading->builder);
    reading->builder->asset->up = *up;
    return true;
}

static bool read_warning(struct reading *reading, const struct record *record)
{
    ASSET_WARN(reading->builder, "%.*s", WARNING_MAX_BYTES, record->content);
    return true;
}

static bool read_missing_image(struct reading *reading, const struct record *record)
{
    return asset_miss_image(reading->builder, record->content);
}

static bool read_unit(struct reading *reading, const struct record *record)
{
    const double *metres = (const void *)record->content;
    if (record->header.size_bytes != sizeof *metres)
        return records_refuse(reading->builder);
    reading->builder->asset->unit_metres = *metres > 0 && isfinite(*metres) ? *metres : 0;
    return true;
}

static record_reader *const readers[RECORD_KINDS] = {
    [RECORD_WARNING] = read_warning,
    [RECORD_MISSING_IMAGE] = read_missing_image,
    [RECORD_UNIT] = read_unit,
    [RECORD_UP] = read_up,
    [RECORD_IMAGE] = record_read_image,
    [RECORD_MATERIAL] = record_read_material,
    [RECORD_NODE] = record_read_node,
    [RECORD_SKIN] = record_read_skin,
    [RECORD_MESH] = read_mesh,
    [RECORD_PART] = read_part,
    [RECORD_ANIMATION] = record_read_animation,
    [RECORD_CHANNEL] = record_read_channel,
    [RECORD_DUAL_SHARES] = record_read_dual_shares,
    [RECORD_MORPH] = record_read_morph,
    [RECORD_WEIGHTS] = record_read_weights,
    [RECORD_CAMERA] = record_read_camera,
    [RECORD_LIGHT] = record_read_light,
};

static bool make_room(struct reading *reading, const size_t counts[RECORD_KINDS])
{
    struct asset_builder *builder = reading->builder;
    reading->images = SCRATCH_NEW(&builder->scratch, int, counts[RECORD_IMAGE]);
    reading->materials = SCRATCH_NEW(&builder->scratch, struct material_slot, counts[RECORD_MATERIAL]);
    reading->meshes = SCRATCH_NEW(&builder->scratch, struct mesh_slot, counts[RECORD_MESH]);
    reading->skins = SCRATCH_NEW(&builder->scratch, struct skin_slot, counts[RECORD_SKIN]);
    if (!reading->images || !reading->materials || !reading->meshes || !reading->skins)
        return false;
    if (!counts[RECORD_SKIN] && !counts[RECORD_MORPH] && !counts[RECORD_ANIMATION])
        return true;
    /* The rig's nodes stay zeroed: an animation that moves a node has all three tracks for it. */
    const struct rig_node *nodes = asset_take(builder, counts[RECORD_NODE], sizeof *nodes);
    reading->animations = asset_take(builder, counts[RECORD_ANIMATION], sizeof *reading->animations);
    reading->channels =
        asset_take(builder, counts[RECORD_CHANNEL] + counts[RECORD_WEIGHTS], sizeof *reading->channels);
    builder->asset->rig = reading->rig = asset_take(builder, 1, sizeof *reading->rig);
    if (!nodes || !reading->animations || !reading->channels || !reading->rig)
        return false;
    *reading->rig = (struct rig){
        .nodes = nodes, .animations = reading->animations, .node_count = (int)counts[RECORD_NODE]};
    return true;
}

bool records_build(struct asset_builder *builder, const struct record *first)
{
    size_t counts[RECORD_KINDS] = {0};
    for (const struct record *record = first; record; record = record->next)
        if (record->header.kind >= RECORD_KINDS || !readers[record->header.kind] ||
            ++counts[record->header.kind] > INT32_MAX)
            return records_refuse(builder);
    struct reading reading = {.builder = builder};
    if (!make_room(&reading, counts))
        return false;
    for (const struct record *record = first; record; record = record->next)
        if (!load_continues(builder->load) || !readers[record->header.kind](&reading, record))
            return false;
    return builder->asset->parts.count || asset_fail_empty(builder, "it has no geometry");
}
