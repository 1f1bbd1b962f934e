/* A fragment's attributes, from its pixel and its triangle's three vertices.
 *
 * The pixel's ray is met with the whole triangle in homogeneous coordinates. That is perspective-correct, is
 * unaffected by clipping, and gives exact derivatives with no neighbouring pixels. */
#include "renderer/geometry/project.h"
#include "renderer/shade/shade.h"

/* Which triangles a vector holds. Large triangles fill whole vectors, and need no gathering. */
struct corners {
    bool shared;
    uint32_t vertex[3]; /* if shared */
    vint index[3];      /* otherwise, from load_corners */
};

/* Four attributes at the first corner, and their change to the other two. */
struct row {
    vfloat origin[4], first[4], second[4];
};

/* The weights of the second and third corners, and their change over a pixel. */
struct weights {
    vfloat b, c, b_dx, c_dx, b_dy, c_dy;
    vmask clockwise;
};

KERNEL struct row load_row(const struct corners *corners, const void *items, size_t size)
{
    vfloat at[3][4];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        if (corners->shared) {
            const float *item = (const float *)((const char *)items + corners->vertex[i] * size);
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                at[i][k] = vf(item[k]);
        } else {
            gather_corner(items, size, corners->index[i], at[i]);
        }
    }
    struct row row;
#pragma GCC unroll 4
    for (int k = 0; k < 4; k++) {
        row.origin[k] = at[0][k];
        row.first[k] = at[1][k] - at[0][k];
        row.second[k] = at[2][k] - at[0][k];
    }
    return row;
}

KERNEL vfloat3 xyz(const vfloat values[4])
{
    return (vfloat3){values[0], values[1], values[2]};
}

KERNEL vfloat change_of(const struct row *row, int k, vfloat b, vfloat c)
{
    return row->first[k] * b + row->second[k] * c;
}

KERNEL vfloat3 change3(const struct row *row, vfloat b, vfloat c)
{
    return (vfloat3){change_of(row, 0, b, c), change_of(row, 1, b, c), change_of(row, 2, b, c)};
}

KERNEL vfloat value_of(const struct row *row, int k, const struct weights *w)
{
    return row->origin[k] + change_of(row, k, w->b, w->c);
}

KERNEL vfloat3 value3(const struct row *row, const struct weights *w)
{
    return add3(xyz(row->origin), change3(row, w->b, w->c));
}

/* x and y are from the picture's centre. */
KERNEL struct weights weights_at(const mat4 *to_clip, const struct row *position, vfloat x, vfloat y)
{
    const float(*m)[4] = to_clip->m;
    vfloat3 p = xyz(position->origin), e1 = xyz(position->first), e2 = xyz(position->second);
    vfloat w0 = row_point(m[3], p), w1 = row_direction(m[3], e1), w2 = row_direction(m[3], e2);
    vfloat x0 = row_point(m[0], p) - x * w0, x1 = row_direction(m[0], e1) - x * w1,
           x2 = row_direction(m[0], e2) - x * w2;
    vfloat y0 = row_point(m[1], p) - y * w0, y1 = row_direction(m[1], e1) - y * w1,
           y2 = row_direction(m[1], e2) - y * w2;
    vfloat determinant = x1 * y2 - x2 * y1, inverse = 1.0f / determinant;
    /* With multisampling the centre can lie outside the triangle; the clamp bounds that for slivers. */
    vfloat b = vclamp((x2 * y0 - x0 * y2) * inverse, -1.0f, 2.0f),
           c = vclamp((x0 * y1 - x1 * y0) * inverse, -1.0f, 2.0f);
    vfloat scale = (w0 + b * w1 + c * w2) * inverse;
    return (struct weights){
        b, c, y2 * scale, -y1 * scale, -x2 * scale, x1 * scale, greater(determinant, 0.0f)};
}

KERNEL struct texcoord texcoord_of(const struct row *u, int u_at, const struct row *v, int v_at,
                                   const struct weights *w)
{
    return (struct texcoord){value_of(u, u_at, w),
                             value_of(v, v_at, w),
                             change_of(u, u_at, w->b_dx, w->c_dx),
                             change_of(v, v_at, w->b_dx, w->c_dx),
                             change_of(u, u_at, w->b_dy, w->c_dy),
                             change_of(v, v_at, w->b_dy, w->c_dy)};
}

static void interpolate_extras(const struct draw *draw, const struct corners *corners,
                               const struct weights *w, struct fragments *out)
{
    const struct mesh *mesh = draw->geometry->mesh;
    if (draw->has_colors) {
        struct row row = load_row(corners, mesh->colors, sizeof(vec4));
        vfloat3 rgb = value3(&row, w);
        out->color =
            (vcolor){{positive(rgb.x), positive(rgb.y), positive(rgb.z)}, saturate(value_of(&row, 3, w))};
    }
    if (draw->second_uvs && mesh->uvs2) {
        struct row row = load_row(corners, mesh->uvs2, 2 * sizeof(float));
        out->uv2 = texcoord_of(&row, 0, &row, 1, w);
    } else if (draw->second_uvs) {
        out->uv2 = out->uv;
    }
}

/* From the mesh's tangents, or else from how u and v run over the triangle. */
static void interpolate_tangents(const struct draw *draw, const struct corners *corners,
                                 const struct weights *w, const struct row *position,
                                 const struct row *normal, struct fragments *out)
{
    const struct geometry *geometry = draw->geometry;
    vfloat3 tangent, n = out->normal;
    vmask flipped;
    if (geometry->mesh->tangents) {
        struct row row = load_row(corners, geometry->mesh->tangents, sizeof(vec4));
        tangent = transform_direction(&geometry->to_world, value3(&row, w));
        flipped = less(geometry->mirrored ? -row.origin[3] : row.origin[3], 0.0f);
    } else {
        vfloat u1 = position->first[3], u2 = position->second[3], v1 = normal->first[3],
               v2 = normal->second[3];
        vfloat scale = 1.0f / (u1 * v2 - u2 * v1);
        tangent = transform_direction(&geometry->to_world, change3(position, v2 * scale, -v1 * scale));
        vfloat3 down = transform_direction(&geometry->to_world, change3(position, -u2 * scale, u1 * scale));
        flipped = greater(dot3(cross3(n, tangent), down), 0.0f);
    }
    tangent = normalize3(sub3(tangent, scale3(n, dot3(n, tangent))));
    /* Where the uvs give no direction, any will do. */
    vfloat3 spare =
        pick3(less(vabs(n.y), 0.9f), (vfloat3){n.z, vf(0.0f), -n.x}, (vfloat3){n.y, -n.x, vf(0.0f)});
    out->tangent = pick3(greater(dot3(tangent, tangent), 0.5f), tangent, normalize3(spare));
    out->bitangent = scale3(cross3(n, out->tangent), pick(flipped, -1.0f, 1.0f));
}

static void interpolate_corners(const struct geometry *geometry, const struct weights *w,
                                const struct row *position, const struct row *normal, struct fragments *out)
{
    /* Light is not extrapolated, since it could turn negative. */
    vfloat a = positive(1.0f - w->b - w->c), b = positive(w->b), c = positive(w->c),
           scale = 1.0f / (a + b + c);
    for (int i = 0; i < 3; i++) {
        struct weights corner = {.b = vf(i == 1 ? 1.0f : 0.0f), .c = vf(i == 2 ? 1.0f : 0.0f)};
        out->weights[i] = (i == 0 ? a : i == 1 ? b : c) * scale;
        out->corner_positions[i] = transform_point(&geometry->to_world, value3(position, &corner));
        out->corner_normals[i] =
            normalize3(transform_direction(&geometry->normals_to_world, value3(normal, &corner)));
    }
}

static void interpolate_slopes(const struct geometry *geometry, const struct weights *w,
                               const struct row *normal, struct fragments *out)
{
    vfloat3 here = value3(normal, w);
    vfloat3 right =
        transform_direction(&geometry->normals_to_world, add3(here, change3(normal, w->b_dx, w->c_dx)));
    vfloat3 below =
        transform_direction(&geometry->normals_to_world, add3(here, change3(normal, w->b_dy, w->c_dy)));
    out->normal_dx = sub3(normalize3(right), out->normal);
    out->normal_dy = sub3(normalize3(below), out->normal);
}

/* Out of line, and given the corners afresh, so that the usual path keeps its rows in registers. */
static __attribute__((noinline)) void interpolate_rest(const struct draw *draw, const struct corners *corners,
                                                       struct fragments *out)
{
    const struct geometry *geometry = draw->geometry;
    struct row position = load_row(corners, &geometry->mesh->vertices->position, sizeof(struct vertex));
    struct row normal = load_row(corners, &geometry->mesh->vertices->normal, sizeof(struct vertex));
    struct weights w =
        weights_at(&geometry->to_clip, &position, out->x - geometry->centre_x, out->y - geometry->centre_y);
    interpolate_extras(draw, corners, &w, out);
    if (draw->needs & NEEDS_TANGENTS)
        interpolate_tangents(draw, corners, &w, &position, &normal, out);
    if (draw->needs & NEEDS_CORNERS)
        interpolate_corners(geometry, &w, &position, &normal, out);
    if (draw->needs & NEEDS_SLOPES)
        interpolate_slopes(geometry, &w, &normal, out);
}

KERNEL void interpolate(const struct draw *draw, struct corners corners, bool shared, bool only_uvs,
                        struct fragments *out)
{
    const struct geometry *geometry = draw->geometry;
    corners.shared = shared;
    struct row position = load_row(&corners, &geometry->mesh->vertices->position, sizeof(struct vertex));
    struct weights w =
        weights_at(&geometry->to_clip, &position, out->x - geometry->centre_x, out->y - geometry->centre_y);
    struct row normal = load_row(&corners, &geometry->mesh->vertices->normal, sizeof(struct vertex));
    if (only_uvs || draw->needs & NEEDS_UVS)
        out->uv = texcoord_of(&position, 3, &normal, 3, &w);
    if (only_uvs) {
        if (draw->has_colors || draw->second_uvs)
            interpolate_extras(draw, &corners, &w, out);
        return;
    }
    const struct view *view = draw->view;
    out->position = transform_point(&geometry->to_world, value3(&position, &w));
    out->normal = normalize3(transform_direction(&geometry->normals_to_world, value3(&normal, &w)));
    out->view = view->orthographic ? splat3(vec3_scale(view->forward, -1))
                                   : normalize3(sub3(splat3(view->eye), out->position));
    out->back_face = geometry->mirrored ? ~w.clockwise : w.clockwise;
    if (draw->has_colors || draw->second_uvs || draw->needs & ~NEEDS_UVS)
        interpolate_rest(draw, &corners, out);
}

KERNEL void share_corners(struct corners *corners, const struct mesh *mesh, int triangle)
{
    memcpy(corners->vertex, mesh->indices + 3 * (size_t)triangle, sizeof corners->vertex);
}

void shade_interpolate(const struct draw *draw, vint triangles, vint x, vint y, struct fragments *out)
{
    struct corners corners = {0};
    out->x = to_float(x) + 0.5f;
    out->y = to_float(y) + 0.5f;
    if (all(int_equal(triangles, triangles[0]))) {
        share_corners(&corners, draw->geometry->mesh, triangles[0]);
        interpolate(draw, corners, true, false, out);
    } else {
        load_corners(draw->geometry->mesh, triangles, corners.index);
        interpolate(draw, corners, false, false, out);
    }
}

vmask shade_keeps(const struct draw *draw, int triangle, int x, int y)
{
    struct corners corners = {0};
    struct fragments in;
    in.x = to_float(lane_x() + x) + 0.5f;
    in.y = to_float(lane_y() + y) + 0.5f;
    share_corners(&corners, draw->geometry->mesh, triangle);
    interpolate(draw, corners, true, true, &in);
    const struct sampler *albedo = sampler_at(draw, P_MAIN_TEX);
    if (albedo->texture) {
        struct texcoord at = texcoord_for(albedo, &in);
        sample_filtered(albedo, &at, &in.main_texel);
    }
    vmask kept = draw->code->keep ? draw->code->keep(draw, &in) : mask_from_bits(ALL_LANES);
    if (draw->pass->cutout && !draw->code->own_cutout)
        kept &= ~less(albedo_of(draw, &in).a, number_of(draw, P_CUTOFF));
    return kept;
}
