/* A camera's ambient occlusion, at a lower resolution than its picture. */
#pragma once

#include "renderer/scene/view.h"
#include "renderer/texture/texture.h"

struct occlusion_texel {
    float openness; /* the share of ambient light that arrives */
    float distance; /* along the view's axis */
};

struct occlusion_map {
    struct view view;       /* the camera's, with the map's size */
    float scale_x, scale_y; /* texels for each of the picture's pixels */
    struct texture depths;  /* what it is made from; a draw that reads the map waits for this */
    /* With a spare column and a spare row, which no fragment is near. */
    struct occlusion_texel *texels;
    int stride;
};

/* In scene units: at distance 1, or at any distance if the view is orthographic. */
static inline float occlusion_texel_size(const struct occlusion_map *map)
{
    return 2 * max_float(map->view.half_width / (float)map->view.width,
                         map->view.half_height / (float)map->view.height);
}
