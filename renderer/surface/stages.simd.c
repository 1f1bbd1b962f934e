/* Makes a program's functions over one vector into stages. */
#include "renderer/surface/steps.h"

static void note_samplers(const struct uniforms *uniforms, struct surface_binding *binding,
                          struct binder *binder)
{
    const struct property *property;
    for (int i = 0; (property = program_property(uniforms->pass->program, i)); i++) {
        const struct sampler *sampler = sampler_at(uniforms, i);
        if (!property_is_texture(property) || property->type == PROPERTY_CUBEMAP)
            continue;
        if (sampler->texture) {
            binder->reads(binder, sampler->texture, false);
            binding->needs |= NEEDS_UVS;
            binding->second_uvs |= sampler->second_uvs;
        }
        if (property->type == PROPERTY_NORMAL_MAP && bends_normals(sampler))
            binding->needs |= NEEDS_TANGENTS;
    }
}

/* A pass that covers what is behind it fades to the fog's colour. One that adds to the frame or multiplies it
 * fades to the colour that changes nothing, since the frame has its fog already. */
static void choose_fog_color(const struct uniforms *uniforms, struct surface_binding *binding)
{
    const struct blend blend = uniforms->pass->state.color;
    const vec3 fog = uniforms->scene->fog.color, white = {1, 1, 1};
    int multiplications = (blend.source == BLEND_DST_COLOR) + (blend.destination == BLEND_SRC_COLOR);
    bool under_alpha = blend.destination == BLEND_ONE_MINUS_SRC_ALPHA;
    bool adds = blend.destination == BLEND_ONE || blend.destination == BLEND_ONE_MINUS_SRC_COLOR;
    bool selects = blend.op == BLEND_MIN || blend.op == BLEND_MAX;
    if (uniforms->pass->light_mode == PASS_FORWARD_ADD || (adds && !selects))
        return;
    if (multiplications && !selects)
        *(under_alpha ? &binding->fog_color_by_alpha : &binding->fog_color) =
            vec3_scale(white, 1 / (float)multiplications);
    else if (blend.source == BLEND_ONE && (under_alpha || uniforms->pass->force_opaque))
        binding->fog_color_by_alpha = fog; /* its colour is premultiplied */
    else
        binding->fog_color = fog;
}

static bool bind(const struct stages *stages, struct uniforms *uniforms, struct binder *binder)
{
    const struct surface_program *program = stages->code;
    const struct surface_code *code = program->program.code;
    struct surface_binding *binding = ARENA_NEW(binder->arena, struct surface_binding, 1);
    if (!binding)
        return false;
    *binding = (struct surface_binding){
        .code = code,
        .describe = program->describe,
        .needs = code->needs | (code->needs_for ? code->needs_for(uniforms) : 0) |
                 (uniforms->lightmap ? NEEDS_UVS : 0) | (uniforms->vertex_light_count ? NEEDS_CORNERS : 0),
        .has_colors = code->vertex || uniforms->object->mesh->colors,
        .second_uvs = uniforms->lightmap != NULL,
    };
    note_samplers(uniforms, binding, binder);
    choose_fog_color(uniforms, binding);
    uniforms->binding = binding;
    binder->scratch_bytes = (size_t)uniforms->light_count * sizeof *uniforms->lights;
    return true;
}

/* In the rows that a mesh's own vertices have, and then the colour and the tangent. */
static void move_vertices(const struct uniforms *uniforms, const struct vertex_group *group)
{
    for (int at = 0; at < group->count; at += LANES) {
        vint numbers = vertex_numbers(group, at);
        vfloat p[4], n[4], t[4], c[4];
        load_positions(group->mesh, numbers, p);
        load_normals(group->mesh, numbers, n);
        load_optional(group->mesh->tangents, numbers, (vec4){0, 0, 0, 0}, t);
        load_optional(group->mesh->colors, numbers, (vec4){1, 1, 1, 1}, c);
        struct vertices v = {
            {p[0], p[1], p[2]},        {n[0], n[1], n[2]}, {t[0], t[1], t[2]}, t[3], p[3], n[3],
            {{c[0], c[1], c[2]}, c[3]}};
        binding_of(uniforms)->code->vertex(uniforms, &v);
        const vfloat rows[][4] = {
            {v.position.x, v.position.y, v.position.z, v.u},
            {v.normal.x, v.normal.y, v.normal.z, v.v},
            [COLOR_ROW] = {v.color.rgb.x, v.color.rgb.y, v.color.rgb.z, v.color.a},
            [TANGENT_ROW] = {v.tangent.x, v.tangent.y, v.tangent.z, v.tangent_w},
        };
        for (int k = 0; k < 4 * MOVED_ROWS; k++)
            vstore(group->outputs[k] + at, rows[k / 4][k % 4]);
    }
}

bool surface_stages(const struct program *program, const struct pass *pass, unsigned keywords,
                    struct stages *stages)
{
    (void)keywords;
    const struct surface_code *code = program->code;
    *stages = (struct stages){
        .code = program,
        .bind = bind,
        .space = code->vertex ? POSITION_OBJECT : POSITION_PLAIN,
        .varying_count = code->vertex ? 4 * (MOVED_ROWS - 1) : 0,
        .varyings = code->vertex ? move_vertices : NULL,
        .coverage = code->keep || pass->cutout ? surface_coverage : NULL,
        .color = surface_color,
        .has_normals = true,
        .takes_lights = code->light != NULL,
        .takes_shadows = true,
        .sums_lights = code->light && !code->finish,
        .animated = code->vertex || code->keep,
    };
    return true;
}
