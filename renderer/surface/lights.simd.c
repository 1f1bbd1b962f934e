#include "renderer/surface/lights.h"

unsigned light_strengths(const struct uniforms *uniforms, const struct bound_light *light,
                         const struct light_group *group, vfloat *out)
{
    bool varies = !uniforms->pass->no_attenuation && (!light->plain || light->type != LIGHT_DIRECTIONAL);
    unsigned reached = varies ? 0 : (unsigned)((1ull << group->count) - 1);
    for (int i = 0; i < group->count && !varies; i++)
        out[i] = vf(1.0f);
    for (int i = 0; i < group->count && varies; i++) {
        const vfloat3 *position = &group->surfaces[i].position;
        vfloat3 offset = sub3(splat3(light->position), *position);
        vfloat reach = vmax(dot3(offset, offset), 1e-30f) * light->inverse_range_squared;
        if (!any(less(reach, 1.0f)) && light->type != LIGHT_DIRECTIONAL)
            continue;
        reached |= 1u << i;
        out[i] = light->plain ? default_attenuation(reach)
                              : light_falloff(light, position, reach, !uniforms->vertex_lit);
    }
    if (light->map_count && uniforms->shadowed)
        apply_shadows(light, uniforms->view,
                      &(struct receivers){&group->surfaces->receiver, sizeof *group->surfaces, out, reached});
    return reached;
}

void plain_lambert_light(const struct uniforms *uniforms, const struct light_group *group)
{
    sum_lights(uniforms, group, (struct reflectance){.model = lambert_model});
}
