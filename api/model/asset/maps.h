/* Maps of one number, such as opacity or roughness, made into the textures that shaders read. */
#pragma once

#include "api/model/asset/asset.h"

/* Each of these gives a new texture for the caller to destroy, or NULL after recording why not. */

/* The texture of `base`, or white, with the map in one channel; `sampler` gets the way to read it. */
struct texture *map_merge(struct load *load, const struct sampler *base, const struct number_map *map,
                          int channel, int max_side, struct sampler *sampler);
/* A normal map of the slopes of a height map. */
struct texture *map_slopes(struct load *load, const struct number_map *heights);

/* Whether a bump map holds normals, where it might hold heights. */
bool map_holds_normals(const struct texture *texture);
/* What an opacity map needs: nothing, a cutout, or blending. */
enum mode map_mode(const struct number_map *opacity);
