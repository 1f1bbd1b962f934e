/* Filters that turn depths into soft shade. Each returns false if the arena is full or the render was
 * stopped, and its caller frees what it takes from the arena. */
#pragma once

#include "renderer/lighting/occlusion_map.h"
#include "renderer/scene/scene.h"

/* Fills a map's texels from its depths. No surface is nearer to the eye than `nearest`. */
typedef bool occlusion_filter(const struct occlusion_map *map, struct occlusion settings, float nearest,
                              const struct workspace *work);
SIMD_DECLARE(occlusion_filter, occlusion_from_depths);

/* Turns the first plane, from depths seen from beneath a floor, into how dark that floor is. */
typedef bool contact_filter(struct texture *image, const struct contact_shadow *contact,
                            const struct workspace *work);
SIMD_DECLARE(contact_filter, contact_from_depths);
