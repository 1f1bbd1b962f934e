/* An asset's meshes as one pose needs them: deformed, and with tangents where a shader may read those. */
#pragma once

#include "api/model/asset/asset.h"
#include "api/model/asset/rig.h"

struct stance {
    const struct rig_node *nodes;
    const struct affine *to_model;
    /* What those come from: an animation or -1, its time, and a digest of the nodes that edits have moved. */
    int animation;
    float time;
    uint8_t moves[32];
};

/* One for each of the asset's, made once and cached, and valid until the load ends. A failure is recorded. */
const struct asset_mesh *posed_meshes_load(struct load *load, const struct asset *asset,
                                           const struct model_options *options, const struct stance *stance);
