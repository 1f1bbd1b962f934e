/* Lines are shaded on the surface's own triangles, by each pixel's distance from their edges. So they need no
 * depth bias and no geometry, and are hidden exactly where the surface is. */
#include "renderer/programs/wireframe.h"

#include "renderer/surface/fog.h"

/* Triangles' corners as x w, y w and w, with x and y in pixels from the fragment. */
struct outline {
    vint corners[3];
    vfloat3 points[3];
    vint diagonals;
};

KERNEL struct outline outline_of(const struct fragment_group *group, int at, vint triangles)
{
    const struct projection *projection = group->projection;
    const float(*m)[4] = projection->to_clip.m;
    vfloat x = projection->centre_x - vload(group->x + at), y = projection->centre_y - vload(group->y + at);
    struct outline outline = {.diagonals = vi(0)};
    load_corners(projection->indices, triangles, outline.corners);
    for (int k = 0; k < 3; k++) {
        vfloat p[4];
        gather_corner(projection->positions, sizeof(struct vertex), outline.corners[k], p);
        vfloat3 clip = projection->in_clip_space ? (vfloat3){p[0], p[1], p[3]}
                                                 : (vfloat3){row_point(m[0], xyz(p)), row_point(m[1], xyz(p)),
                                                             row_point(m[3], xyz(p))};
        outline.points[k] = (vfloat3){mad(x, clip.z, clip.x), mad(y, clip.z, clip.y), clip.z};
    }
    for (int lane = 0; group->mesh->diagonals && lane < LANES; lane++)
        outline.diagonals[lane] = group->mesh->diagonals[triangles[lane]];
    return outline;
}

KERNEL vmask is_diagonal(const struct outline *outline, int edge)
{
    return int_less(0, outline->diagonals & 1 << edge);
}

/* In pixels, squared. Either end may be behind the eye. */
KERNEL vfloat distance_to_edge(vfloat3 a, vfloat3 b)
{
    vfloat scale = 1.0f / vmax(vabs(a.z), vabs(b.z));
    a = scale3(a, scale);
    b = scale3(b, scale);
    vfloat dx = b.x * a.z - a.x * b.z, dy = b.y * a.z - a.y * b.z, across = a.x * b.y - a.y * b.x;
    vfloat before = pick(greater(a.z, 0.0f), (a.x * dx + a.y * dy) / a.z, 0.0f);
    vfloat after = pick(greater(b.z, 0.0f), -(b.x * dx + b.y * dy) / b.z, 0.0f);
    vfloat past = positive(vmax(before, after));
    return pick(greater(vmax(a.z, b.z), 0.0f), (across * across + past * past) / (dx * dx + dy * dy),
                INFINITY);
}

KERNEL vfloat nearest_edge(const struct outline *outline, vmask counted, vfloat nearest)
{
    for (int k = 0; k < 3; k++)
        nearest =
            pick(counted & ~is_diagonal(outline, k),
                 vmin(distance_to_edge(outline->points[k], outline->points[(k + 1) % 3]), nearest), nearest);
    return nearest;
}

KERNEL vmask share_a_diagonal(const struct outline *own, const struct outline *other)
{
    vmask shared[3], found = mask_from_bits(0);
    for (int k = 0; k < 3; k++)
        shared[k] = int_equal(own->corners[k], other->corners[0]) |
                    int_equal(own->corners[k], other->corners[1]) |
                    int_equal(own->corners[k], other->corners[2]);
    for (int k = 0; k < 3; k++)
        found |= is_diagonal(own, k) & shared[k] & shared[(k + 1) % 3];
    return found;
}

/* A line near a corner spills over the diagonal, so the polygon's triangles on either side count too. */
KERNEL vfloat distance_to_lines(const struct fragment_group *group, int at)
{
    vint triangles = (vint)vload(group->triangles + at);
    struct outline own = outline_of(group, at, triangles);
    vfloat nearest = nearest_edge(&own, mask_from_bits(ALL_LANES), vf(1e12f));
    for (int side = -1; side <= 1 && any(int_less(0, own.diagonals)); side += 2) {
        vint next = int_min(int_max(triangles + side, 0), (int32_t)group->mesh->primitive_count - 1);
        struct outline other = outline_of(group, at, next);
        nearest = nearest_edge(&other, share_a_diagonal(&own, &other), nearest);
    }
    return vsqrt(nearest);
}

void SIMD_NAME(wireframe_color)(const struct uniforms *uniforms, const struct fragment_group *group)
{
    const struct wireframe *wireframe = uniforms->object->wireframe;
    struct interpolator interpolator;
    if (uniforms->fogged)
        interpolator_begin(&interpolator, group);
    for (int at = 0; at < group->count; at += LANES) {
        vfloat distance = distance_to_lines(group, at);
        vfloat covered = positive(vmin(distance + wireframe->width / 2, 0.5f) -
                                  vmax(distance - wireframe->width / 2, -0.5f));
        vfloat3 color = splat3(vec4_xyz(wireframe->color));
        if (uniforms->fogged) {
            vfloat3 position, normal;
            locate_fragments(uniforms, group, &interpolator, at / LANES, &position, &normal);
            color = lerp3(splat3(uniforms->scene->fog.color), color, fog_left(uniforms, position));
        }
        vstore(group->colors[0] + at, color.x);
        vstore(group->colors[1] + at, color.y);
        vstore(group->colors[2] + at, color.z);
        vstore(group->colors[3] + at, covered * wireframe->color.w);
    }
}
