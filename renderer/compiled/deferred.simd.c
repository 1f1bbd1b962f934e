/* The engine's own lighting of what a compiled pass leaves in a G-buffer. */
#include "renderer/compiled/run.h"
#include "renderer/lighting/environment.h"
#include "renderer/surface/fog.h"
#include "renderer/surface/lights.h"

enum { SMOOTHNESS, EXPONENT = SMOOTHNESS };

KERNEL vcolor target_at(const group_plane *targets, int target, int at)
{
    const group_plane *planes = targets + 4 * target;
    return (vcolor){{vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)},
                    vload(planes[3] + at)};
}

KERNEL vfloat grazing(vfloat cosine)
{
    vfloat x = 1.0f - cosine;
    return x * x * (x * x) * x;
}

KERNEL vfloat alpha_of(const struct surface *surface)
{
    vfloat roughness = 1.0f - surface->extra[SMOOTHNESS];
    return vmax(roughness * roughness, 0.002f);
}

/* Burley's diffuse and a GGX highlight, both times π, as Unity's standard shader has them. The sum's specular
 * holds the highlight's own colour. */
KERNEL void standard_model(const struct uniforms *uniforms, const struct surface *surface,
                           const struct incident *light, struct reflected *sum)
{
    vfloat3 halfway = normalize3(add3(light->direction, surface->view));
    vfloat nl = saturate(dot3(surface->normal, light->direction)),
           nv = vabs(dot3(surface->normal, surface->view));
    vfloat nh = saturate(dot3(surface->normal, halfway)), lh = saturate(dot3(light->direction, halfway));
    vfloat retro = 2.0f * lh * lh * (1.0f - surface->extra[SMOOTHNESS]) - 0.5f, alpha = alpha_of(surface);
    add_light(&sum->diffuse, light, nl * mad(retro, grazing(nl), 1.0f) * mad(retro, grazing(nv), 1.0f));

    vfloat spread = mad(nh * nh, alpha * alpha - 1.0f, 1.0f);
    vfloat masking = 0.5f / (nl * lerp(nv, 1.0f, alpha) + nv * lerp(nl, 1.0f, alpha) + 1e-5f);
    vfloat lobe = masking * alpha * alpha / (spread * spread + 1e-7f);
    lobe = nl * (uniforms->scene->linear ? lobe : vsqrt(vmax(lobe, 1e-4f)));
    lobe = pick(greater(dot3(surface->specular, surface->specular), 0.0f), lobe * light->strength, 0.0f);
    vfloat3 fresnel = lerp3(surface->specular, gray3(vf(1.0f)), grazing(lh));
    sum->specular = mad3(fresnel, scale3(light->color, lobe), sum->specular);
}

static vfloat3 reflected_environment(const struct scene *scene, const struct surface *surface)
{
    vfloat smoothness = surface->extra[SMOOTHNESS], roughness = 1.0f - smoothness, alpha = alpha_of(surface);
    vfloat3 facing = surface->specular,
            light = environment_light(scene, mirror3(surface->view, surface->normal), roughness);
    vfloat edge = saturate(smoothness + vmax(facing.x, vmax(facing.y, facing.z)));
    vfloat kept = scene->linear ? 1.0f / (alpha * alpha + 1.0f) : 1.0f - 0.28f * alpha * roughness;
    return scale3(
        mul3(light, lerp3(facing, gray3(edge), grazing(vabs(dot3(surface->normal, surface->view))))), kept);
}

static vfloat3 light_deferred(const struct uniforms *uniforms, struct surface *surface,
                              const group_plane *targets, int at)
{
    vcolor albedo = target_at(targets, 0, at), specular = target_at(targets, 1, at);
    struct reflected sum = {0};
    surface->specular = saturate3(specular.rgb);
    surface->extra[SMOOTHNESS] = saturate(specular.a);
    sum_lights(uniforms, &(struct light_group){uniforms->lights, uniforms->light_count, surface, &sum, 1},
               (struct reflectance){.model = standard_model});
    vfloat3 color =
        add3(mad3(saturate3(albedo.rgb), sum.diffuse, sum.specular), target_at(targets, 3, at).rgb);
    if (uniforms->scene->environment)
        color = add3(color, scale3(reflected_environment(uniforms->scene, surface), saturate(albedo.a)));
    return uniforms->fogged
               ? lerp3(splat3(uniforms->scene->fog.color), color, fog_left(uniforms, surface->position))
               : color;
}

KERNEL void prepass_model(const struct uniforms *uniforms, const struct surface *surface,
                          const struct incident *light, struct reflected *sum)
{
    lambert_model(uniforms, surface, light, sum);
    vfloat cosine = dot3(surface->normal, normalize3(add3(light->direction, surface->view)));
    add_light(&sum->specular, light, vpow(cosine, surface->extra[EXPONENT]));
}

void light_targets(const struct uniforms *uniforms, const struct fragment_group *group,
                   const group_plane *targets)
{
    const struct view *view = uniforms->view;
    bool prepass = group->request == WANT_LIGHT;
    struct interpolator interpolator;
    interpolator_begin(&interpolator, group);
    for (int i = 0, at = 0; i < interpolator.vectors; i++, at += LANES) {
        struct surface surface;
        vcolor packed = target_at(targets, prepass ? 0 : 2, at);
        locate_fragments(uniforms, group, &interpolator, i, &surface.position, &surface.smooth_normal);
        surface.normal =
            normalize3(mad3(saturate3(packed.rgb), splat3((vec3){2, 2, -2}), splat3((vec3){-1, -1, 1})));
        surface.view = view->orthographic ? splat3(vec3_scale(view->forward, -1))
                                          : normalize3(sub3(splat3(view->eye), surface.position));
        struct reflected sum = {gray3(vf(0.0f)), gray3(vf(prepass ? 0.0f : 1.0f))};
        surface.extra[EXPONENT] = 128.0f * saturate(packed.a);
        if (prepass)
            sum_lights(uniforms,
                       &(struct light_group){uniforms->lights, uniforms->light_count, &surface, &sum, 1},
                       (struct reflectance){.model = prepass_model});
        else
            sum.diffuse = light_deferred(uniforms, &surface, targets, at); /* with an alpha of 1 after it */
        for (int k = 0; k < (prepass ? LIGHT_CHANNELS : 4); k++)
            vstore(group->colors[k] + at, ((const vfloat *)&sum)[k]);
    }
}
