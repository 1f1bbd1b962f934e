/* Coverage, depth and stencil. */
#pragma once

#include "renderer/tile/tile.h"

enum { RASTER_TRIANGLES = 512 };

/* Rasterizes binned triangles of the tile's current draw: at least one, and fewer than RASTER_TRIANGLES +
 * LANES. The array has room for a vector past its end. */
void raster_triangles(struct tile *tile, int32_t *triangles, int count) SIMD_SYMBOL(raster_triangles);
