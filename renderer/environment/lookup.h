/* How programs read the scene's environment, which must not be NULL. */
#pragma once

#include "renderer/scene.h"
#include "renderer/texture/sample.h"

/* A world direction in the panorama's own frame. */
KERNEL vfloat3 environment_direction(const struct scene *scene, vfloat3 d)
{
    if (scene->environment_rotation == 0)
        return d;
    float angle = radians(scene->environment_rotation), sine = sinf(angle), cosine = cosf(angle);
    return (vfloat3){d.x * cosine - d.z * sine, d.y, d.x * sine + d.z * cosine};
}

/* The light from a world direction, blurred by the GGX lobe of a roughness from 0 to 1. */
KERNEL vfloat3 environment_light(const struct scene *scene, vfloat3 direction, vfloat roughness)
{
    const struct texture *cube = scene->environment->specular;
    vfloat level = saturate(roughness) * (float)(ENVIRONMENT_LEVELS - 1);
    vfloat3 d = environment_direction(scene, direction);

    /* The cube's outer texels lie on its edges, half a texel further out than a sampler takes them to. */
    vfloat inset = 1.0f - (vfloat)((to_int(level) + 127) << 23) * (1.0f / (float)cube->width);
    vfloat3 size = {vabs(d.x), vabs(d.y), vabs(d.z)};
    vmask on_x = greater_equal(size.x, vmax(size.y, size.z)), on_y = ~on_x & greater_equal(size.y, size.z);
    d = (vfloat3){pick(on_x, d.x, d.x * inset), pick(on_y, d.y, d.y * inset),
                  pick(on_x | on_y, d.z * inset, d.z)};

    struct sampler sampler = {.texture = cube};
    return scale3(sample_cube(&sampler, d, level).rgb, scene->environment_intensity);
}
