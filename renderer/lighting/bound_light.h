/* Lights as one camera has prepared them. */
#pragma once

#include "renderer/scene/scene.h"
#include "renderer/scene/view.h"

enum { SHADOW_MAX_MAPS = 6 };

struct shadow_map {
    struct view view;
    const struct texture *depths; /* one plane; NULL if nothing casts into it */
    float texel_size; /* in scene units: at distance 1 from the light, or anywhere if it is directional */
    const struct object *ground; /* a caster that is left out, or NULL */
    float reach;                 /* a cascade serves points up to this far along the camera's axis */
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
