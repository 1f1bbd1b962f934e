/* The records in which rasterd-import describes a model. */
#pragma once

#include "api/child/protocol.h"

enum import_format { FORMAT_OBJ, FORMAT_STL, FORMAT_PLY, FORMAT_OFF, FORMAT_FBX, FORMAT_COLLADA, FORMAT_3MF };

enum record_kind {
    /* A name; answered by an int64_t size, -1 if it is missing, and the bytes. */
    RECORD_SIDE_FILE = RECORD_COMMON_KINDS,
    RECORD_WARNING, /* text */
    RECORD_UP,      /* a uint32_t: an enum up_axis */
    RECORD_IMAGE,   /* IMPORT_NAME_BYTES of name, then the image, or nothing for a side file */
    RECORD_MATERIAL,
    RECORD_NODE, /* a link, then its name */
    RECORD_SKIN,
    RECORD_MESH,
    RECORD_PART,
    RECORD_ANIMATION, /* its name; its channels follow */
    RECORD_CHANNEL,
    RECORD_FIND_FILE,     /* a side file's name; answered by an int64_t, -1 if it is missing */
    RECORD_TRY_IMAGE,     /* an image's name; answered by an int64_t, 1 if it is known to be unreadable */
    RECORD_MISSING_IMAGE, /* its name */
    RECORD_UNIT,          /* a double: the metres in one of the file's units */
    RECORD_MORPH, /* for the next mesh: a uint32_t, the node that holds its weights; then its offsets */
    RECORD_WEIGHTS,
    RECORD_DUAL_SHARES, /* for the latest skin: a float for each vertex, as a rest mesh has them */
    RECORD_CAMERA,
    RECORD_LIGHT,
    RECORD_KINDS,
};

/* Items of each kind are numbered from 0 in the order of their records, and refer only to earlier ones. */
enum { NO_IMAGE = -1, NO_MATERIAL = -1, NO_NODE = -1, NO_SKIN = -1 };

/* The maps from MAP_OPACITY on give one number. A height map may turn out to be a normal map. */
enum material_map {
    MAP_COLOR,
    MAP_NORMAL,
    MAP_EMISSION,
    MAP_OPACITY,
    MAP_ROUGHNESS,
    MAP_METALNESS,
    MAP_HEIGHT,
    MAP_COUNT,
};

struct map_record {
    int32_t image;
    uint32_t wrap_u, wrap_v, second_uvs;
    uint32_t channel, inverted; /* for a map of one number: an enum image_channel, and whether 1 means none */
    float transform[2][3];
};

/* Colours are linear, and maps multiply them. */
struct material_record {
    char name[128];
    float color[4], emission[3], metallic, roughness, bump_scale;
    uint32_t mode, unlit;
    struct map_record maps[MAP_COUNT];
};

enum array_kind { ARRAY_POSITION, ARRAY_NORMAL, ARRAY_UV, ARRAY_UV2, ARRAY_COLOR, ARRAY_KINDS };
enum { HAS_DIAGONALS = 1 << ARRAY_KINDS };

static inline unsigned array_floats(int kind)
{
    return kind == ARRAY_COLOR ? 4 : kind >= ARRAY_UV ? 2 : 3;
}

/* Followed by each array whose bit is set, then by the indices, then with HAS_DIAGONALS by a byte for each
 * triangle. With no indices the vertices are drawn in order. */
struct mesh_record {
    double origin[3];
    uint32_t topology, arrays, vertex_count, index_count;
    int64_t skin; /* with a skin, the joints alone place the mesh */
};

struct part_record {
    int32_t node, mesh, material;
};

/* A node's transform to its parent, or a joint's from the mesh to the joint's node. */
struct link_record {
    double matrix[3][4];
    int64_t node;
};

enum { VERTEX_INFLUENCES = 8 };

struct influence_record {
    uint32_t joint;
    float weight;
};

/* Followed by a link for each joint, then by VERTEX_INFLUENCES influences for each vertex. */
struct skin_record {
    uint32_t joint_count, vertex_count;
};

enum track { TRACK_TRANSLATION, TRACK_ROTATION, TRACK_SCALE };

struct key_record {
    float seconds, value[4];
};

/* Followed by the keys, in order of time. */
struct channel_record {
    uint32_t node, track, key_count;
};

/* How a morph target moves one vertex. */
struct offset_record {
    uint32_t target, vertex;
    float position[3], normal[3];
};

/* A channel of morph weights, which are 0 at rest. Followed by each key's seconds, then by each key's
 * weights, all floats. */
struct weights_record {
    uint32_t node, target_count, key_count;
};

/* A camera's or a light's place in its node. */
struct fixture_record {
    char name[128];
    int32_t node;
    float position[3], direction[3], up[3];
};

/* Angles are degrees, and lengths are not scaled by the node. */
struct camera_record {
    struct fixture_record fixture;
    float fov, ortho_size, aspect, near, far;
};

struct light_record {
    struct fixture_record fixture;
    uint32_t type, falls; /* an enum light_type, and whether by the inverse square or not at all */
    float color[3], intensity, outer_degrees, inner_degrees;
};
