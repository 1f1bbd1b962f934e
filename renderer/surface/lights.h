/* The light loop, which is compiled into each lit program around its own model. */
#pragma once

#include "renderer/base/invariant.h"
#include "renderer/surface/surface.h"

/* An exponent. A whole one, as is usual, takes a few multiplications: an odd power, squared several times. */
struct power {
    float exponent;
    unsigned odd; /* 0 if it is no multiple of a half */
    int squarings;
    bool root; /* it is half of that */
};

KERNEL struct power power_of(float exponent)
{
    float twice = 2 * exponent;
    unsigned whole = twice >= 1 && twice <= 8192 && twice == (float)(int)twice ? (unsigned)twice : 0;
    int zeros = whole ? __builtin_ctz(whole) : 0;
    return (struct power){exponent, whole >> zeros, max_int(zeros - 1, 0), zeros == 0};
}

/* For x from 0 to 1. */
KERNEL vfloat raised(vfloat x, struct power power)
{
    if (__builtin_expect(power.root, 0)) {
        if (!power.odd)
            return vpow(x, vf(power.exponent));
        x = vsqrt(x);
    }
    vfloat result = x;
    for (unsigned rest = power.odd >> 1; rest; rest >>= 1) {
        x *= x;
        if (rest & 1)
            result *= x;
    }
    if (power.squarings & 1)
        result *= result;
    for (int pairs = power.squarings >> 1; pairs; pairs--) {
        result *= result;
        result *= result;
    }
    return result;
}

/* max(0, x)^exponent, for x up to 1. */
KERNEL vfloat highlight(vfloat x, float exponent)
{
    return raised(saturate(x), power_of(exponent));
}

/* One light as it arrives at a surface. */
struct incident {
    vfloat3 direction; /* unit, towards the light */
    vfloat strength;   /* attenuation × cone or cookie × shadow */
    vfloat3 color;     /* times intensity */
};

/* Adds one light's terms to `sum`. */
typedef void light_model(const struct uniforms *uniforms, const struct surface *surface,
                         const struct incident *light, struct reflected *sum);

/* Adds colour × strength × `amount` to a sum. */
KERNEL void add_light(vfloat3 *sum, const struct incident *light, vfloat amount)
{
    *sum = mad3(light->color, gray3(light->strength * amount), *sum);
}

/* The strength of a light with a cone, a cookie, a curve or a shadow of its own, at each of the group's
 * surfaces. Returns a bit for each that is within its range. */
unsigned light_strengths(const struct uniforms *uniforms, const struct bound_light *light,
                         const struct light_group *group, vfloat *out) SIMD_SYMBOL(light_strengths);

/* Returns a highlight before its power is taken, from 0 to 1. */
typedef vfloat highlight_model(const struct surface *surface, const struct incident *light);

/* A model, and optionally a highlight for the specular sum. */
struct reflectance {
    light_model *model;
    highlight_model *highlight;
    struct power power;
};

/* `strengths` and their `reached` are NULL and unused for a point light that is plain.
 *
 * A vector's roots, divisions and powers are one long chain, which would fill the processor's queues. So each
 * round finds the light for one vector, runs the model for the one before, and takes the power of the one
 * before that. */
KERNEL void sum_light(const struct uniforms *uniforms, const struct light_group *group,
                      const struct bound_light *light, const vfloat *strengths, unsigned reached,
                      bool directional, struct reflectance reflectance)
{
    const struct surface *surfaces = group->surfaces, *lit = NULL;
    struct reflected *sums = group->sums, *sum = NULL, *shining = NULL;
    struct incident in = {splat3(light->toward), vf(1.0f), splat3(light->color)};
    const vfloat3 from = splat3(light->position);
    const vfloat inverse_range_squared = vf(light->inverse_range_squared);
    vfloat base = {0}, base_strength = {0};
    for (int i = 0, count = group->count; i < count || lit || shining; i++) {
        vfloat3 direction = in.direction;
        vfloat strength = in.strength;
        bool arrives = i < count;
        if (arrives && strengths && !(reached >> i & 1))
            continue;
        if (arrives && !directional) {
            vfloat3 offset = sub3(from, surfaces[i].position);
            vfloat squared = vmax(dot3(offset, offset), 1e-30f), reach = squared * inverse_range_squared;
            if (!strengths && !any(less(reach, 1.0f)))
                continue;
            direction = scale3(offset, 1.0f / vsqrt(squared));
            strength = default_attenuation(reach);
        }
        if (shining)
            shining->specular =
                mad3(in.color, gray3(base_strength * raised(base, reflectance.power)), shining->specular);
        shining = lit && reflectance.highlight ? sum : NULL;
        if (shining) {
            base = reflectance.highlight(lit, &in);
            base_strength = in.strength;
        }
        INVARIANT(!lit || sum);
        if (lit)
            reflectance.model(uniforms, lit, &in, sum);
        lit = arrives ? &surfaces[i] : NULL;
        sum = arrives ? &sums[i] : NULL;
        in.direction = direction;
        in.strength = arrives && strengths ? strengths[i] : strength;
    }
}

/* Light by light, so that all that is the light's own stays out of the inner loop. */
KERNEL void sum_lights(const struct uniforms *uniforms, const struct light_group *group,
                       struct reflectance reflectance)
{
    for (int k = 0; k < group->light_count; k++) {
        const struct bound_light *light = group->lights[k];
        vfloat strengths[GROUP_VECTORS];
        bool directional = light->type == LIGHT_DIRECTIONAL;
        if (!directional && light->plain && !uniforms->pass->no_attenuation &&
            !(light->map_count && uniforms->shadowed))
            sum_light(uniforms, group, light, NULL, 0, false, reflectance);
        else
            sum_light(uniforms, group, light, strengths, light_strengths(uniforms, light, group, strengths),
                      directional, reflectance);
    }
}

/* Defines `name`, a program's `light`, around the KERNEL functions of a reflectance, whose power may be an
 * expression of the uniforms. Lights out of range are skipped, so the model must add exactly 0 where the
 * strength is 0, for all but directional lights. */
#define LIGHT_FUNCTION(name, ...)                                                      \
    static void name(const struct uniforms *uniforms, const struct light_group *group) \
    {                                                                                  \
        sum_lights(uniforms, group, (struct reflectance){.model = __VA_ARGS__});       \
    }

KERNEL void lambert_model(const struct uniforms *uniforms, const struct surface *surface,
                          const struct incident *light, struct reflected *sum)
{
    (void)uniforms;
    add_light(&sum->diffuse, light, positive(dot3(surface->normal, light->direction)));
}

/* The `light` of that model. */
light_function plain_lambert_light SIMD_SYMBOL(plain_lambert_light);

/* max(0, N·H)², for H halfway between the light and the eye. The square needs no root, so its power is
 * halfway_power's. */
KERNEL vfloat halfway_highlight(const struct surface *surface, const struct incident *light)
{
    vfloat length_squared = vmax(mad(dot3(light->direction, surface->view), 2.0f, 2.0f), 1e-5f);
    vfloat along = positive(dot3(surface->normal, light->direction) + surface->view_cosine);
    return vmin(along * along / length_squared, 1.0f);
}

KERNEL struct power halfway_power(float exponent)
{
    return power_of(0.5f * exponent);
}
