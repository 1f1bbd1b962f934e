/* How programs read the scene's environment, which must not be NULL. */
#pragma once

#include "renderer/scene/scene.h"
#include "renderer/texture/sample.h"

/* A world direction in the panorama's own frame. */
KERNEL vfloat3 environment_direction(const struct scene *scene, vfloat3 d)
{
    if (scene->environment_rotation == 0)
        return d;
    float angle = radians(scene->environment_rotation), sine = sinf(angle), cosine = cosf(angle);
    return (vfloat3){d.x * cosine - d.z * sine, d.y, d.x * sine + d.z * cosine};
}

KERNEL vfloat3 environment_read(const struct scene *scene, const struct texture *cube, vfloat3 direction,
                                vfloat level)
{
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

/* The light from a world direction, blurred by the GGX lobe of a roughness from 0 to 1. */
KERNEL vfloat3 environment_light(const struct scene *scene, vfloat3 direction, vfloat roughness)
{
    return environment_read(scene, scene->environment->specular, direction,
                            saturate(roughness) * (float)(ENVIRONMENT_LEVELS - 1));
}

/* What a white Lambert surface reflects. */
KERNEL vfloat3 environment_diffuse(const struct scene *scene, vfloat3 normal)
{
    return environment_read(scene, scene->environment->irradiance, normal, vf(0.0f));
}

/* The harmonics' estimate of that, which the pipeline adds. It can be 15% out under a few bright lamps. */
KERNEL vfloat3 environment_harmonics(const struct scene *scene, vfloat3 normal)
{
    vfloat3 n = environment_direction(scene, normal), sum = splat3(scene->environment->diffuse[0]);
    const vfloat terms[] = {
        n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.z * n.x, n.x * n.x - n.y * n.y, 3.0f * n.z * n.z - 1.0f};
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        sum = add3(sum, scale3(splat3(scene->environment->diffuse[i + 1]), terms[i]));
    sum = (vfloat3){positive(sum.x), positive(sum.y), positive(sum.z)};
    return scale3(sum, scene->environment_intensity);
}
