/* A draw: one pass of one object, or several fused, with everything that shading it needs. */
#pragma once

#include "renderer/plan/view.h"
#include "renderer/scene.h"

enum { SHADOW_MAX_MAPS = 6 };

struct shadow_map {
    struct view view;
    float *depths;    /* view.width texels a row */
    float texel_size; /* in scene units: at distance 1 from the light, or anywhere if it is directional */
    float reach;      /* a cascade serves points up to this far along the camera's axis */
};

/* A light with what one view has worked out for it. */
struct bound_light {
    const struct light *light;
    vec3 color, position, toward; /* `toward` is the reverse of the light's direction */
    enum light_type type;
    float inverse_range_squared; /* 0 for a directional light */
    bool plain;                  /* no cone, no cookie, and the default attenuation */
    float cone_scale, cone_offset;
    mat4 world_to_light;
    struct shadow_map *maps; /* one, one for each cascade, or six */
    int map_count;
};

/* The lights of one object, each in one group. */
struct lighting {
    const struct bound_light *main;                         /* the brightest directional light, or NULL */
    const struct bound_light **pixel, **vertex, **harmonic; /* `pixel` includes `main`, first */
    int pixel_count, vertex_count, harmonic_count;
};

enum draw_role {
    ROLE_COLOR,
    ROLE_DEPTH,       /* shadow maps and passes that mask all colour */
    ROLE_GBUFFER,     /* stores surfaces; a Deferred pass also writes its unlit terms as colour */
    ROLE_FROM_LIGHTS, /* PrepassFinal: takes its light from the light buffer */
    ROLE_GEOMETRY,    /* writes the normal and the view distance */
    ROLE_ID,
    ROLE_ADD_LIGHTS,    /* no geometry: lights the G-buffer into the colour */
    ROLE_BUFFER_LIGHTS, /* no geometry: lights the G-buffer into the light buffer */
    ROLE_GRAB,          /* no geometry: the frame so far is copied to `grab` */
};

struct geometry;

struct draw {
    /* For programs. */
    const union value *values;
    const struct scene *scene;
    const struct view *view;     /* the camera's, in shadow passes too */
    const struct object *object; /* its to_world is the one that a vertex program works under */
    const struct texture *grab;  /* the latest grab: float, premultiplied, the view's size; or NULL */
    const struct bound_light *main_light; /* or NULL */
    bool base;                            /* false in a pass that only adds a light */
    bool has_colors;

    /* For the pipeline. */
    enum draw_role role;
    const struct pass *pass;
    const struct program_code *code;
    struct render_state state;
    struct geometry *geometry;
    unsigned needs; /* NEEDS_ flags: the program's and its samplers' */
    bool second_uvs;
    bool discards;
    bool at_far_plane;
    bool ambient; /* gets ambient and environment light */
    bool shadowed;
    bool vertex_lit; /* its vertex lights follow the vertex-lit path's rules */
    const struct lightmap *lightmap;
    const struct bound_light *const *lights, *const *vertex_lights;
    int light_count, vertex_light_count;
    const vec3 *harmonics; /* nine terms as in struct environment, or NULL */
    /* A fused draw that blends is exact only where its object does not overlap itself. Elsewhere these
     * are drawn instead. */
    const struct draw *literal;
    int literal_count;
};
