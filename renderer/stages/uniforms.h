/* What is the same for every vertex and fragment of one draw: all that a program sees besides them. */
#pragma once

#include "renderer/lighting/bound_light.h"

struct occlusion_map;

struct transform {
    mat4 to_world, normals_to_world;
    bool mirrored;
};

/* A picture between the frame and the output is premultiplied RGB and its alpha, and as far as they are
 * needed: */
enum picture_plane {
    PLANE_ALPHA = 3,
    PLANE_WRITTEN_ALPHA, /* as shaders wrote it, where that says nothing of coverage */
    PLANE_COVERAGE,      /* how much of the background is hidden */
    PLANE_UNMAPPED,      /* the share that escapes tone mapping */
};

enum image_kind {
    IMAGE_PICTURE,
    IMAGE_BLIT_SOURCE, /* a picture that takes the place of the material's texture of its name */
    IMAGE_DEPTH,       /* as a view's world_to_clip gives it */
    IMAGE_GEOMETRY, /* the unit world normal, or zero where nothing is; then the distance along the view axis
                     */
    IMAGE_DATA,
};

/* An image of the frame's own, as shaders name it. The newest of a name comes first. */
struct named_image {
    const char *name;
    enum image_kind kind;
    const struct texture *texture;
    const struct named_image *next;
};

struct uniforms {
    const struct scene *scene;
    const struct view *view;   /* the camera's, in shadow passes and blits too */
    const struct view *target; /* what positions are projected by */
    const struct object *object;
    const struct transform *transform;
    const struct pass *pass;
    const union value *values; /* the pass's */
    unsigned keywords;

    const struct texture *grab; /* the latest, or NULL */
    const struct named_image *images;

    const struct bound_light *main_light; /* the brightest directional light, or NULL */
    const struct bound_light *const *lights, *const *vertex_lights;
    int light_count, vertex_light_count;
    /* For culling, or NULL: every light's x, then every y, every z and every range², and 16 spare floats. */
    const float *light_spheres;
    vec3 ambient;
    const struct harmonics *harmonics;     /* or NULL */
    const struct lightmap *lightmap;       /* or NULL */
    const struct occlusion_map *occlusion; /* of its ambient and environment light, or NULL */
    bool base;                             /* false in a pass that only adds a light */
    bool shadowed;
    bool vertex_lit; /* its vertex lights go through the program's own model */
    bool fogged;
    bool premultiplies; /* it writes an alpha below 1, unblended, into a picture that keeps alpha */

    const void *binding; /* the program's own, from its `bind` */
};
