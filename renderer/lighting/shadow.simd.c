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

/* Where the soft filter reads. */
struct taps {
    vint first;
    vfloat across, down, depth;
};

KERNEL struct taps soft_taps(const struct shadow_map *map, vfloat3 p)
{
    int width = map->view.width, height = map->view.height;
    vfloat x = vclamp(p.x - 1.0f, 0.0f, (float)width - 3), y = vclamp(p.y - 1.0f, 0.0f, (float)height - 3);
    vint column = to_int(x), line = to_int(y);
    return (struct taps){line * stride_of(map) + column, x - to_float(column), y - to_float(line), p.z};
}

/* Over 3×3 texels, weighted (1 - f) / 2, 1 / 2 and f / 2 on each axis. */
KERNEL vfloat lit_soft(const float *depths, ptrdiff_t stride, const struct taps *taps)
{
    vfloat sums[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vfloat row[4];
        gather4_at(depths + i * stride, &taps->first, sizeof(float), row);
        sums[i] = where(less_equal(taps->depth, row[0]), 1.0f - taps->across) +
                  where(less_equal(taps->depth, row[2]), taps->across) +
                  where(less_equal(taps->depth, row[1]), vf(1.0f));
    }
    return (lerp(sums[0], sums[2], taps->down) + sums[1]) * 0.25f;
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

/* Moves a receiver off its surface and towards the light. `texel` is set to the size of one there. */
KERNEL vfloat3 biased(const struct bound_light *bound, const struct shadow_map *map,
                      const struct receiver *receiver, vfloat *texel)
{
    const struct light *light = bound->light;
    vfloat3 toward = splat3(bound->toward), normal = receiver->smooth_normal;
    *texel = vf(map->texel_size);
    if (bound->type != LIGHT_DIRECTIONAL) {
        vfloat3 offset = sub3(splat3(light->position), receiver->position);
        *texel *= vabs(dot3(offset, splat3(map->view.forward)));
        toward = normalize3(offset);
    }
    /* A program may have turned the normal round for a back face. */
    vfloat lift = pick(less(dot3(normal, receiver->normal), 0.0f), -light->shadow_normal_bias,
                       light->shadow_normal_bias);
    return mad3(mad3(normal, gray3(lift), scale3(toward, light->shadow_bias)), gray3(*texel),
                receiver->position);
}

static vfloat lit_by(const struct bound_light *bound, const struct shadow_map *map,
                     const struct receiver *receiver)
{
    const struct light *light = bound->light;
    vfloat texel;
    vfloat3 position = biased(bound, map, receiver, &texel);
    if (light->shadows == SHADOWS_HARD)
        return lit_hard(map, map_point(map, position));
    if (light->shadow_softness > 1)
        return lit_wide(map, position, receiver->smooth_normal, texel, light->shadow_softness);
    struct taps taps = soft_taps(map, map_point(map, position));
    return lit_soft(map->depths->planes[0], stride_of(map), &taps);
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

KERNEL const struct receiver *receiver_at(const struct receivers *receivers, unsigned i)
{
    return (const struct receiver *)((const char *)receivers->first + i * receivers->stride);
}

/* The usual case, in two steps so that the map's cache misses overlap. */
KERNEL void apply_one_soft_map(const struct bound_light *bound, struct receivers receivers)
{
    const struct shadow_map map = *bound->maps;
    const float *depths = map.depths->planes[0];
    float strength = bound->light->shadow_strength;
    struct taps taps[32];
    vfloat half_width = vf(0.5f * (float)map.view.width), half_height = vf(0.5f * (float)map.view.height);
    FOR_EACH_BIT(i, receivers.vectors) {
        vfloat texel;
        vfloat3 p = map_point(&map, biased(bound, &map, receiver_at(&receivers, i), &texel));
        /* Nothing casts beyond a parallel map. */
        vmask within = less(vabs(p.x - half_width), half_width) & less(vabs(p.y - half_height), half_height);
        if (map.view.orthographic) {
            p.z = pick(within, p.z, -INFINITY);
            receivers.vectors &= ~((unsigned)!any(within) << i);
            if (!any(within))
                continue;
        }
        taps[i] = soft_taps(&map, p);
        /* The lanes take turns at the filter's three rows. */
        vint ahead = taps[i].first + lane_numbers() % 3 * stride_of(&map);
        prefetch_lanes(depths, &ahead, sizeof(float), 0, 1);
    }
    FOR_EACH_BIT(i, receivers.vectors)
        receivers.strengths[i] *= 1.0f - strength * (1.0f - lit_soft(depths, stride_of(&map), &taps[i]));
}

void apply_shadows(const struct bound_light *bound, const struct view *camera,
                   const struct receivers *receivers)
{
    const struct light *light = bound->light;
    if (bound->map_count == 1 && bound->maps->depths && light->shadows == SHADOWS_SOFT &&
        light->shadow_softness <= 1) {
        apply_one_soft_map(bound, *receivers);
        return;
    }
    FOR_EACH_BIT(i, receivers->vectors) {
        const struct receiver *receiver = receiver_at(receivers, i);
        vint numbers = bound->map_count > 1 ? map_numbers(bound, camera, receiver->position) : vi(0);
        vfloat lit = vf(1.0f), *strength = &receivers->strengths[i];
        for (int k = 0; k < bound->map_count; k++) {
            vmask served = greater(*strength, 0.0f) & int_equal(numbers, k);
            if (bound->maps[k].depths && any(served))
                lit = pick(served, lit_by(bound, &bound->maps[k], receiver), lit);
        }
        *strength *= 1.0f - light->shadow_strength * (1.0f - lit);
    }
}
