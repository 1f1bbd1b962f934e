/* The model's coverage and colour functions. Each step runs over a whole group before the next begins, so
 * that one vector's cache misses and long operations overlap with the others'. */
#include "renderer/lighting/occlusion.h"
#include "renderer/stages/interpolate.h"
#include "renderer/surface/fog.h"
#include "renderer/surface/steps.h"

static vfloat3 fogged(const struct uniforms *uniforms, vcolor color, vfloat3 position)
{
    vfloat left = fog_left(uniforms, position);
    vfloat3 fog = add3(splat3(binding_of(uniforms)->fog_color),
                       scale3(splat3(binding_of(uniforms)->fog_color_by_alpha), color.a));
    return add3(scale3(color.rgb, left), scale3(fog, 1.0f - left));
}

/* The usual sum. The diffuse light includes the indirect. */
KERNEL vcolor compose(const struct surface *surface, const struct reflected *sum, bool lit, bool base,
                      bool opaque)
{
    vcolor color = {surface->emission, opaque ? vf(1.0f) : saturate(surface->alpha)};
    if (lit)
        color.rgb = mad3(surface->albedo, sum->diffuse,
                         mad3(surface->specular, sum->specular, base ? color.rgb : gray3(vf(0.0f))));
    return color;
}

static vcolor finished(const struct uniforms *uniforms, const struct surface *surface,
                       const struct reflected *sum)
{
    const struct surface_code *code = binding_of(uniforms)->code;
    vcolor color = compose(surface, sum, code->light, uniforms->base, uniforms->pass->force_opaque);
    if (code->finish)
        code->finish(uniforms, surface, sum, &color);
    if (uniforms->fogged)
        color.rgb = fogged(uniforms, color, surface->position);
    if (uniforms->premultiplies)
        color.rgb = scale3(color.rgb, color.a);
    return color;
}

/* Keeps the lights whose range reaches the box round a group's positions. The rest would add exactly 0. */
static void cull_lights(const struct uniforms *uniforms, const struct bound_light **nearby,
                        struct light_group *group)
{
    if (!uniforms->light_spheres)
        return;
    vfloat3 low = gray3(vf(INFINITY)), high = gray3(vf(-INFINITY));
    for (int i = 0; i < group->count; i++) {
        vfloat3 p = group->surfaces[i].position;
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
    group->lights = nearby;
    group->light_count = found;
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

static void read_main_texels(const struct uniforms *uniforms, struct surface *surfaces, int count)
{
    const struct sampler *albedo = sampler_at(uniforms, P_MAIN_TEX);
    struct fragments *first = &surfaces->in;
    if (albedo->texture)
        sample_many(albedo, albedo->second_uvs ? &first->uv2 : &first->uv, &first->main_texel,
                    sizeof *surfaces, count);
}

static void read_occlusion(const struct occlusion_map *map, struct surface *surfaces, int count)
{
    for (int i = 0; i < count; i++) {
        struct fragments *in = &surfaces[i].in;
        in->openness = occlusion_at(map, in->x, in->y, in->position, in->normal);
    }
}

KERNEL void store3(float *const planes[3], int at, vfloat3 value)
{
    vstore(planes[0] + at, value.x);
    vstore(planes[1] + at, value.y);
    vstore(planes[2] + at, value.z);
}

KERNEL void store_color(float *const planes[4], int at, vcolor color)
{
    store3(planes, at, color.rgb);
    vstore(planes[3] + at, color.a);
}

KERNEL vfloat3 load3(const group_plane planes[3], int at)
{
    return (vfloat3){vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)};
}

static void store_normals(const struct uniforms *uniforms, const struct fragment_group *group,
                          const struct surface *surfaces)
{
    const struct surface_code *code = binding_of(uniforms)->code;
    for (int i = 0; i < group->count / LANES; i++) {
        const struct fragments *in = &surfaces[i].in;
        store_color(group->colors, i * LANES,
                    (vcolor){code->normal ? code->normal(uniforms, in) : normal_of(uniforms, in),
                             view_distance(uniforms->view, in->position)});
    }
}

/* The other requests that need no lights. */
static vcolor describe_as(const struct uniforms *uniforms, enum color_request request,
                          const struct surface *surface, const struct reflected *indirect)
{
    switch ((int)request) {
    case WANT_PRESENCE: {
        vcolor color = finished(uniforms, surface, &(struct reflected){gray3(vf(1.0f)), gray3(vf(0.0f))});
        return (vcolor){add3(color.rgb, surface->specular), color.a};
    }
    case WANT_GBUFFER:
        return (vcolor){surface->albedo, surface->occlusion};
    case WANT_GBUFFER + 1:
        return (vcolor){surface->specular, vf(0.5f)};
    case WANT_GBUFFER + 2:
        return (vcolor){mad3(surface->normal, splat3((vec3){0.5f, 0.5f, -0.5f}), gray3(vf(0.5f))), vf(1.0f)};
    default:
        return finished(uniforms, surface, indirect);
    }
}

/* Each sum starts as the indirect light, and what a light buffer holds. */
static void begin_sums(const struct uniforms *uniforms, const struct fragment_group *group,
                       struct surface *surfaces, struct reflected *restrict sums)
{
    int count = group->count / LANES;
    bool varies =
        uniforms->harmonics || uniforms->occlusion || uniforms->lightmap || uniforms->vertex_light_count;
    vfloat3 ambient = splat3(uniforms->ambient);
    for (int i = 0; i < count && !varies; i++)
        sums[i] = (struct reflected){scale3(ambient, surfaces[i].occlusion), gray3(vf(0.0f))};
    for (int i = 0; i < count && varies; i++)
        sums[i] = (struct reflected){scale3(surface_indirect(uniforms, &surfaces[i]), surfaces[i].occlusion),
                                     gray3(vf(0.0f))};
    for (int i = 0; i < count && group->light; i++)
        sums[i] = (struct reflected){add3(sums[i].diffuse, load3(group->light, i * LANES)),
                                     load3(group->light + 3, i * LANES)};
}

static void store_colors(const struct uniforms *uniforms, const struct fragment_group *group,
                         const struct surface *surfaces, const struct reflected *sums)
{
    const struct surface_code *code = binding_of(uniforms)->code;
    float *const planes[] = {group->colors[0], group->colors[1], group->colors[2], group->colors[3]};
    bool usual =
        code->light && uniforms->base && !code->finish && !uniforms->fogged && !uniforms->premultiplies;
    bool opaque = uniforms->pass->force_opaque;
    int count = group->count / LANES;
    for (int i = 0; i < count && usual; i++)
        store_color(planes, i * LANES, compose(&surfaces[i], &sums[i], true, true, opaque));
    for (int i = 0; i < count && !usual; i++)
        store_color(planes, i * LANES, finished(uniforms, &surfaces[i], &sums[i]));
}

void surface_color(const struct uniforms *uniforms, const struct fragment_group *group)
{
    const struct surface_binding *binding = binding_of(uniforms);
    int count = group->count / LANES;
    struct surface surfaces[GROUP_VECTORS];
    struct reflected sums[GROUP_VECTORS];
    surface_interpolate(uniforms, group, group->request == WANT_NORMAL ? FOR_NORMAL : FOR_COLOR, surfaces);
    for (int i = 0; i < count && uniforms->pass->turns_back_faces; i++)
        turn_to_viewer(uniforms, &surfaces[i].in);
    if (group->request == WANT_NORMAL) {
        store_normals(uniforms, group, surfaces);
        return;
    }
    read_main_texels(uniforms, surfaces, count);
    if (uniforms->occlusion)
        read_occlusion(uniforms->occlusion, surfaces, count);
    binding->describe(uniforms, surfaces, count);
    begin_sums(uniforms, group, surfaces, sums);
    if (group->request > WANT_LIGHT) {
        for (int i = 0; i < count; i++)
            store_color(group->colors, i * LANES,
                        describe_as(uniforms, group->request, &surfaces[i], &sums[i]));
        return;
    }
    struct light_group lit = {uniforms->lights, uniforms->light_count, surfaces, sums, count};
    cull_lights(uniforms, group->invocation->scratch, &lit);
    if (lit.light_count)
        binding->code->light(uniforms, &lit);
    if (group->request == WANT_COLOR)
        store_colors(uniforms, group, surfaces, sums);
    for (int i = 0; i < count && group->request == WANT_LIGHT; i++) {
        store3(group->colors, i * LANES, sums[i].diffuse);
        store3(group->colors + 3, i * LANES, sums[i].specular);
    }
}

void surface_coverage(const struct uniforms *uniforms, const struct fragment_group *group)
{
    const struct surface_code *code = binding_of(uniforms)->code;
    struct surface surfaces[GROUP_VECTORS];
    surface_interpolate(uniforms, group, FOR_COVERAGE, surfaces);
    read_main_texels(uniforms, surfaces, group->count / LANES);
    for (int i = 0; i < group->count / LANES; i++) {
        const struct fragments *in = &surfaces[i].in;
        vmask kept = code->keep ? code->keep(uniforms, in) : mask_from_bits(ALL_LANES);
        if (uniforms->pass->cutout && !code->own_cutout)
            kept &= ~less(albedo_of(uniforms, in).a, number_of(uniforms, P_CUTOFF));
        vstore(group->kept + i * LANES, (vfloat)int_pick(kept, -1, 0));
    }
}
