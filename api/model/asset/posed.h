/* How a model is asked for, and what it is once posed. */
#pragma once

#include "renderer/scene/scene.h"

enum up_axis { UP_BY_FORMAT, UP_Y, UP_Z, UP_X, UP_MINUS_Y, UP_MINUS_Z, UP_MINUS_X };

/* Where a map of one number is read. By default that is the grey, or for opacity the alpha if there is any.
 */
enum image_channel { IMAGE_BY_DEFAULT, IMAGE_RED, IMAGE_GREEN, IMAGE_BLUE, IMAGE_ALPHA, IMAGE_GREY };

/* A change to every node of a name. Each field counts only with its flag. */
struct node_edit {
    const char *name;
    vec3 position, scale;
    vec4 rotation;
    bool visible;
    bool has_position, has_scale, has_rotation, has_visible;
};

static inline bool node_edit_moves(const struct node_edit *edit)
{
    return edit->has_position || edit->has_rotation || edit->has_scale;
}

struct model_options {
    bool linear;        /* the scene's colour space */
    bool geometry_only; /* the object replaces every material, so no texture is decoded */
    bool want_tangents; /* a shader in source may read them, so missing ones are generated */
    bool centred;       /* move its centre at time 0 to the origin, exactly, however far away it is */
    enum up_axis up;
    int max_texture_side;       /* 0: as in the file */
    const char *animation_name; /* with no name and an index of -1, the rest pose */
    int animation_index;
    float time;
    const char *variant;           /* a KHR_materials_variants name, or NULL */
    const struct node_edit *edits; /* sorted by name; one that names no node does nothing */
    int edit_count;
};

#define BARE_ROUGHNESS 0.45f /* of a model that has no material */

/* A built-in shader with its values: what the scene reader needs to make a material, or its replacement. */
struct model_material {
    const char *name;
    const struct program *program;
    const union value *values; /* one for each program_property */
    enum mode mode;
    int queue; /* 0: the mode's */
    bool double_sided;
    bool bare; /* it stands in where the file gives none */
};

struct model_part {
    const struct mesh *mesh; /* posed */
    mat4 to_model;
    int material;
    int node; /* or -1 */
};

struct model_node {
    const char *name; /* or NULL */
    int parent;       /* an earlier node, or -1 */
};

struct model_camera {
    const char *name;
    struct camera camera;
    float aspect; /* the width of its view over the height; 0 if that is left to the picture */
};

/* Y-up. Valid until the load ends. */
struct model {
    const struct model_part *parts;
    const struct model_node *nodes;
    const struct model_material *materials;
    const struct light *lights; /* the file's, without shadows */
    const struct model_camera *cameras;
    int part_count, node_count, material_count, light_count, camera_count;
    float duration; /* of the chosen animation, in seconds */
};
