/* The light that a base pass adds without per-pixel lights. */
#include "renderer/surface/lights.h"
#include "renderer/surface/steps.h"

static vfloat3 harmonic_light(const struct harmonics *harmonics, vfloat3 n)
{
    const vfloat basis[] = {n.x, n.y, n.z, n.x * n.x, n.y * n.y, n.z * n.z, n.x * n.y, n.y * n.z, n.z * n.x};
    vfloat3 sum = splat3(harmonics->terms[0]);
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++)
        sum = add3(sum, scale3(splat3(harmonics->terms[i + 1]), basis[i]));
    return (vfloat3){positive(sum.x), positive(sum.y), positive(sum.z)};
}

static vfloat3 baked_light(const struct lightmap *lightmap, const struct fragments *in, bool linear)
{
    struct sampler sampler = lightmap->sampler;
    sampler.second_uvs = true;
    struct texcoord at = texcoord_for(&sampler, in);
    vcolor texel;
    sample_filtered(&sampler, &at, &texel);
    /* In linear space the ranges of 2 and 5 are raised to the power 2.2. */
    if (lightmap->encoding == LIGHTMAP_DLDR)
        return scale3(texel.rgb, linear ? 4.594794f : 2.0f);
    return scale3(texel.rgb, linear ? 34.49324f * vpow(texel.a, vf(2.2f)) : 5.0f * texel.a);
}

/* Lighting the three corners for each vector of fragments needs no storage, and skips hidden vertices. */
static void add_vertex_lights(const struct uniforms *uniforms, const struct fragments *in,
                              struct surface *surface, vfloat3 *light)
{
    struct uniforms unshadowed = *uniforms;
    struct surface corner = *surface;
    unshadowed.shadowed = false;
    unshadowed.vertex_lit = true;
    for (int i = 0; i < 3; i++) {
        struct reflected sum = {0};
        struct light_group group = {uniforms->vertex_lights, uniforms->vertex_light_count, &corner, &sum, 1};
        corner.position = in->corner_positions[i];
        corner.normal = in->corner_normals[i];
        if (uniforms->vertex_lit) {
            if (!uniforms->view->orthographic)
                corner.view = normalize3(sub3(splat3(uniforms->view->eye), corner.position));
            corner.view_cosine = dot3(corner.normal, corner.view);
            binding_of(uniforms)->code->light(&unshadowed, &group);
            /* That path's light, ambient included, saturates at 2. */
            vfloat3 room = sub3(gray3(vf(2.0f)), splat3(uniforms->ambient));
            sum.diffuse = (vfloat3){vmin(sum.diffuse.x, room.x), vmin(sum.diffuse.y, room.y),
                                    vmin(sum.diffuse.z, room.z)};
        } else {
            plain_lambert_light(&unshadowed, &group);
        }
        *light = add3(*light, scale3(sum.diffuse, in->weights[i]));
        surface->emission =
            add3(surface->emission, scale3(mul3(corner.specular, sum.specular), in->weights[i]));
    }
}

vfloat3 surface_indirect(const struct uniforms *uniforms, struct surface *surface)
{
    vfloat3 light = splat3(uniforms->ambient);
    if (uniforms->harmonics)
        light = add3(light, harmonic_light(uniforms->harmonics, surface->normal));
    if (uniforms->occlusion)
        light = scale3(light, surface->in.openness);
    if (uniforms->lightmap)
        light = add3(light, baked_light(uniforms->lightmap, &surface->in, uniforms->scene->linear));
    if (uniforms->vertex_light_count)
        add_vertex_lights(uniforms, &surface->in, surface, &light);
    return light;
}
