#include "tests/unit/frame/by_hand.h"

#include "renderer/scene/keywords.h"
#include "renderer/stages/interpolate.h"
#include "renderer/texture/sample.h"

struct hand_binding {
    const struct hand_code *code;
    mat4 to_clip;
    const struct texture *image;
};

static bool bind(const struct stages *stages, struct uniforms *uniforms, struct binder *binder)
{
    struct hand_binding *binding = ARENA_NEW(binder->arena, struct hand_binding, 1);
    if (!binding)
        return false;
    binding->code = stages->code;
    mat4 to_world = mat4_multiply(&uniforms->transform->to_world, &binding->code->warp);
    binding->to_clip = mat4_multiply(&uniforms->target->world_to_clip, &to_world);
    for (const struct named_image *image = uniforms->images; image && binding->code->image;
         image = image->next)
        if (strcmp(image->name, binding->code->image) == 0)
            binding->image = image->texture;
    binder->reads(binder, binding->image, false);
    uniforms->binding = binding;
    return true;
}

static void position(const struct uniforms *uniforms, const struct vertex_group *group)
{
    const struct hand_binding *binding = uniforms->binding;
    for (int at = 0; at < group->count; at += LANES) {
        vfloat p[4];
        load_positions(group->mesh, vertex_numbers(group, at), p);
        for (int k = 0; k < 4; k++)
            vstore(group->outputs[k] + at, row_point(binding->to_clip.m[k], xyz(p)));
    }
}

static void varyings(const struct uniforms *uniforms, const struct vertex_group *group)
{
    position(uniforms, group);
    for (int at = 0; at < group->count; at += LANES) {
        vfloat p[4];
        load_positions(group->mesh, vertex_numbers(group, at), p);
        vstore(group->outputs[4] + at, p[0]);
        vstore(group->outputs[5] + at, -p[1]);
    }
}

/* The varyings, and the derivatives of a function of them. */
struct hand_inputs {
    vfloat x, y, along_x, along_y;
};

KERNEL vfloat curved(vfloat x, vfloat y)
{
    return x * y * y / 6400.0f;
}

static struct hand_inputs inputs_of(const struct fragment_group *group, const struct interpolator *at,
                                    int vector)
{
    const struct weights *w = &at->weights[vector];
    struct row row;
    load_row(at->triangles[vector], vertex_buffer_row(group->vertices, group->vertices->first_varying_row),
             sizeof(struct vertex), &row);
    vfloat x = value_of(&row, 0, w), y = value_of(&row, 1, w), here = curved(x, y);
    return (struct hand_inputs){
        x, y,
        curved(x + change_of(&row, 0, w->b_dx, w->c_dx), y + change_of(&row, 1, w->b_dx, w->c_dx)) - here,
        curved(x + change_of(&row, 0, w->b_dy, w->c_dy), y + change_of(&row, 1, w->b_dy, w->c_dy)) - here};
}

static void coverage(const struct uniforms *uniforms, const struct fragment_group *group)
{
    const struct hand_binding *binding = uniforms->binding;
    struct interpolator interpolator;
    interpolator_begin(&interpolator, group);
    for (int i = 0; i < interpolator.vectors; i++) {
        struct hand_inputs in = inputs_of(group, &interpolator, i);
        vmask dropped = greater(in.along_x, binding->code->perforates ? 0.25f : INFINITY);
        vstore(group->kept + i * LANES, (vfloat)int_pick(dropped, 0, -1));
        vstore(group->depths + i * LANES, in.x / 80.0f - 1.0f);
    }
}

static vfloat3 color_of(const struct uniforms *uniforms, struct hand_inputs in)
{
    const struct hand_binding *binding = uniforms->binding;
    if (binding->code->color == HAND_DERIVATIVE)
        return (vfloat3){in.along_x, in.along_y, vf(0.0f)};
    if (binding->code->color == HAND_IMAGE) {
        struct sampler sampler = {.texture = binding->image, .filter = FILTER_POINT};
        vfloat3 read = sample_table(&sampler, 1.0f - in.x / 80.0f, in.y / 80.0f).rgb;
        return (vfloat3){vabs(read.x), read.y, read.z};
    }
    return (vfloat3){gather(binding->code->table, to_int(vclamp(in.x / 20.0f, 0.0f, 3.0f))),
                     vf(uniforms->keywords & KEYWORD(FOG_LINEAR) ? 1.0f : 0.0f), vf(0.0f)};
}

static void color(const struct uniforms *uniforms, const struct fragment_group *group)
{
    const struct hand_binding *binding = uniforms->binding;
    if (binding->code->color == HAND_RUNAWAY)
        *group->invocation->runaway = uniforms->pass;
    while (binding->code->color == HAND_ENDLESS && !invocation_stopped(group->invocation))
        ;
    struct interpolator interpolator;
    interpolator_begin(&interpolator, group);
    for (int i = 0, at = 0; i < interpolator.vectors; i++, at += LANES) {
        vfloat3 rgb = color_of(uniforms, inputs_of(group, &interpolator, i));
        vstore(group->colors[0] + at, rgb.x);
        vstore(group->colors[1] + at, rgb.y);
        vstore(group->colors[2] + at, rgb.z);
        vstore(group->colors[3] + at, vf(1.0f));
    }
}

bool SIMD_NAME(hand_stages)(const struct program *program, const struct pass *pass, unsigned keywords,
                            struct stages *stages)
{
    (void)pass, (void)keywords;
    const struct hand_code *code = program->code;
    *stages = (struct stages){.code = code,
                              .bind = bind,
                              .space = POSITION_CLIP,
                              .varying_count = 2,
                              .position = position,
                              .varyings = varyings,
                              .coverage = code->perforates || code->writes_depth ? coverage : NULL,
                              .color = color,
                              .writes_depth = code->writes_depth};
    return true;
}
