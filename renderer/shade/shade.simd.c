/* Runs a program over a queue. Each step runs over a group of vectors before the next begins, so that one
 * vector's cache misses and long operations overlap with the others'. */
#include "renderer/shade/shade.h"

#include "renderer/programs/fog.h"

/* Less than this changes no 8-bit pixel, even in the darks of a linear picture. */
#define LEAST_VISIBLE_CHANGE 1e-4f

static vfloat3 fogged(const struct draw *draw, vcolor color, vfloat3 position)
{
    vfloat left = fog_left(draw, position);
    vfloat3 fog = add3(splat3(draw->fog_color), scale3(splat3(draw->fog_color_by_alpha), color.a));
    return add3(scale3(color.rgb, left), scale3(fog, 1.0f - left));
}

KERNEL vcolor compose(const struct draw *draw, const struct unlit_point *point, const struct reflected *sum)
{
    const struct surface *surface = &point->surface;
    vcolor color = {surface->emission, draw->pass->force_opaque ? vf(1.0f) : saturate(surface->alpha)};
    if (draw->code->light) {
        vfloat3 diffuse =
            draw->base ? mad3(point->indirect, gray3(surface->occlusion), sum->diffuse) : sum->diffuse;
        vfloat3 lit = mad3(surface->albedo, diffuse, mul3(surface->specular, sum->specular));
        color.rgb = draw->base ? add3(color.rgb, lit) : lit;
    }
    if (draw->code->finish) {
        vcolor finished = color;
        draw->code->finish(draw, surface, sum, &finished);
        color = finished;
    }
    if (draw->fogged)
        color.rgb = fogged(draw, color, surface->position);
    if (draw->premultiplies)
        color.rgb = scale3(color.rgb, color.a);
    return color;
}

vcolor shade_compose(const struct draw *draw, const struct unlit_point *point, const struct reflected *sum)
{
    return compose(draw, point, sum);
}

/* The draw's lights whose range reaches the box round a group's positions. The rest would add exactly 0. */
static struct light_list lights_near(const struct tile *tile, const struct draw *draw,
                                     const struct unlit_point *points, int count)
{
    if (!draw->light_spheres)
        return (struct light_list){draw->lights, draw->light_count};
    vfloat3 low = gray3(vf(INFINITY)), high = gray3(vf(-INFINITY));
    for (int i = 0; i < count; i++) {
        vfloat3 p = points[i].surface.position;
        low = (vfloat3){vmin(p.x, low.x), vmin(p.y, low.y), vmin(p.z, low.z)};
        high = (vfloat3){vmax(p.x, high.x), vmax(p.y, high.y), vmax(p.z, high.z)};
    }
    low = (vfloat3){lowest_lane(low.x), lowest_lane(low.y), lowest_lane(low.z)};
    high = (vfloat3){-lowest_lane(-high.x), -lowest_lane(-high.y), -lowest_lane(-high.z)};
    int found = 0;
    for (int first = 0; first < draw->light_count; first += LANES) {
        const float *at = draw->light_spheres + first;
        ptrdiff_t stride = draw->light_count;
        vfloat3 centre = {vload(at), vload(at + stride), vload(at + 2 * stride)};
        vfloat3 nearest = {vclamp(centre.x, low.x, high.x), vclamp(centre.y, low.y, high.y),
                           vclamp(centre.z, low.z, high.z)};
        vfloat3 gap = sub3(centre, nearest);
        vmask reaches = ~greater(dot3(gap, gap), vload(at + 3 * stride));
        FOR_EACH_BIT(lane, mask_bits(reaches) & first_lanes((size_t)(draw->light_count - first)))
            tile->nearby_lights[found++] = draw->lights[first + lane];
    }
    return (struct light_list){tile->nearby_lights, found};
}

KERNEL void describe_point(const struct draw *draw, const struct fragments *in, struct unlit_point *point)
{
    struct surface *surface = &point->surface;
    surface->position = in->position;
    surface->normal = surface->smooth_normal = in->normal;
    surface->view = in->view;
    surface->albedo = surface->specular = surface->emission = gray3(vf(0.0f));
    surface->alpha = surface->occlusion = vf(1.0f);
    if (draw->role == ROLE_GEOMETRY) /* for the programs that have no use for a normal */
        surface->normal = normal_of(draw, in);
    draw->code->surface(draw, in, surface);
    point->indirect = splat3(draw->ambient);
    if (draw->harmonics || draw->lightmap || draw->vertex_light_count)
        shade_indirect(draw, in, point);
}

KERNEL void store_color(struct tile *tile, int at, vcolor color)
{
    vstore(&tile->shaded[0][at], color.rgb.x);
    vstore(&tile->shaded[1][at], color.rgb.y);
    vstore(&tile->shaded[2][at], color.rgb.z);
    vstore(&tile->shaded[3][at], color.a);
}

void shade_main_texels(const struct draw *draw, struct fragments *fragments, int count)
{
    const struct sampler *albedo = sampler_at(draw, P_MAIN_TEX);
    if (albedo->texture)
        sample_many(albedo, albedo->second_uvs ? &fragments->uv2 : &fragments->uv, &fragments->main_texel,
                    sizeof *fragments, count);
}

/* Makes back faces look like front faces. */
static void turn_to_viewer(const struct draw *draw, struct fragments *in)
{
    vfloat sign = pick(in->back_face, -1.0f, 1.0f);
    in->normal = scale3(in->normal, sign);
    if (draw->needs & NEEDS_TANGENTS) {
        in->tangent = scale3(in->tangent, sign);
        in->bitangent = scale3(in->bitangent, sign);
    }
    for (int k = 0; k < 3 && draw->needs & NEEDS_CORNERS; k++)
        in->corner_normals[k] = scale3(in->corner_normals[k], sign);
    in->back_face = mask_from_bits(0);
}

void shade_keep_visible(struct tile *tile, int triangle, const int *corners, int count, vmask *kept)
{
    const struct draw *draw = tile->draw;
    struct queue queue;
    struct fragments fragments[GROUP_VECTORS];
    queue.draw = draw;
    for (int i = 0, at = 0; i < count; i++, at += LANES) {
        vstore(queue.triangles + at, (vfloat)vi(triangle));
        vstore(queue.places + at, (vfloat)((lane_x() | lane_y() << 8) + corners[i]));
    }
    shade_interpolate(tile, &queue, 0, count, fragments);
    shade_main_texels(draw, fragments, count);
    for (int i = 0; i < count; i++) {
        /* Any light might fall on it. */
        struct reflected sum = {gray3(vf(1.0f)), gray3(vf(0.0f))};
        struct unlit_point point;
        describe_point(draw, &fragments[i], &point);
        vcolor color = compose(draw, &point, &sum);
        color.rgb = add3(color.rgb, point.surface.specular);
        kept[i] &= greater(merge_change(&draw->pass->state, &color), LEAST_VISIBLE_CHANGE);
    }
}

static void shade_group(struct tile *tile, const struct queue *queue, int first, int count)
{
    const struct draw *draw = queue->draw;
    struct fragments fragments[GROUP_VECTORS];
    struct unlit_point points[GROUP_VECTORS];
    shade_interpolate(tile, queue, first, count, fragments);
    for (int i = 0; i < count && (draw->pass->turns_back_faces || draw->role == ROLE_MESH_GEOMETRY); i++)
        turn_to_viewer(draw, &fragments[i]);
    if (draw->role == ROLE_MESH_GEOMETRY) {
        for (int i = 0; i < count; i++)
            store_color(tile, first + i * LANES,
                        (vcolor){fragments[i].normal, view_distance(draw->view, fragments[i].position)});
        return;
    }
    for (int i = 0; i < count && draw->shadowed && draw->light_count; i++)
        shadow_prefetch(draw->lights[0], &fragments[i].position);
    shade_main_texels(draw, fragments, count);
    for (int i = 0; i < count; i++)
        describe_point(draw, &fragments[i], &points[i]);

    if (draw->role == ROLE_GEOMETRY) {
        for (int i = 0; i < count; i++)
            store_color(tile, first + i * LANES,
                        (vcolor){points[i].surface.normal, view_distance(draw->view, fragments[i].position)});
        return;
    }
    if (draw->role == ROLE_GBUFFER) {
        for (int i = 0; i < count; i++)
            for (int k = 0; k < point_channels(draw); k++)
                vstore(&tile->shaded[k][first + i * LANES], vload((const vfloat *)&points[i] + k));
        return;
    }
    struct light_list lights = lights_near(tile, draw, points, count);
    for (int i = 0, at = first; i < count; i++, at += LANES) {
        struct reflected sum = {gray3(vf(0.0f)), gray3(vf(0.0f))};
        if (draw->role == ROLE_FROM_LIGHTS)
            sum = gbuffer_read_light(tile, (vint)vload(queue->places + at));
        else if (lights.count)
            draw->code->light(draw, &points[i].surface, lights, &sum);
        store_color(tile, at, compose(draw, &points[i], &sum));
    }
}

void shade_queue(struct tile *tile, struct queue *queue)
{
    int vectors = (queue->count + LANES - 1) / LANES;
    if (queue->draw->role == ROLE_ID) {
        for (int i = 0; i < vectors; i++)
            store_color(tile, i * LANES, (vcolor){gray3(vf(0.0f)), vf((float)queue->draw->object->id)});
        return;
    }
    /* Spare lanes repeat the last fragment, so they read valid vertices and widen no bounds. */
    vstore(queue->triangles + queue->count, (vfloat)vi(queue->triangles[queue->count - 1]));
    vstore(queue->places + queue->count, (vfloat)vi(queue->places[queue->count - 1]));
    for (int first = 0; first < vectors; first += GROUP_VECTORS)
        shade_group(tile, queue, first * LANES, min_int(GROUP_VECTORS, vectors - first));
}
