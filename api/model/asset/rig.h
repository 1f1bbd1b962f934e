/* What makes an asset move: animations drive its nodes and morph weights, and those deform its meshes. A
 * reader has checked every index and count in here, and that the numbers are finite. */
#pragma once

#include "api/model/asset/asset.h"

enum attribute {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_TANGENT,
    ATTRIBUTE_UV,
    ATTRIBUTE_UV2,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_COUNT,
};

static inline int attribute_width(enum attribute attribute)
{
    static const int widths[ATTRIBUTE_COUNT] = {3, 3, 4, 2, 2, 4};
    return widths[attribute];
}

/* Tightly packed arrays; any may be NULL. */
struct attributes {
    const float *of[ATTRIBUTE_COUNT];
};

/* Four joints for each vertex, and their weights. */
struct influences {
    const float *joints, *weights;
};

/* How a morph target moves one vertex. */
struct vertex_offset {
    uint32_t target, vertex;
    float of[ATTRIBUTE_NORMAL + 1][3];
};

enum { MAX_INFLUENCE_SETS = 16 };

/* A mesh before it is posed. */
struct rest_mesh {
    enum topology topology;
    uint32_t vertex_count, index_count;
    const uint32_t *indices;  /* or NULL */
    const uint8_t *diagonals; /* as in a mesh, or NULL */
    bool want_tangents, srgb_colors;
    float crease_degrees;
    struct attributes base;
    const struct attributes *targets; /* offsets from the base */
    int target_count;
    const struct vertex_offset *offsets; /* of targets that are kept sparse instead */
    size_t offset_count;
    struct influences influences[MAX_INFLUENCE_SETS];
    int influence_count;
    int joint_count; /* how many a skin needs */
    /* NULL, or for each vertex how far it is skinned by dual quaternions rather than linearly: 0 to 1. */
    const float *dual_shares;
};

struct joint {
    int node;
    struct affine inverse_bind;
};

struct skin {
    const struct joint *joints;
    int joint_count;
};

/* A rest mesh at a node. With a skin the result is in the model's space, otherwise in the node's. */
struct deformation {
    const struct rest_mesh *rest;
    const struct skin *skin; /* or NULL */
    int node;
};

/* Morph weights; those past `count` are 0. */
struct weights {
    const float *values;
    int count;
};

enum channel_path { CHANNEL_TRANSLATION, CHANNEL_ROTATION, CHANNEL_SCALE, CHANNEL_WEIGHTS };
enum interpolation { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC };

struct channel {
    int node;
    enum channel_path path;
    enum interpolation interpolation;
    const float *times;  /* never decreasing */
    const float *values; /* `width` for each key; a cubic key has an in-tangent, a value and an out-tangent */
    uint32_t key_count;  /* at least 1 */
    int width;
};

struct animation {
    const char *name;
    const char *fault; /* if not NULL, why it cannot be played */
    const struct channel *channels;
    int channel_count;
    float duration;
};

struct rig_node {
    struct placement placement;
    struct weights weights;
    bool moved; /* by an animation, so that `placement` replaces the node's matrix */
};

struct rig {
    const struct rig_node *nodes; /* the asset's first nodes, at rest */
    const struct animation *animations;
    int node_count, animation_count;
    bool deforms; /* some mesh has a deformation */
};

/* The rig's nodes at a time, which is clamped to each channel's keys. In arena memory; NULL on failure. */
const struct rig_node *rig_animate(struct load *load, const struct rig *rig,
                                   const struct animation *animation, float time);

struct mesh_source rest_mesh_as_source(const struct rest_mesh *rest);

/* Morphs and skins a rest mesh. `to_model` has a transform for each node. The caller destroys made->mesh. */
bool rig_deform(struct load *load, const struct deformation *deformation, const struct rig_node *nodes,
                const struct affine *to_model, bool linear, struct asset_mesh *made);
