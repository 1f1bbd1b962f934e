/* How lit passes read a camera's ambient occlusion. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/lighting/occlusion_map.h"

/* The share of ambient light that reaches fragments at these pixels. The map is coarser than the picture, and
 * a pixel at an edge has several fragments, so each blends only the texels that lie at its own distance. One
 * that finds none is a thin thing in front of them, and open, unless it is seen through a gap behind them. */
KERNEL vfloat occlusion_at(const struct occlusion_map *map, vfloat x, vfloat y, vfloat3 position,
                           vfloat3 normal)
{
    const struct view *view = &map->view;
    vfloat3 offset = sub3(position, splat3(view->eye));
    vfloat distance = dot3(offset, splat3(view->forward));
    vfloat spread = view->orthographic ? vf(1.0f) : distance;
    vfloat facing =
        view->orthographic ? dot3(normal, splat3(view->forward)) : dot3(normal, offset) / distance;
    vfloat closeness = vclamp(vabs(facing), 0.15f, 1.0f) / (spread * (1.5f * occlusion_texel_size(map)));

    vfloat u = vclamp(mad(x, map->scale_x, -0.5f), 0.0f, (float)view->width - 1);
    vfloat v = vclamp(mad(y, map->scale_y, -0.5f), 0.0f, (float)view->height - 1);
    vint column = to_int(u), row = to_int(v), place = row * map->stride + column;
    vfloat across = u - to_float(column), down = v - to_float(row);
    vfloat total = vf(1e-5f), sum = total;
#pragma GCC unroll 2
    for (int j = 0; j < 2; j++) {
        vfloat pair[4];
        gather4(map->texels + j * map->stride, place, sizeof *map->texels, pair);
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            vfloat gap = (distance - pair[2 * i + 1]) * closeness;
            vfloat share = mad(i ? across : 1.0f - across, j ? down : 1.0f - down, 0.004f);
            vfloat weight = vmax(share * saturate(2.0f - vabs(gap)), pick(greater(gap, 0.0f), 1e-4f, 0.0f));
            sum = mad(weight, pair[2 * i], sum);
            total += weight;
        }
    }
    return sum / total;
}
