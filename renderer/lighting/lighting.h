/* How much of a light arrives at a point, over lanes. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/lighting/bound_light.h"

/* `reach` is distance² / range². */
KERNEL vfloat default_attenuation(vfloat reach)
{
    return saturate((1.0f - reach) * (1 / 0.36f)) / mad(reach, 25.0f, 1.0f);
}

/* By the light's own curve; 0 from a reach of 1 on. */
vfloat light_attenuation(const struct light *light, vfloat reach) SIMD_SYMBOL(light_attenuation);

/* A spot's cone, from the cosine off its axis. */
KERNEL vfloat cone_strength(const struct bound_light *bound, vfloat cosine)
{
    vfloat cone = saturate(cosine * bound->cone_scale + bound->cone_offset);
    return cone * cone;
}

KERNEL vfloat cookie_strength(const struct sampler *cookie, vcolor texel)
{
    return cookie->texture->opaque ? luminance(texel.rgb) : texel.a;
}

/* Attenuation, cone and cookie of a light that is not `plain`. */
__attribute__((pure)) vfloat light_falloff(const struct bound_light *bound, const vfloat3 *position,
                                           vfloat reach, bool cookie) SIMD_SYMBOL(light_falloff);

/* A point that a shadow may fall on. */
struct receiver {
    vfloat3 position, normal;
    vfloat3 smooth_normal; /* the mesh's own, along which lookups are biased, to the side of `normal` */
};

/* From 1 - strength in full shadow to 1. Only the lanes of `wanted` are meaningful. */
__attribute__((pure)) vfloat shadow_factor(const struct bound_light *bound, const struct view *camera,
                                           const struct receiver *receiver, vmask wanted)
    SIMD_SYMBOL(shadow_factor);

/* Starts loading the texels that a light's shadow lookups will need near these positions. */
void shadow_prefetch(const struct bound_light *bound, const vfloat3 *position) SIMD_SYMBOL(shadow_prefetch);
