#include "renderer/geometry/clip.h"

/* In doubles, since a huge triangle's cut is a small difference of large numbers. */
struct corner {
    double at[4];
};

static struct corner corner_of(const struct geometry *geometry, uint32_t index)
{
    const struct projection *projection = &geometry->projection;
    const struct vertex *vertex = &projection->positions[projection->indices[index]];
    vec3 p = vertex->position;
    if (projection->in_clip_space)
        return (struct corner){{p.x, p.y, p.z, vertex->u}};
    struct corner corner;
    for (int i = 0; i < 4; i++) {
        const float *row = projection->to_clip.m[i];
        corner.at[i] = fmaf(p.z, row[2], fmaf(p.y, row[1], fmaf(p.x, row[0], row[3])));
    }
    return corner;
}

/* Plane 0 is the near one; the others bound x and y. */
static double distance_inside(const struct corner *corner, int plane)
{
    const double *c = corner->at;
    return plane == 0 ? c[2] + c[3] : GUARD_BAND * c[3] + (plane & 1 ? 1 : -1) * c[(plane - 1) / 2];
}

static int clip_to_plane(const struct corner *in, int count, int plane, struct corner *out)
{
    int kept = 0;
    for (int i = 0; i < count && kept + 2 <= POLYGON_MAX_CORNERS; i++) {
        const struct corner *a = &in[i], *b = &in[(i + 1) % count];
        bool a_inside = distance_inside(a, plane) >= 0;
        if (a_inside)
            out[kept++] = *a;
        if (a_inside == (distance_inside(b, plane) >= 0))
            continue;
        /* Always from the inside corner, so that both triangles on an edge find the same point. */
        const struct corner *from = a_inside ? a : b, *to = a_inside ? b : a;
        double t = distance_inside(from, plane) / (distance_inside(from, plane) - distance_inside(to, plane));
        for (int k = 0; k < 4; k++)
            out[kept].at[k] = from->at[k] + t * (to->at[k] - from->at[k]);
        kept++;
    }
    return kept;
}

static int32_t snap(float pixels, int size)
{
    float subpixels = clamp_float(pixels, -GUARD_BAND - 1, GUARD_BAND + 1) * SUBPIXEL_ONE;
    return (int32_t)lrintf(subpixels) + size * (SUBPIXEL_ONE / 2);
}

struct polygon clip_triangle(const struct geometry *geometry, uint32_t triangle, const struct grid *grid)
{
    struct corner corners[2][POLYGON_MAX_CORNERS];
    struct polygon polygon = {0};
    int count = 3;
    for (int i = 0; i < 3; i++) {
        corners[0][i] = corner_of(geometry, 3 * triangle + i);
        const double *c = corners[0][i].at;
        if (!isfinite(c[0] + c[1] + c[2] + c[3]))
            return polygon;
    }
    for (int plane = 0; plane < 5; plane++)
        count = clip_to_plane(corners[plane & 1], count, plane, corners[~plane & 1]);
    for (int i = 0; i < count; i++) {
        const double *c = corners[1][i].at;
        if (!((float)c[3] > 0))
            return polygon;
        float inverse = 1.0f / (float)c[3];
        polygon.x[i] = snap((float)c[0] * inverse, grid->width);
        polygon.y[i] = snap((float)c[1] * inverse, grid->height);
        polygon.depth[i] = (float)c[2] * inverse;
    }
    polygon.count = count >= 3 ? count : 0;
    return polygon;
}
