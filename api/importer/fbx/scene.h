/* The state of sending an FBX document, and the steps that do it. */
#pragma once

#include "api/importer/fbx/transform.h"

/* A model in the hierarchy. It is sent as up to three nodes: an outer one that undoes its parent's scale, its
 * own, and an inner one that places and hides its mesh. */
struct node {
    struct fbx_object *model, *geometry; /* before version 7 a model is its own geometry; or NULL */
    struct node *parent;                 /* NULL in the root */
    int depth;
    struct pivots pivots;
    struct scales scales;
    struct affine to_file; /* at rest, in the file's axes and units */
    int outer, own, inner; /* equal where fewer serve */
    bool coarse;           /* part of a level of detail that is not the finest */
    bool shown;            /* by its own Show, and its display layers */
    bool visible;          /* by its Visibility, and its ancestors' */
    bool inherits_visibility, hides_children;
    bool scale_animated, visibility_animated; /* by any animation, here or above */
    bool scale_moves, blinks;                 /* in the animation that is being sent */
};

/* What a mesh is drawn with: an FBX material, and textures that version 6 puts on the polygons instead. */
struct surface {
    struct fbx_object *material; /* or NULL */
    struct fbx_object *textures[MAP_COUNT];
    uint64_t second_uvs; /* a bit for each map */
};

struct fbx_scene {
    struct document document;
    LIST(struct node *) nodes; /* parents first, from the root */
    double metres;             /* in a unit */
    double up[3];
    bool shows_hidden;
    size_t part_count;
    struct lookup surfaces, videos;
    LIST(struct morph *) morphs;
    LIST(struct take) takes;
};

/* Orders the models, and finds which are drawn. */
void nodes_read(struct fbx_scene *scene);
void nodes_send(struct fbx_scene *scene);

static inline bool node_is_drawn(const struct fbx_scene *scene, const struct node *node)
{
    return node->geometry && !node->coarse &&
           (scene->shows_hidden || (node->shown && (node->visible || node->visibility_animated)));
}

void meshes_send(struct fbx_scene *scene);
void fixtures_send(const struct fbx_scene *scene);

/* Finds the animations, and marks the objects that they change. */
void takes_read(struct fbx_scene *scene);
void takes_send(struct fbx_scene *scene);

/* Fills in the textures that the material names, in the slots that are empty. */
void surface_find_textures(struct surface *surface);
/* Gives NO_MATERIAL for one with nothing in it. Equal surfaces get one number. */
int surface_send(struct fbx_scene *scene, const struct surface *surface);

/* The texture with a file that stands for this one, which may only hold others; or NULL. */
struct fbx_object *texture_with_file(struct fbx_object *texture);
void videos_read(struct fbx_scene *scene);
struct map_record texture_send(struct fbx_scene *scene, struct fbx_object *texture);
