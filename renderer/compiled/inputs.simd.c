/* What a routine reads of its vertices and fragments, in Unity's space. */
#include "renderer/compiled/run.h"
#include "renderer/lighting/lighting.h"
#include "renderer/lighting/occlusion.h"

/* Unity converts no vertex colour, and shaders keep weights and masks in them. So these leave the working
 * space. */
static void load_stored_colors(const struct mesh *mesh, vint numbers, bool linear, vfloat color[4])
{
    load_optional(mesh->colors, numbers, (vec4){1, 1, 1, 1}, color);
    if (!mesh->colors || mesh->srgb_colors != linear)
        return;
    for (int k = 0; k < 3; k++)
        for (int lane = 0; lane < LANES; lane++)
            color[k][lane] = (linear ? srgb_encode : srgb_decode)(color[k][lane]);
}

void load_vertex_inputs(const struct uniforms *uniforms, enum ssa_routine_kind kind,
                        const struct vertex_group *group, group_plane *planes)
{
    const struct compiled_variant *variant = compiled_binding_of(uniforms)->variant;
    const struct ssa_routine *routine = &variant->module->routines[kind];
    const struct mesh *mesh = group->mesh;
    unsigned wanted = 0;
    for (int i = 0; i < routine->input_count; i++)
        wanted |= 1u << routine->inputs[i].slot;
    for (int at = 0; at < group->count; at += LANES) {
        vint numbers = vertex_numbers(group, at);
        vfloat p[4], n[4], t[4] = {0}, c[4] = {0}, second[4];
        load_positions(mesh, numbers, p);
        load_normals(mesh, numbers, n);
        if (wanted & 0xf << SSA_IN_TANGENT)
            load_optional(mesh->tangents, numbers, (vec4){1, 0, 0, 1}, t);
        if (wanted & 0xf << SSA_IN_COLOR)
            load_stored_colors(mesh, numbers, uniforms->scene->linear, c);
        /* A missing second uv set reads as 0, but a lightmap then lies on the first. */
        second[0] = variant->reads_lightmap ? p[3] : vf(0.0f);
        second[1] = variant->reads_lightmap ? n[3] : vf(1.0f);
        if (wanted & 3 << SSA_IN_UV2 && mesh->uvs2)
            gather4(mesh->uvs2, numbers, 2 * sizeof(float), second);
        const vfloat slots[SSA_VERTEX_INPUTS] = {
            [SSA_IN_POSITION] = p[0],
            p[1],
            -p[2],
            [SSA_IN_NORMAL] = n[0],
            n[1],
            -n[2],
            [SSA_IN_TANGENT] = t[0],
            t[1],
            -t[2],
            -t[3],
            [SSA_IN_COLOR] = c[0],
            c[1],
            c[2],
            c[3],
            [SSA_IN_UV] = p[3],
            1.0f - n[3],
            [SSA_IN_UV2] = second[0],
            1.0f - second[1],
            [SSA_IN_VERTEX_ID] = (vfloat)numbers,
        };
        for (int i = 0; i < routine->input_count; i++)
            vstore(planes[i] + at, slots[routine->inputs[i].slot]);
    }
}

/* Up is the reverse of our y. */
static void interpolate_row(const struct interpolator *restrict at, const float *items,
                            const struct row_map *restrict map, group_plane *planes)
{
    for (int first = 0, end; first < at->vectors; first = end) {
        struct row row;
        end = triangles_end(at, first);
        load_row(&at->storage[first], items, sizeof(struct vertex), &row);
        const struct weights *from = at->weights + first, *past = at->weights + end;
        float *start = *planes + first * LANES;
        ptrdiff_t to[4];
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            to[k] = map->planes[k][SSA_AXIS_NONE] * GROUP_ITEMS;
        float *item = start;
        for (const struct weights *w = from; w < past; w++, item += LANES) {
            const struct weights held = {.b = w->b, .c = w->c};
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                vstore(item + to[k], value_of(&row, k, &held));
        }
        FOR_EACH_BIT(k, map->sloped) {
            vfloat to_b = row.first[k], to_c = row.second[k];
            ptrdiff_t x = map->planes[k][SSA_AXIS_X] * GROUP_ITEMS,
                      y = map->planes[k][SSA_AXIS_Y] * GROUP_ITEMS;
            item = start;
            for (const struct weights *w = from; w < past; w++, item += LANES) {
                vfloat across = mad(to_c, w->c_dx, to_b * w->b_dx), down = mad(to_c, w->c_dy, to_b * w->b_dy);
                vstore(item + x, across);
                vstore(item + y, -down);
            }
        }
    }
}

static void load_varyings(const struct ssa_module *module, const struct input_map *map,
                          const struct vertex_buffer *buffer, const struct interpolator *at,
                          group_plane *planes)
{
    for (int row = 0; 4 * row < module->smooth_count; row++)
        if (map->rows[row].read)
            interpolate_row(at, vertex_buffer_row(buffer, buffer->first_varying_row + row), &map->rows[row],
                            planes);
    for (int k = module->smooth_count; k < module->varying_count; k++)
        for (int i = 0, place = map->varyings[k][SSA_AXIS_NONE]; i < at->vectors && place >= 0; i++) {
            vfloat row[4];
            gather_corner(vertex_buffer_row(buffer, buffer->first_varying_row + k / 4), sizeof(struct vertex),
                          at->triangles[i]->corners[2], row);
            vstore(planes[place] + i * LANES, row[k % 4]);
        }
}

/* One of the inputs that are no varying, at any weights. */
static vfloat located(const struct fragment_group *group, const struct interpolator *at, int vector, int slot,
                      const struct weights *w)
{
    vfloat depth_w, clip_w;
    switch (slot) {
    case SSA_IN_PIXEL:
        return vload(group->x + vector * LANES);
    case SSA_IN_PIXEL + 1:
        return 2 * group->projection->centre_y - vload(group->y + vector * LANES);
    case SSA_IN_FACE:
        return pick(w->back_face, -1.0f, 1.0f);
    case SSA_IN_TRIANGLE:
        return vload(group->triangles + vector * LANES);
    default:
        clip_depth(group->projection, at->triangles[vector], w, &depth_w, &clip_w);
        return slot == SSA_IN_PIXEL + 2 ? depth_w / clip_w + 1.0f : clip_w;
    }
}

static void load_located(struct ssa_input input, const struct fragment_group *group,
                         const struct interpolator *at, float *plane)
{
    for (int i = 0; i < at->vectors; i++) {
        struct weights w = at->weights[i];
        vfloat value = located(group, at, i, input.slot, &w);
        if (input.axis != SSA_AXIS_NONE) {
            w.b += input.axis == SSA_AXIS_X ? w.b_dx : -w.b_dy;
            w.c += input.axis == SSA_AXIS_X ? w.c_dx : -w.c_dy;
            value = located(group, at, i, input.slot, &w) - value;
        }
        vstore(plane + i * LANES, value);
    }
}

static void load_shadow(const struct uniforms *uniforms, const struct fragment_group *group,
                        const struct interpolator *at, float *plane)
{
    const struct bound_light *light =
        uniforms->shadowed && uniforms->light_count ? uniforms->lights[0] : NULL;
    struct receiver receivers[GROUP_VECTORS];
    for (int i = 0; i < at->vectors; i++)
        vstore(plane + i * LANES, vf(1.0f));
    if (!light || !light->map_count)
        return;
    for (int i = 0; i < at->vectors; i++) {
        locate_fragments(uniforms, group, at, i, &receivers[i].position, &receivers[i].normal);
        receivers[i].smooth_normal = receivers[i].normal;
    }
    apply_shadows(light, uniforms->view,
                  &(struct receivers){receivers, sizeof *receivers, (vfloat *)plane,
                                      (unsigned)((1ull << at->vectors) - 1)});
}

static void load_openness(const struct uniforms *uniforms, const struct fragment_group *group,
                          const struct interpolator *at, float *plane)
{
    for (int i = 0; i < at->vectors; i++) {
        vfloat3 position, normal;
        locate_fragments(uniforms, group, at, i, &position, &normal);
        vstore(plane + i * LANES, uniforms->occlusion
                                      ? occlusion_at(uniforms->occlusion, vload(group->x + i * LANES),
                                                     vload(group->y + i * LANES), position, normal)
                                      : vf(1.0f));
    }
}

void load_fragment_inputs(const struct uniforms *uniforms, enum ssa_routine_kind kind,
                          const struct fragment_group *group, group_plane *planes)
{
    const struct compiled_variant *variant = compiled_binding_of(uniforms)->variant;
    const struct ssa_routine *routine = &variant->module->routines[kind];
    const struct input_map *map = kind == SSA_COLOR ? &variant->color_inputs : &variant->coverage_inputs;
    struct interpolator at;
    if (!routine->input_count || (group->repeated && map->shadow < 0))
        return;
    interpolator_begin(&at, group);
    if (map->shadow >= 0)
        load_shadow(uniforms, group, &at, planes[map->shadow]);
    if (group->repeated)
        return;
    if (group->vertices)
        load_varyings(variant->module, map, group->vertices, &at, planes);
    for (int i = 0; map->locates && i < routine->input_count; i++)
        if (routine->inputs[i].slot == SSA_IN_OPENNESS)
            load_openness(uniforms, group, &at, planes[i]);
        else if (routine->inputs[i].slot < SSA_IN_VARYING && i != map->shadow)
            load_located(routine->inputs[i], group, &at, planes[i]);
}
