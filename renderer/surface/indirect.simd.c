/* The light that a base pass adds without per-pixel lights. */
#include "renderer/surface/lights.h"
#include "renderer/surface/steps.h"

void plain_lambert_light(const struct uniforms *uniforms, const struct surface *surface,
                         struct light_list lights, struct reflected *sum)
{
    sum_lights(uniforms, surface, lights, sum, lambert_model);
}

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
                              struct unlit_point *point)
{
    struct uniforms unshadowed = *uniforms;
    struct surface corner = point->surface;
    struct light_list lights = {uniforms->vertex_lights, uniforms->vertex_light_count};
    unshadowed.shadowed = false;
    unshadowed.vertex_lit = true;
    for (int i = 0; i < 3; i++) {
        struct reflected sum = {0};
        corner.position = in->corner_positions[i];
        corner.normal = in->corner_normals[i];
        if (uniforms->vertex_lit) {
            if (!uniforms->view->orthographic)
                corner.view = normalize3(sub3(splat3(uniforms->view->eye), corner.position));
            binding_of(uniforms)->code->light(&unshadowed, &corner, lights, &sum);
            /* That path's light, ambient included, saturates at 2. */
            vfloat3 room = sub3(gray3(vf(2.0f)), splat3(uniforms->ambient));
            sum.diffuse = (vfloat3){vmin(sum.diffuse.x, room.x), vmin(sum.diffuse.y, room.y),
                                    vmin(sum.diffuse.z, room.z)};
        } else {
            plain_lambert_light(&unshadowed, &corner, lights, &sum);
        }
        point->indirect = add3(point->indirect, scale3(sum.diffuse, in->weights[i]));
        point->surface.emission =
            add3(point->surface.emission, scale3(mul3(corner.specular, sum.specular), in->weights[i]));
    }
}

void surface_add_indirect(const struct uniforms *uniforms, const struct fragments *in,
                          struct unlit_point *point)
{
    if (uniforms->harmonics)
        point->indirect = add3(point->indirect, harmonic_light(uniforms->harmonics, point->surface.normal));
    if (uniforms->lightmap)
        point->indirect = add3(point->indirect, baked_light(uniforms->lightmap, in, uniforms->scene->linear));
    if (uniforms->vertex_light_count)
        add_vertex_lights(uniforms, in, point);
}
