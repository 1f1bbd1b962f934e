/* A fragment's attributes, from its pixel and its triangle's three vertices.
 *
 * The pixel's ray is met with the whole triangle in homogeneous coordinates. That is perspective-correct, is
 * unaffected by clipping, and gives exact derivatives with no neighbouring pixels. */
#include "renderer/geometry/project.h"
#include "renderer/shade/shade.h"

/* The weights of the second and third corners, and their change over a pixel. */
struct weights {
    vfloat b, c, b_dx, c_dx, b_dy, c_dy;
    vmask clockwise;
};

KERNEL struct row row_between(const vfloat a[4], const vfloat b[4], const vfloat c[4])
{
    return (struct row){{a[0], a[1], a[2], a[3]},
                        {b[0] - a[0], b[1] - a[1], b[2] - a[2], b[3] - a[3]},
                        {c[0] - a[0], c[1] - a[1], c[2] - a[2], c[3] - a[3]}};
}

KERNEL struct row load_row(const vint corners[3], const void *items, size_t size)
{
    vfloat at[3][4];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        gather_corner(items, size, corners[i], at[i]);
    return row_between(at[0], at[1], at[2]);
}

/* The same where every lane has one triangle, which needs no gathering. */
KERNEL struct row splat_row(const uint32_t corners[3], const void *items, size_t size)
{
    vfloat at[3][4];
#pragma GCC unroll 12
    for (int i = 0; i < 12; i++)
        at[i / 4][i % 4] = vf(((const float *)((const char *)items + corners[i / 4] * size))[i % 4]);
    return row_between(at[0], at[1], at[2]);
}

KERNEL vfloat3 xyz(const vfloat values[4])
{
    return (vfloat3){values[0], values[1], values[2]};
}

KERNEL vfloat change_of(const struct row *row, int k, vfloat b, vfloat c)
{
    return mad(row->second[k], c, row->first[k] * b);
}

KERNEL vfloat3 change3(const struct row *row, vfloat b, vfloat c)
{
    return (vfloat3){change_of(row, 0, b, c), change_of(row, 1, b, c), change_of(row, 2, b, c)};
}

KERNEL vfloat value_of(const struct row *row, int k, const struct weights *w)
{
    return mad(row->second[k], w->c, mad(row->first[k], w->b, row->origin[k]));
}

KERNEL vfloat3 value3(const struct row *row, const struct weights *w)
{
    return (vfloat3){value_of(row, 0, w), value_of(row, 1, w), value_of(row, 2, w)};
}

KERNEL void project_rows(const struct geometry *geometry, struct row position, struct triangle_rows *out)
{
    out->position = position;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        const float *row = geometry->to_clip.m[i == 2 ? 3 : i];
        out->clip[i][0] = row_point(row, xyz(position.origin));
        out->clip[i][1] = row_direction(row, xyz(position.first));
        out->clip[i][2] = row_direction(row, xyz(position.second));
    }
}

KERNEL void gather_rows(const struct geometry *geometry, struct triangle_rows *out)
{
    const struct vertex *vertices = geometry->mesh->vertices;
    project_rows(geometry, load_row(out->corners, &vertices->position, sizeof *vertices), out);
    out->normal = load_row(out->corners, &vertices->normal, sizeof *vertices);
}

/* Large triangles fill many vectors in a row, so the tile keeps the last one's rows. */
static void keep_rows(struct tile *tile, const struct geometry *geometry, int triangle)
{
    const struct vertex *vertices = geometry->mesh->vertices;
    const uint32_t *corners = geometry->mesh->indices + 3 * (size_t)triangle;
    project_rows(geometry, splat_row(corners, &vertices->position, sizeof *vertices), &tile->kept_rows);
    tile->kept_rows.normal = splat_row(corners, &vertices->normal, sizeof *vertices);
    for (int i = 0; i < 3; i++)
        tile->kept_rows.corners[i] = vi((int32_t)(corners[i] << 2));
    tile->kept_geometry = geometry;
    tile->kept_triangle = triangle;
}

KERNEL struct weights weights_at(const struct geometry *geometry, const struct triangle_rows *rows,
                                 const struct fragments *at)
{
    const vfloat *cx = rows->clip[0], *cy = rows->clip[1], *w = rows->clip[2];
    vfloat x = geometry->centre_x - at->x, y = geometry->centre_y - at->y;
    vfloat x0 = mad(x, w[0], cx[0]), x1 = mad(x, w[1], cx[1]), x2 = mad(x, w[2], cx[2]);
    vfloat y0 = mad(y, w[0], cy[0]), y1 = mad(y, w[1], cy[1]), y2 = mad(y, w[2], cy[2]);
    vfloat determinant = x1 * y2 - x2 * y1, inverse = 1.0f / determinant;
    /* With multisampling the centre can lie outside the triangle; the clamp bounds that for slivers. */
    vfloat b = vclamp((x2 * y0 - x0 * y2) * inverse, -1.0f, 2.0f),
           c = vclamp((x0 * y1 - x1 * y0) * inverse, -1.0f, 2.0f);
    vfloat scale = mad(c, w[2], mad(b, w[1], w[0])) * inverse, opposite = -scale;
    return (struct weights){
        b, c, y2 * scale, y1 * opposite, x2 * opposite, x1 * scale, greater(determinant, 0.0f)};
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

static void interpolate_extras(const struct draw *draw, const vint corners[3], const struct weights *w,
                               struct fragments *out)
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
static void interpolate_tangents(const struct draw *draw, const vint corners[3], const struct weights *w,
                                 const struct row *position, const struct row *normal, struct fragments *out)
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

static __attribute__((noinline)) void
interpolate_rest(const struct draw *draw, const struct triangle_rows *rows, struct fragments *out)
{
    const struct geometry *geometry = draw->geometry;
    struct weights w = weights_at(geometry, rows, out);
    interpolate_extras(draw, rows->corners, &w, out);
    if (draw->needs & NEEDS_TANGENTS)
        interpolate_tangents(draw, rows->corners, &w, &rows->position, &rows->normal, out);
    if (draw->needs & NEEDS_CORNERS)
        interpolate_corners(geometry, &w, &rows->position, &rows->normal, out);
    if (draw->needs & NEEDS_SLOPES)
        interpolate_slopes(geometry, &w, &rows->normal, out);
}

/* Finds each vector's rows: the tile's kept ones, or else its own in `gathered`. */
KERNEL void find_rows(struct tile *tile, const struct geometry *geometry, const int32_t *triangles, int count,
                      struct triangle_rows *gathered, const struct triangle_rows **rows)
{
    bool kept_in_use = false;
    for (int i = 0; i < count; i++, triangles += LANES) {
        vint numbers = (vint)vload(triangles);
        bool kept = tile->kept_geometry == geometry && tile->kept_triangle == *triangles;
        if (all(int_equal(numbers, *triangles)) && (kept || !kept_in_use)) {
            if (!kept)
                keep_rows(tile, geometry, *triangles);
            kept_in_use = true;
            rows[i] = &tile->kept_rows;
        } else {
            load_corners(geometry->mesh, numbers, gathered[i].corners);
            rows[i] = &gathered[i];
        }
    }
    for (int i = 0; i < count; i++)
        if (rows[i] == &gathered[i])
            gather_rows(geometry, &gathered[i]);
}

/* In short loops, whose rounds the processor can overlap. */
void shade_interpolate(struct tile *tile, const struct queue *queue, int first, int count,
                       struct fragments *restrict out)
{
    const struct draw *draw = queue->draw;
    const struct geometry *geometry = draw->geometry;
    const struct view *view = draw->view;
    struct triangle_rows gathered[GROUP_VECTORS];
    const struct triangle_rows *rows[GROUP_VECTORS];
    struct weights w[GROUP_VECTORS];
    find_rows(tile, geometry, queue->triangles + first, count, gathered, rows);
    for (int i = 0; i < count; i++, first += LANES) {
        vint places = (vint)vload(queue->places + first);
        out[i].x = to_float(places & 0xff) + ((float)tile->left + 0.5f);
        out[i].y = to_float(places >> 8 & 0xff) + ((float)tile->top + 0.5f);
        w[i] = weights_at(geometry, rows[i], &out[i]);
        out[i].back_face = geometry->mirrored ? ~w[i].clockwise : w[i].clockwise;
    }
    for (int i = 0; i < count && draw->needs & NEEDS_UVS; i++)
        out[i].uv = texcoord_of(&rows[i]->position, 3, &rows[i]->normal, 3, &w[i]);
    for (int i = 0; i < count; i++) {
        out[i].position = transform_point(&geometry->to_world, value3(&rows[i]->position, &w[i]));
        out[i].normal = transform_direction(&geometry->normals_to_world, value3(&rows[i]->normal, &w[i]));
    }
    for (int i = 0; i < count; i++) {
        out[i].normal = normalize3(out[i].normal);
        out[i].view = view->orthographic ? splat3(vec3_scale(view->forward, -1))
                                         : normalize3(sub3(splat3(view->eye), out[i].position));
    }
    for (int i = 0; i < count && (draw->has_colors || draw->second_uvs || draw->needs & ~NEEDS_UVS); i++)
        interpolate_rest(draw, rows[i], &out[i]);
}

void shade_keeps(struct tile *tile, int triangle, const int *corners, int count, vmask *kept)
{
    const struct draw *draw = tile->draw;
    const struct triangle_rows *rows = &tile->kept_rows;
    struct fragments in[GROUP_VECTORS];
    if (tile->kept_geometry != draw->geometry || tile->kept_triangle != triangle)
        keep_rows(tile, draw->geometry, triangle);
    for (int i = 0; i < count; i++) {
        in[i].x = to_float(lane_x()) + ((float)(tile->left + (corners[i] & 0xff)) + 0.5f);
        in[i].y = to_float(lane_y()) + ((float)(tile->top + (corners[i] >> 8)) + 0.5f);
        struct weights w = weights_at(draw->geometry, rows, &in[i]);
        in[i].uv = texcoord_of(&rows->position, 3, &rows->normal, 3, &w);
        if (draw->has_colors || draw->second_uvs) {
            struct weights copy = w; /* so that `w` can stay in registers */
            interpolate_extras(draw, rows->corners, &copy, &in[i]);
        }
    }
    shade_main_texels(draw, in, count);
    for (int i = 0; i < count; i++) {
        kept[i] = draw->code->keep ? draw->code->keep(draw, &in[i]) : mask_from_bits(ALL_LANES);
        if (draw->pass->cutout && !draw->code->own_cutout)
            kept[i] &= ~less(albedo_of(draw, &in[i]).a, number_of(draw, P_CUTOFF));
    }
    if (draw->drops_invisible)
        shade_keep_visible(tile, triangle, corners, count, kept);
}
