/* A tile's samples to and from images. */
#pragma once

#include "renderer/tile/tile.h"

/* Writes the tile to its target. */
void tile_resolve(const struct tile *tile) SIMD_SYMBOL(tile_resolve);

/* To and from a picture of the target's size. */
void tile_store(const struct tile *tile, const struct texture *picture) SIMD_SYMBOL(tile_store);
void tile_load(struct tile *tile, const struct texture *picture) SIMD_SYMBOL(tile_load);
