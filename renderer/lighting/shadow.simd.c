/* Shadow map lookups. A map has an empty or overlapping margin as wide as its filter, so taps are clamped. */
#include "renderer/lighting/lighting.h"

KERNEL int stride_of(const struct shadow_map *map)
{
    return texture_stride(TEXELS_PLANAR, map->view.width);
}

/* x and y are in texels from the map's top left. */
KERNEL vfloat3 map_point(const struct shadow_map *map, vfloat3 position)
{
    const struct view *view = &map->view;
    vfloat3 p = transform_point(&view->world_to_clip, position);
    if (!view->orthographic)
        p = scale3(p, 1.0f / vmax(row_point(view->world_to_clip.m[3], position), 1e-30f));
    /* What lies past the far plane is behind every caster, but not behind an empty texel. */
    return (vfloat3){p.x + 0.5f * (float)view->width, p.y + 0.5f * (float)view->height, vmin(p.z, 0.0f)};
}

KERNEL vfloat lit_hard(const struct shadow_map *map, vfloat3 p)
{
    int width = map->view.width, height = map->view.height;
    vint x = to_int(vclamp(p.x, 0.0f, (float)width - 1)), y = to_int(vclamp(p.y, 0.0f, (float)height - 1));
    vfloat row[4];
    gather4(map->depths->planes[0], y * stride_of(map) + x, sizeof(float), row);
    return pick(less_equal(p.z, row[0]), 1.0f, 0.0f);
}

/* Over 3×3 texels, weighted (1 - f) / 2, 1 / 2 and f / 2 on each axis. */
KERNEL vfloat lit_soft(const struct shadow_map *map, vfloat3 p)
{
    int width = map->view.width, height = map->view.height;
    vfloat x = vclamp(p.x - 1.0f, 0.0f, (float)width - 3), y = vclamp(p.y - 1.0f, 0.0f, (float)height - 3);
    vint column = to_int(x), line = to_int(y), first = line * stride_of(map) + column;
    vfloat fx = x - to_float(column), fy = y - to_float(line), sums[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vfloat row[4];
        gather4(map->depths->planes[0] + (ptrdiff_t)i * stride_of(map), first, sizeof(float), row);
        sums[i] = pick(less_equal(p.z, row[0]), 1.0f - fx, 0.0f) + pick(less_equal(p.z, row[2]), fx, 0.0f) +
                  pick(less_equal(p.z, row[1]), 1.0f, 0.0f);
    }
    return (lerp(sums[0], sums[2], fy) + sums[1]) * 0.25f;
}

void shadow_prefetch(const struct bound_light *bound, const vfloat3 *position)
{
    if (bound->map_count != 1 || !bound->maps->depths)
        return;
    vfloat3 p = map_point(bound->maps, *position);
    int width = bound->maps->view.width, height = bound->maps->view.height;
    /* The lanes take turns at the filter's three rows. */
    vint line = to_int(vclamp(p.y - 1.0f, 0.0f, (float)height - 3)) + lane_numbers() % 3;
    vint texel = line * stride_of(bound->maps) + to_int(vclamp(p.x, 0.0f, (float)width - 1));
    prefetch_lanes(bound->maps->depths->planes[0], &texel, sizeof(float), 0, 1);
}

KERNEL vfloat tent(vfloat distance, float radius)
{
    return saturate((radius + 0.5f - vabs(distance)) * (1 / radius));
}

/* The same filter at any radius. A fixed bias that covered it would detach the shadow, so each tap is
 * compared with the receiver's own plane instead. */
static vfloat lit_wide(const struct shadow_map *map, vfloat3 position, vfloat3 normal, vfloat texel,
                       float radius)
{
    vfloat3 helper = pick3(less(vabs(normal.y), 0.9f), splat3((vec3){0, 1, 0}), splat3((vec3){1, 0, 0}));
    vfloat3 along = scale3(normalize3(cross3(normal, helper)), texel * radius),
            across = cross3(normal, along);
    vfloat3 p = map_point(map, position);
    vfloat3 a = sub3(map_point(map, add3(position, along)), p),
            b = sub3(map_point(map, add3(position, across)), p);
    vfloat area = a.x * b.y - a.y * b.x,
           scale = area / vmax(area * area, 0.01f * radius * radius * radius * radius);
    vfloat slope_x = (a.z * b.y - b.z * a.y) * scale, slope_y = (b.z * a.x - a.z * b.x) * scale;

    int width = map->view.width, height = map->view.height, reach = (int)ceilf(radius), taps = 2 * reach + 1;
    vfloat x = vclamp(p.x, (float)reach, (float)(width - reach) - 0.5f),
           y = vclamp(p.y, (float)reach, (float)(height - reach) - 0.5f);
    vint first = (to_int(y) - reach) * stride_of(map) + to_int(x) - reach;
    vfloat left = 0.5f - (float)reach - fraction(x), top = 0.5f - (float)reach - fraction(y);
    vfloat weights[2 * SHADOW_MAX_SOFTNESS + 4], rises[2 * SHADOW_MAX_SOFTNESS + 4];
    vfloat lit = vf(0.0f), total = vf(0.0f), row_total = vf(0.0f);
    for (int i = 0; i < ((taps + 3) & ~3); i++) {
        weights[i] = tent(left + (float)i, radius);
        rises[i] = slope_x * (left + (float)i);
        row_total += weights[i];
    }
    for (int line = 0; line < taps; line++) {
        vfloat depth = p.z + slope_y * (top + (float)line), sum = vf(0.0f),
               weight = tent(top + (float)line, radius);
        for (int i = 0; i < taps; i += 4) {
            vfloat row[4];
            gather4(map->depths->planes[0] + (ptrdiff_t)line * stride_of(map) + i, first, sizeof(float), row);
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                sum += pick(less_equal(vmin(depth + rises[i + k], 0.0f), row[k]), weights[i + k], 0.0f);
        }
        lit += weight * sum;
        total += weight * row_total;
    }
    return lit / total;
}

KERNEL vfloat lit_by(const struct bound_light *bound, const struct shadow_map *map,
                     const struct receiver *receiver)
{
    const struct light *light = bound->light;
    vfloat3 toward = splat3(bound->toward), normal = receiver->smooth_normal;
    vfloat texel = vf(map->texel_size);
    if (light->type != LIGHT_DIRECTIONAL) {
        vfloat3 offset = sub3(splat3(light->position), receiver->position);
        texel *= vabs(dot3(offset, splat3(map->view.forward)));
        toward = normalize3(offset);
    }
    /* A program may have turned the normal round for a back face. */
    vfloat lift = pick(less(dot3(normal, receiver->normal), 0.0f), -light->shadow_normal_bias,
                       light->shadow_normal_bias);
    vfloat3 position = add3(receiver->position,
                            scale3(add3(scale3(normal, lift), scale3(toward, light->shadow_bias)), texel));
    if (light->shadows == SHADOWS_SOFT && light->shadow_softness > 1)
        return lit_wide(map, position, normal, texel, light->shadow_softness);
    vfloat3 p = map_point(map, position);
    return light->shadows == SHADOWS_SOFT ? lit_soft(map, p) : lit_hard(map, p);
}

/* A point light's faces are in the order +X -X +Y -Y +Z -Z; cascades run away from the camera. */
KERNEL vint map_numbers(const struct bound_light *bound, const struct view *camera, vfloat3 position)
{
    if (bound->type == LIGHT_POINT) {
        vfloat3 d = sub3(position, splat3(bound->position));
        vmask on_x = greater_equal(vabs(d.x), vmax(vabs(d.y), vabs(d.z))),
              on_y = greater_equal(vabs(d.y), vabs(d.z));
        return int_pick(on_x, 0, int_pick(on_y, 2, 4)) +
               int_pick(less(pick(on_x, d.x, pick(on_y, d.y, d.z)), 0.0f), 1, 0);
    }
    vfloat distance = dot3(sub3(position, splat3(camera->eye)), splat3(camera->forward));
    vint number = vi(0);
    for (int i = 1; i < bound->map_count; i++)
        number = int_pick(greater(distance, bound->maps[i - 1].reach), i, number);
    return number;
}

vfloat shadow_factor(const struct bound_light *bound, const struct view *camera,
                     const struct receiver *receiver, vmask wanted)
{
    vint numbers = bound->map_count > 1 ? map_numbers(bound, camera, receiver->position) : vi(0);
    vfloat lit = vf(1.0f);
    for (int i = 0; i < bound->map_count; i++) {
        vmask served = wanted & int_equal(numbers, i);
        if (bound->maps[i].depths && any(served))
            lit = pick(served, lit_by(bound, &bound->maps[i], receiver), lit);
    }
    return 1.0f - bound->light->shadow_strength * (1.0f - lit);
}
