/* The model's varyings are the mesh's own attributes, or what a vertex program made of them. They are
 * interpolated in object space and only then taken to the world, so a mesh that holds still needs no vertex
 * stage. */
#include "renderer/base/invariant.h"
#include "renderer/stages/interpolate.h"
#include "renderer/surface/steps.h"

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

/* Colours or tangents: the mesh's, unless a vertex program has left its own in that row. */
static void load_attribute(const struct fragment_group *group, const struct triangles *triangles,
                           const vec4 *items, int row, struct row *out)
{
    if (group->vertices)
        load_row(triangles, vertex_buffer_row(group->vertices, row), sizeof(struct vertex), out);
    else
        load_row(triangles, items, sizeof(vec4), out);
}

/* From the mesh's tangents, or else from how u and v run over the triangle. */
static void interpolate_tangents(const struct transform *transform, const struct row *tangents,
                                 const struct weights *w, const struct row *position,
                                 const struct row *normal, struct fragments *out)
{
    vfloat3 tangent, n = out->normal;
    vmask flipped;
    if (tangents) {
        tangent = transform_direction(&transform->to_world, value3(tangents, w));
        flipped = less(transform->mirrored ? -tangents->origin[3] : tangents->origin[3], 0.0f);
    } else {
        vfloat u1 = position->first[3], u2 = position->second[3], v1 = normal->first[3],
               v2 = normal->second[3];
        vfloat scale = 1.0f / (u1 * v2 - u2 * v1);
        tangent = transform_direction(&transform->to_world, change3(position, v2 * scale, -v1 * scale));
        vfloat3 down = transform_direction(&transform->to_world, change3(position, -u2 * scale, u1 * scale));
        flipped = greater(dot3(cross3(n, tangent), down), 0.0f);
    }
    tangent = normalize3(sub3(tangent, scale3(n, dot3(n, tangent))));
    /* Where the uvs give no direction, any will do. */
    vfloat3 spare =
        pick3(less(vabs(n.y), 0.9f), (vfloat3){n.z, vf(0.0f), -n.x}, (vfloat3){n.y, -n.x, vf(0.0f)});
    out->tangent = pick3(greater(dot3(tangent, tangent), 0.5f), tangent, normalize3(spare));
    out->bitangent = scale3(cross3(n, out->tangent), pick(flipped, -1.0f, 1.0f));
}

static void interpolate_corners(const struct transform *transform, const struct weights *w,
                                const struct row *position, const struct row *normal, struct fragments *out)
{
    /* Light is not extrapolated, since it could turn negative. */
    vfloat a = positive(1.0f - w->b - w->c), b = positive(w->b), c = positive(w->c),
           scale = 1.0f / (a + b + c);
    for (int i = 0; i < 3; i++) {
        struct weights corner = {.b = vf(i == 1 ? 1.0f : 0.0f), .c = vf(i == 2 ? 1.0f : 0.0f)};
        out->weights[i] = (i == 0 ? a : i == 1 ? b : c) * scale;
        out->corner_positions[i] = transform_point(&transform->to_world, value3(position, &corner));
        out->corner_normals[i] =
            normalize3(transform_direction(&transform->normals_to_world, value3(normal, &corner)));
    }
}

static void interpolate_slopes(const struct transform *transform, const struct weights *w,
                               const struct row *normal, struct fragments *out)
{
    vfloat3 here = value3(normal, w);
    vfloat3 right =
        transform_direction(&transform->normals_to_world, add3(here, change3(normal, w->b_dx, w->c_dx)));
    vfloat3 below =
        transform_direction(&transform->normals_to_world, add3(here, change3(normal, w->b_dy, w->c_dy)));
    out->normal_dx = sub3(normalize3(right), out->normal);
    out->normal_dy = sub3(normalize3(below), out->normal);
}

/* `normals` has each vector's row of the normal and v. */
KERNEL void interpolate_uvs(const struct uniforms *uniforms, const struct fragment_group *group,
                            const struct interpolator *at, const struct row *const *normals,
                            struct surface *restrict out)
{
    const struct surface_binding *binding = binding_of(uniforms);
    struct row row = {0};
    for (int i = 0; i < at->vectors && binding->needs & NEEDS_UVS; i++)
        out[i].in.uv = texcoord_of(&at->triangles[i]->position, 3, normals[i], 3, &at->weights[i]);
    for (int i = 0; i < at->vectors && binding->second_uvs; i++) {
        if (group->mesh->uvs2 && starts_triangles(at, i))
            load_row(at->triangles[i], group->mesh->uvs2, 2 * sizeof(float), &row);
        out[i].in.uv2 = group->mesh->uvs2 ? texcoord_of(&row, 0, &row, 1, &at->weights[i]) : out[i].in.uv;
    }
}

static void interpolate_colors(const struct fragment_group *group, const struct interpolator *at,
                               struct surface *restrict out)
{
    struct row row = {0};
    for (int i = 0; i < at->vectors; i++) {
        if (starts_triangles(at, i))
            load_attribute(group, at->triangles[i], group->mesh->colors, COLOR_ROW, &row);
        vfloat3 rgb = value3(&row, &at->weights[i]);
        out[i].in.color = (vcolor){{positive(rgb.x), positive(rgb.y), positive(rgb.z)},
                                   saturate(value_of(&row, 3, &at->weights[i]))};
    }
}

static __attribute__((noinline)) void interpolate_rest(const struct uniforms *uniforms,
                                                       const struct fragment_group *group,
                                                       const struct interpolator *at,
                                                       const struct row *const *normals, struct surface *out)
{
    unsigned needs = binding_of(uniforms)->needs;
    const vec4 *tangents = needs & NEEDS_TANGENTS ? group->mesh->tangents : NULL;
    struct row row = {0};
    for (int i = 0; i < at->vectors; i++) {
        const struct row *position = &at->triangles[i]->position;
        if (tangents && starts_triangles(at, i))
            load_attribute(group, at->triangles[i], tangents, TANGENT_ROW, &row);
        if (needs & NEEDS_TANGENTS)
            interpolate_tangents(uniforms->transform, tangents ? &row : NULL, &at->weights[i], position,
                                 normals[i], &out[i].in);
        if (needs & NEEDS_CORNERS)
            interpolate_corners(uniforms->transform, &at->weights[i], position, normals[i], &out[i].in);
        if (needs & NEEDS_SLOPES)
            interpolate_slopes(uniforms->transform, &at->weights[i], normals[i], &out[i].in);
    }
}

/* In short loops, whose rounds the processor can overlap. */
void surface_interpolate(const struct uniforms *uniforms, const struct fragment_group *group,
                         enum interpolation wanted, struct surface *restrict out)
{
    const struct surface_binding *binding = binding_of(uniforms);
    const struct transform *transform = uniforms->transform;
    const struct view *view = uniforms->view;
    struct interpolator at;
    struct row loaded[GROUP_VECTORS];
    const struct row *normals[GROUP_VECTORS];
    interpolator_begin(&at, group);
    for (int i = 0; i < at.vectors; i++) {
        INVARIANT(i > 0 || starts_triangles(&at, i));
        normals[i] = starts_triangles(&at, i) ? &loaded[i] : normals[i - 1];
        if (starts_triangles(&at, i))
            load_row(at.triangles[i], &group->projection->positions->normal, sizeof(struct vertex),
                     &loaded[i]);
    }
    if (wanted != FOR_NORMAL || binding->needs & NEEDS_TANGENTS)
        interpolate_uvs(uniforms, group, &at, normals, out);
    if (wanted != FOR_NORMAL && binding->has_colors)
        interpolate_colors(group, &at, out);
    if (wanted == FOR_COVERAGE)
        return;
    const struct transform held = *transform; /* a copy, which no store can change */
    for (int i = 0; i < at.vectors; i++) {
        out[i].in.x = vload(group->x + i * LANES);
        out[i].in.y = vload(group->y + i * LANES);
        out[i].in.back_face = at.weights[i].back_face;
        out[i].in.position =
            transform_point(&held.to_world, value3(&at.triangles[i]->position, &at.weights[i]));
    }
    for (int i = 0; i < at.vectors; i++)
        out[i].in.normal = transform_direction(&held.normals_to_world, value3(normals[i], &at.weights[i]));
    for (int i = 0; i < at.vectors; i++)
        out[i].in.normal = normalize3(out[i].in.normal);
    vfloat3 eye = splat3(view->orthographic ? vec3_scale(view->forward, -1) : view->eye);
    for (int i = 0; i < at.vectors && wanted == FOR_COLOR; i++)
        out[i].in.view = view->orthographic ? eye : normalize3(sub3(eye, out[i].in.position));
    if (binding->needs & ~NEEDS_UVS)
        interpolate_rest(uniforms, group, &at, normals, out);
}
