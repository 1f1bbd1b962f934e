/* A panorama prepared for image-based lighting: immutable once made, so that renders can share it. */
#pragma once

#include "renderer/texture/texture.h"

/* Level k of the specular cube is for a roughness of k / (ENVIRONMENT_LEVELS - 1). */
enum { ENVIRONMENT_LEVELS = 5 };

struct environment {
    /* The light that a white Lambert surface reflects, for the unit normal (x, y, z), is the sum of these
     * times 1, x, y, z, xy, yz, zx, x² - y² and 3z² - 1. */
    vec3 diffuse[9];
    const struct texture *sky;        /* a cube of the panorama itself, for the skybox */
    const struct texture *specular;   /* a cube prefiltered for rising roughness; lookup.h reads it */
    const struct texture *irradiance; /* its last level, where the lobe is a cosine */
    size_t size_bytes;
};

/* The panorama is a flat texture in linear light, and is not kept. NULL if memory ran out or the render was
 * stopped. */
struct environment *environment_create(const struct texture *panorama, const struct workspace *work);
struct environment *environment_create_studio(const struct workspace *work);
void environment_destroy(struct environment *environment);
