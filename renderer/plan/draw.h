/* A draw: one pass of one object, or several fused, with everything that shading it needs. */
#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

enum { SHADOW_MAX_MAPS = 6 };

struct geometry;
struct instance;

struct shadow_map {
    struct view view;
    float *depths;    /* view.width texels a row */
    float texel_size; /* in scene units: at distance 1 from the light, or anywhere if it is directional */
    const struct instance *ground; /* a caster that is left out, or NULL */
    float reach;                   /* a cascade serves points up to this far along the camera's axis */
};

/* A light with what one view has worked out for it. */
struct bound_light {
    const struct light *light;
    vec3 color, position, toward; /* `toward` is the reverse of the light's direction */
    enum light_type type;
    float inverse_range_squared;   /* 0 for a directional light */
    bool plain;                    /* no cone, no cookie, and the default attenuation */
    float cone_scale, cone_offset; /* turn the cosine off a spot's axis into 0..1 */
    float cone_tangent;
    mat4 world_to_light;
    struct shadow_map *maps; /* one, one for each cascade, or six */
    int map_count;
    bool casts; /* some draw needs its shadow maps */
};

/* Soft light from all round, as a polynomial of the unit normal: the factors of 1, x, y, z, xx, yy, zz, xy,
 * yz and zx. This spans the same functions as second-order spherical harmonics. */
struct harmonics {
    vec3 terms[10];
};

/* What a program reads beyond the usual, so that nothing else is interpolated. */
enum {
    NEEDS_UVS = 1,      /* uv, even if none of its samplers has a texture */
    NEEDS_TANGENTS = 2, /* tangent and bitangent, even if none of its normal maps has a texture */
    NEEDS_CORNERS = 4,  /* weights and the corner arrays, for terms worked out per vertex */
    NEEDS_SLOPES = 8,   /* normal_dx and normal_dy */
};

/* Whether a normal map is other than flat. Tangents are interpolated only if one is. */
static inline bool bends_normals(const struct sampler *map)
{
    return map->texture || map->constant.x != 0.5f || map->constant.y != 0.5f;
}

enum draw_role {
    ROLE_COLOR,
    ROLE_DEPTH,         /* shadow casters, and passes that mask all colour */
    ROLE_GBUFFER,       /* Deferred and PrepassBase: stores surfaces, to be lit when the last is in */
    ROLE_FROM_LIGHTS,   /* PrepassFinal: takes its light from the light buffer */
    ROLE_GEOMETRY,      /* writes the normal and the distance along the view axis */
    ROLE_MESH_GEOMETRY, /* the same with the mesh's own normal, which no map bends */
    ROLE_ID,
    ROLE_GRAB, /* has no geometry: the frame so far is copied to `grab` */
};

/* The frame as a texture: float, premultiplied, the view's size. */
struct grab {
    struct texture texture;
    const char *name;
    bool blurred;      /* needs mip levels */
    int segments_seen; /* how many segments of the frame it shows */
    struct grab *next;
};

struct draw {
    /* For programs. */
    const union value *values;
    const struct scene *scene;
    const struct view *view;              /* the camera's, in shadow passes too */
    const struct object *object;          /* its to_world is the one that a vertex program works under */
    const struct texture *grab;           /* the latest grab, or NULL */
    const struct bound_light *main_light; /* the brightest directional light, or NULL */
    bool base;                            /* false in a pass that only adds a light */
    bool has_colors;

    /* For the pipeline. */
    enum draw_role role;
    int number;  /* its place in the frame */
    int segment; /* how many grabs come before it */
    const struct instance *instance;
    const struct pass *pass;
    const struct program_code *code;
    struct render_state state;
    struct geometry *geometry;
    struct grab *copy_to; /* for ROLE_GRAB */
    unsigned needs;       /* NEEDS_ flags: the program's and its samplers' */
    bool second_uvs;
    bool discards;
    bool drops_invisible; /* it discards what its pass's own blend would leave no trace of */
    bool overwrites;      /* what it writes to a sample hides all that was there */
    bool premultiplies;   /* it writes an alpha below 1, unblended, into a picture that keeps alpha */
    bool fogged;
    vec3 fog_color, fog_color_by_alpha; /* full fog makes its colour the first, plus alpha times the second */
    bool at_far_plane;
    bool shadowed;
    bool vertex_lit; /* its vertex lights go through the program's own model */
    const struct lightmap *lightmap;
    const struct bound_light *const *lights, *const *vertex_lights;
    int light_count, vertex_light_count;
    /* For culling, or NULL: every light's x, then every y, every z and every range², and 16 spare floats. */
    const float *light_spheres;
    vec3 ambient;
    const struct harmonics *harmonics; /* or NULL */
    /* A fused draw that blends is exact only where its object does not overlap itself. In other tiles this
     * list is drawn instead. */
    const struct draw *literal;
    struct draw *next;
};
