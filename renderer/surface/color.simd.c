/* The model's coverage and colour functions. Each step runs over a whole group before the next begins, so
 * that one vector's cache misses and long operations overlap with the others'. */
#include "renderer/surface/fog.h"
#include "renderer/surface/steps.h"

static vfloat3 fogged(const struct uniforms *uniforms, vcolor color, vfloat3 position)
{
    vfloat left = fog_left(uniforms, position);
    vfloat3 fog = add3(splat3(binding_of(uniforms)->fog_color),
                       scale3(splat3(binding_of(uniforms)->fog_color_by_alpha), color.a));
    return add3(scale3(color.rgb, left), scale3(fog, 1.0f - left));
}

KERNEL vcolor compose(const struct uniforms *uniforms, const struct unlit_point *point,
                      const struct reflected *sum)
{
    const struct surface *surface = &point->surface;
    vcolor color = {surface->emission, uniforms->pass->force_opaque ? vf(1.0f) : saturate(surface->alpha)};
    if (binding_of(uniforms)->code->light) {
        vfloat3 diffuse =
            uniforms->base ? mad3(point->indirect, gray3(surface->occlusion), sum->diffuse) : sum->diffuse;
        vfloat3 lit = mad3(surface->albedo, diffuse, mul3(surface->specular, sum->specular));
        color.rgb = uniforms->base ? add3(color.rgb, lit) : lit;
    }
    if (binding_of(uniforms)->code->finish) {
        vcolor finished = color;
        binding_of(uniforms)->code->finish(uniforms, surface, sum, &finished);
        color = finished;
    }
    if (uniforms->fogged)
        color.rgb = fogged(uniforms, color, surface->position);
    if (uniforms->premultiplies)
        color.rgb = scale3(color.rgb, color.a);
    return color;
}

/* The draw's lights whose range reaches the box round a group's positions. The rest would add exactly 0. */
static struct light_list lights_near(const struct uniforms *uniforms, const struct bound_light **nearby,
                                     const struct unlit_point *points, int count)
{
    if (!uniforms->light_spheres)
        return (struct light_list){uniforms->lights, uniforms->light_count};
    vfloat3 low = gray3(vf(INFINITY)), high = gray3(vf(-INFINITY));
    for (int i = 0; i < count; i++) {
        vfloat3 p = points[i].surface.position;
        low = (vfloat3){vmin(p.x, low.x), vmin(p.y, low.y), vmin(p.z, low.z)};
        high = (vfloat3){vmax(p.x, high.x), vmax(p.y, high.y), vmax(p.z, high.z)};
    }
    low = (vfloat3){lowest_lane(low.x), lowest_lane(low.y), lowest_lane(low.z)};
    high = (vfloat3){-lowest_lane(-high.x), -lowest_lane(-high.y), -lowest_lane(-high.z)};
    int found = 0;
    for (int first = 0; first < uniforms->light_count; first += LANES) {
        const float *at = uniforms->light_spheres + first;
        ptrdiff_t stride = uniforms->light_count;
        vfloat3 centre = {vload(at), vload(at + stride), vload(at + 2 * stride)};
        vfloat3 nearest = {vclamp(centre.x, low.x, high.x), vclamp(centre.y, low.y, high.y),
                           vclamp(centre.z, low.z, high.z)};
        vfloat3 gap = sub3(centre, nearest);
        vmask reaches = ~greater(dot3(gap, gap), vload(at + 3 * stride));
        FOR_EACH_BIT(lane, mask_bits(reaches) & first_lanes((size_t)(uniforms->light_count - first)))
            nearby[found++] = uniforms->lights[first + lane];
    }
    return (struct light_list){nearby, found};
}

KERNEL void describe_point(const struct uniforms *uniforms, enum color_request request,
                           const struct fragments *in, struct unlit_point *point)
{
    struct surface *surface = &point->surface;
    surface->position = in->position;
    surface->normal = surface->smooth_normal = in->normal;
    surface->view = in->view;
    surface->albedo = surface->specular = surface->emission = gray3(vf(0.0f));
    surface->alpha = surface->occlusion = vf(1.0f);
    if (request == WANT_NORMAL) /* for the programs that have no use for a normal */
        surface->normal = normal_of(uniforms, in);
    binding_of(uniforms)->code->surface(uniforms, in, surface);
    point->indirect = splat3(uniforms->ambient);
    if (uniforms->harmonics || uniforms->lightmap || uniforms->vertex_light_count)
        surface_add_indirect(uniforms, in, point);
}

/* Makes back faces look like front faces. */
static void turn_to_viewer(const struct uniforms *uniforms, struct fragments *in)
{
    vfloat sign = pick(in->back_face, -1.0f, 1.0f);
    in->normal = scale3(in->normal, sign);
    if (binding_of(uniforms)->needs & NEEDS_TANGENTS) {
        in->tangent = scale3(in->tangent, sign);
        in->bitangent = scale3(in->bitangent, sign);
    }
    for (int k = 0; k < 3 && binding_of(uniforms)->needs & NEEDS_CORNERS; k++)
        in->corner_normals[k] = scale3(in->corner_normals[k], sign);
    in->back_face = mask_from_bits(0);
}

static void read_main_texels(const struct uniforms *uniforms, struct fragments *fragments, int count)
{
    const struct sampler *albedo = sampler_at(uniforms, P_MAIN_TEX);
    if (albedo->texture)
        sample_many(albedo, albedo->second_uvs ? &fragments->uv2 : &fragments->uv, &fragments->main_texel,
                    sizeof *fragments, count);
}

KERNEL void store3(float *const planes[3], int at, vfloat3 value)
{
    vstore(planes[0] + at, value.x);
    vstore(planes[1] + at, value.y);
    vstore(planes[2] + at, value.z);
}

KERNEL void store_color(const struct fragment_group *group, int at, vcolor color)
{
    store3(group->colors, at, color.rgb);
    vstore(group->colors[3] + at, color.a);
}

KERNEL vfloat3 load3(const group_plane planes[3], int at)
{
    return (vfloat3){vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)};
}

/* The requests that need no lights. */
static vcolor describe_as(const struct uniforms *uniforms, enum color_request request,
                          const struct unlit_point *point)
{
    const struct surface *surface = &point->surface;
    vcolor color = {surface->normal, vf(1.0f)};
    switch ((int)request) {
    case WANT_PRESENCE:
        color = compose(uniforms, point, &(struct reflected){gray3(vf(1.0f)), gray3(vf(0.0f))});
        return (vcolor){add3(color.rgb, surface->specular), color.a};
    case WANT_GBUFFER:
        return (vcolor){surface->albedo, surface->occlusion};
    case WANT_GBUFFER + 1:
        return (vcolor){surface->specular, vf(0.5f)};
    case WANT_GBUFFER + 2:
        color.rgb = mad3(surface->normal, splat3((vec3){0.5f, 0.5f, -0.5f}), gray3(vf(0.5f)));
        return color;
    case WANT_GBUFFER + 3:
        return compose(uniforms, point, &(struct reflected){0});
    default:
        return color;
    }
}

void surface_color(const struct uniforms *uniforms, const struct fragment_group *group)
{
    int count = group->count / LANES;
    struct fragments fragments[GROUP_VECTORS];
    struct unlit_point points[GROUP_VECTORS];
    surface_interpolate(uniforms, group, true, fragments);
    for (int i = 0; i < count && uniforms->pass->turns_back_faces; i++)
        turn_to_viewer(uniforms, &fragments[i]);
    for (int i = 0; i < count && uniforms->shadowed && uniforms->light_count; i++)
        shadow_prefetch(uniforms->lights[0], &fragments[i].position);
    read_main_texels(uniforms, fragments, count);
    for (int i = 0; i < count; i++)
        describe_point(uniforms, group->request, &fragments[i], &points[i]);
    if (group->request > WANT_LIGHT) {
        for (int i = 0; i < count; i++)
            store_color(group, i * LANES, describe_as(uniforms, group->request, &points[i]));
        return;
    }
    struct light_list lights = lights_near(uniforms, group->invocation->scratch, points, count);
    for (int i = 0, at = 0; i < count; i++, at += LANES) {
        struct reflected sum = {gray3(vf(0.0f)), gray3(vf(0.0f))};
        if (group->light)
            sum = (struct reflected){load3(group->light, at), load3(group->light + 3, at)};
        else if (lights.count)
            binding_of(uniforms)->code->light(uniforms, &points[i].surface, lights, &sum);
        if (group->request == WANT_LIGHT) {
            store3(group->colors, at, sum.diffuse);
            store3(group->colors + 3, at, sum.specular);
        } else {
            store_color(group, at, compose(uniforms, &points[i], &sum));
        }
    }
}

void surface_coverage(const struct uniforms *uniforms, const struct fragment_group *group)
{
    const struct surface_code *code = binding_of(uniforms)->code;
    struct fragments in[GROUP_VECTORS];
    surface_interpolate(uniforms, group, false, in);
    read_main_texels(uniforms, in, group->count / LANES);
    for (int i = 0; i < group->count / LANES; i++) {
        vmask kept = code->keep ? code->keep(uniforms, &in[i]) : mask_from_bits(ALL_LANES);
        if (uniforms->pass->cutout && !code->own_cutout)
            kept &= ~less(albedo_of(uniforms, &in[i]).a, number_of(uniforms, P_CUTOFF));
        vstore(group->kept + i * LANES, (vfloat)int_pick(kept, -1, 0));
    }
}
