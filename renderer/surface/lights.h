/* The light loop, which is compiled into each lit program around its own model. */
#pragma once

#include "renderer/surface/surface.h"

/* One light as it arrives at a surface. */
struct incident {
    vfloat3 direction; /* unit, towards the light */
    vec3 color;        /* times intensity */
    vfloat strength;   /* attenuation × cone or cookie × shadow */
};

/* Adds one light's terms to `sum`. */
typedef void light_model(const struct uniforms *uniforms, const struct surface *surface,
                         const struct incident *light, struct reflected *sum);

/* Adds colour × strength × `amount` to a sum. */
KERNEL void add_light(vfloat3 *sum, const struct incident *light, vfloat amount)
{
    *sum = mad3(splat3(light->color), gray3(light->strength * amount), *sum);
}

KERNEL void sum_lights(const struct uniforms *uniforms, const struct surface *surface, struct light_list list,
                       struct reflected *total, light_model *model)
{
    struct reflected sum = *total;
    bool attenuated = !uniforms->pass->no_attenuation;
    for (int i = 0; i < list.count; i++) {
        const struct bound_light *light = list.lights[i];
        struct incident in = {splat3(light->toward), light->color, vf(1.0f)};
        vfloat reach = vf(0.0f);
        if (light->type != LIGHT_DIRECTIONAL) {
            vfloat3 offset = sub3(splat3(light->position), surface->position);
            vfloat squared = vmax(dot3(offset, offset), 1e-30f);
            reach = squared * light->inverse_range_squared;
            if (attenuated && !any(less(reach, 1.0f)))
                continue;
            in.direction = scale3(offset, 1.0f / vsqrt(squared));
            if (attenuated)
                in.strength = default_attenuation(reach);
        }
        if (__builtin_expect(!light->plain && attenuated, 0))
            in.strength = light_falloff(light, &surface->position, reach, !uniforms->vertex_lit);
        if (__builtin_expect(light->map_count && uniforms->shadowed, 0))
            in.strength *=
                shadow_factor(light, uniforms->view, &surface->receiver, greater(in.strength, 0.0f));
        model(uniforms, surface, &in, &sum);
    }
    *total = sum;
}

/* Defines `name`, a program's `light`, around a KERNEL light_model. Lights out of range are skipped, so the
 * model must add exactly 0 where the strength is 0, for all but directional lights. */
#define LIGHT_FUNCTION(name, model)                                                  \
    static void name(const struct uniforms *uniforms, const struct surface *surface, \
                     struct light_list lights, struct reflected *sum)                \
    {                                                                                \
        sum_lights(uniforms, surface, lights, sum, model);                           \
    }

KERNEL void lambert_model(const struct uniforms *uniforms, const struct surface *surface,
                          const struct incident *light, struct reflected *sum)
{
    (void)uniforms;
    add_light(&sum->diffuse, light, positive(dot3(surface->normal, light->direction)));
}

/* The `light` of that model. */
void plain_lambert_light(const struct uniforms *uniforms, const struct surface *surface,
                         struct light_list lights, struct reflected *sum) SIMD_SYMBOL(plain_lambert_light);

/* max(0, x)^exponent. Whole exponents, the usual ones, take a few multiplications. */
KERNEL vfloat highlight(vfloat x, float exponent)
{
    uint32_t bits;
    memcpy(&bits, &exponent, sizeof bits);
    unsigned squarings = (bits >> 23) - 127;
    if (__builtin_expect(squarings > 12 || bits << (9 + squarings), 0))
        return vpow(x, vf(exponent));
    vfloat result = x = saturate(x);
    /* The mantissa's bits are the exponent's, after its leading 1. */
    for (bits <<= 9; bits; bits <<= 1, squarings--)
        result *= bits >> 31 ? result * x : result;
    for (; squarings >= 2; squarings -= 2) {
        result *= result;
        result *= result;
    }
    return squarings ? result * result : result;
}

/* max(0, N·H)^exponent, for H halfway between the light and the eye. All but odd exponents can start from the
 * square, which needs no root. */
KERNEL vfloat halfway_highlight(const struct surface *surface, const struct incident *light, float exponent)
{
    vfloat length_squared = vmax(mad(dot3(light->direction, surface->view), 2.0f, 2.0f), 1e-5f);
    vfloat along = positive(dot3(surface->normal, light->direction) + dot3(surface->normal, surface->view));
    if ((int)exponent & 1)
        return highlight(along / vsqrt(length_squared), exponent);
    return highlight(along * along / length_squared, 0.5f * exponent);
}
