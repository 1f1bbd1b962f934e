/* The state of turning records into an asset. A file may have taken the importer over, so every size, index
 * and number that it sent is checked. Each array has room for all the records of its kind. */
#pragma once

#include "api/model/asset/rig.h"
#include "api/model/import/records.h"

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

struct skin_slot {
    const struct skin *skin;
    struct influences influences[VERTEX_INFLUENCES / 4];
    uint32_t vertex_count;
    const float *dual_shares;
};

struct reading {
    struct asset_builder *builder;
    int *images;
    struct material_slot *materials, bare, bare_colored;
    struct mesh_slot *meshes;
    struct skin_slot *skins;
    struct rig *rig;
    struct animation *animations;
    struct channel *channels;
    const struct record *morph; /* for the next mesh, or NULL */
    int image_count, material_count, mesh_count, skin_count, channel_count;
};

typedef bool record_reader(struct reading *reading, const struct record *record);
record_reader record_read_image, record_read_material, record_read_node, record_read_skin,
    record_read_animation, record_read_channel, record_read_dual_shares, record_read_morph,
    record_read_weights, record_read_camera, record_read_light;

/* The asset's material for a record's number, or NO_MATERIAL, on this mesh. */
int record_material_for(struct reading *reading, int number, const struct mesh_slot *mesh);
/* Like asset_add_mesh, for a mesh that a skin, which may be NULL, or a morph changes. */
int record_add_deformed_mesh(struct reading *reading, const struct mesh_source *source,
                             const struct skin_slot *skin);

static inline bool all_finite(const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}
