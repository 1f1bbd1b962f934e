/* Maps of one number, such as opacity or roughness, made into the textures that shaders read. */
#pragma once

#include "api/files/load.h"
#include "api/model/asset/posed.h"

enum map_role { ROLE_NONE, ROLE_OPACITY, ROLE_ROUGHNESS, ROLE_METALNESS, ROLE_BUMP };

/* An image that gives one number. */
struct number_map {
    enum map_role role;
    enum image_channel channel;
    bool inverted;
    struct sampler sampler;
};

/* Each of these gives a new texture for the caller to destroy, or NULL after recording why not. */

/* The texture of `base`, or white, with the map in one channel; `sampler` gets the way to read it. */
struct texture *map_merge(struct load *load, const struct sampler *base, const struct number_map *map,
                          int channel, int max_side, struct sampler *sampler);
/* A normal map of a height map's size, where white stands `relief` of its side above black. The caller counts
 * its texels. */
struct texture *map_slopes(struct load *load, const struct number_map *heights, float relief);

/* Whether a bump map holds normals, where it might hold heights. */
bool map_holds_normals(const struct texture *texture);
/* What an opacity map needs: nothing, a cutout, or blending. */
enum mode map_mode(const struct number_map *opacity);
