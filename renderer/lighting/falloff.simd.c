/* How much of a light arrives at a point, shadows aside. */
#include "renderer/lighting/lighting.h"
#include "renderer/texture/sample.h"

KERNEL vfloat curve_of(const struct light *light, vfloat reach)
{
    switch (light->attenuation) {
    case ATTENUATION_LINEAR:
        return 1.0f - vsqrt(reach);
    case ATTENUATION_INVERSE_SQUARE:
        return saturate(1.0f - reach * reach) / vmax(reach * (light->range * light->range), 1e-12f);
    case ATTENUATION_TEXTURE:
        return sample_table(&light->attenuation_texture, reach, reach).rgb.x;
    default:
        return default_attenuation(reach);
    }
}

vfloat light_attenuation(const struct light *light, vfloat reach)
{
    return pick(less(reach, 1.0f), curve_of(light, reach), 0.0f);
}

/* `p` is in the light's own space, where it shines along -z. */
static vfloat cookie_of(const struct bound_light *bound, vfloat3 p)
{
    const struct light *light = bound->light;
    const struct sampler *cookie = &light->cookie;
    vcolor texel;
    vmask inside = mask_from_bits(ALL_LANES);
    if (light->type == LIGHT_POINT) {
        texel = sample_cube(cookie, p, vf(0.0f));
    } else if (light->type == LIGHT_DIRECTIONAL) {
        texel = sample_base(cookie, 0.5f + p.x / light->cookie_size, 0.5f - p.y / light->cookie_size);
    } else {
        vfloat scale = -0.5f / (p.z * bound->cone_tangent), u = p.x * scale, v = p.y * scale;
        inside = less(p.z, 0.0f) & less(vabs(u), 0.5f) & less(vabs(v), 0.5f);
        texel = sample_table(cookie, 0.5f + u, 0.5f - v);
    }
    return pick(inside, cookie_strength(cookie, texel), 0.0f);
}

vfloat light_falloff(const struct bound_light *bound, const vfloat3 *position, vfloat reach, bool cookie)
{
    const struct light *light = bound->light;
    vfloat factor = vf(1.0f);
    if (light->type != LIGHT_DIRECTIONAL)
        factor = light_attenuation(light, reach);
    vfloat3 offset = sub3(*position, splat3(light->position));
    if (cookie && light->cookie.texture)
        return factor * cookie_of(bound, light->type == LIGHT_POINT
                                             ? offset
                                             : transform_direction(&bound->world_to_light, offset));
    if (light->type != LIGHT_SPOT)
        return factor;
    return factor * cone_strength(bound, dot3(normalize3(offset), splat3(light->direction)));
}
