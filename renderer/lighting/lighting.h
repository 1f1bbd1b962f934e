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
    vfloat3 normal, position;
    vfloat3 smooth_normal; /* the mesh's own, along which lookups are biased, to the side of `normal` */
};

/* Up to 32 vectors of them, with the light's strength at each. */
struct receivers {
    const struct receiver *first;
    size_t stride; /* in bytes */
    vfloat *strengths;
    unsigned vectors; /* a bit for each that is wanted */
};

/* Scales the strengths, by 1 - shadow_strength in full shadow. */
void apply_shadows(const struct bound_light *bound, const struct view *camera,
                   const struct receivers *receivers) SIMD_SYMBOL(apply_shadows);
