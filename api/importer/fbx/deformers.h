/* Skins and blend shapes. Both act on a geometry's points, of which a sent mesh's vertices are copies. */
#pragma once

#include "api/importer/fbx/scene.h"

/* A shape that a channel reaches at some percentage. */
struct blend_target {
    struct element *shape;
    double percent;
    float rest_weight;
    struct numbers strengths; /* in percent, of each point that it moves; may be empty */
};

struct blend_channel {
    const struct fbx_object *owner; /* of the property that holds its percentage */
    const char *property;
    size_t first, count; /* of the targets, in rising order of percentage */
    double rest_percent;
};

struct point_offset {
    uint32_t older; /* the point's previous one, plus 1 */
    struct offset_record offset;
};

/* A geometry's blend shapes. Those that are weighed at rest are built into the mesh, and what an animation
 * sends is each weight's difference from that. */
struct morph {
    LIST(struct blend_channel) channels;
    LIST(struct blend_target) targets;
    int node;                          /* the one that holds its weights */
    vec3 (*at_rest)[2];                /* for each point, offsets to position and normal; or NULL */
    LIST(struct point_offset) offsets; /* of the animated targets */
    uint32_t *newest;                  /* for each point, its last offset plus 1 */
};

struct skinning {
    LIST(struct link_record) joints;                      /* the first is for points that no bone holds */
    struct influence_record (*points)[VERTEX_INFLUENCES]; /* NULL if there is no skin */
    uint32_t *numbers;                                    /* for each joint, its number in a piece's skin */
    float *dual_shares;                                   /* for each point; NULL in a linear skin */
};

/* Lists it in the scene if it is animated. */
struct morph *morph_read(struct fbx_scene *scene, struct fbx_object *geometry, size_t point_count);
/* Sets the weights of a channel's targets, at their places among all the morph's. */
void morph_weigh(const struct morph *morph, const struct blend_channel *channel, double percent,
                 double *weights);
/* To be followed by its mesh. */
void morph_send(const struct morph *morph, const struct mesh_arrays *mesh);
/* Frees what only sending meshes needs. */
void morph_release(struct morph *morph);

struct skinning skinning_read(const struct fbx_object *geometry, size_t point_count);
int skinning_send(const struct skinning *skinning, const struct node *node, const struct mesh_arrays *mesh);
void skinning_free(struct skinning *skinning);
