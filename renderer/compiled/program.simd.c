/* A variant's routines as stages. */
#include "renderer/compiled/run.h"

#include <string.h>

/* What a half-float target holds. */
#define BRIGHTEST 65504.0f

_Static_assert((int)EXECUTOR_GROUP == GROUP_ITEMS && (int)SSA_MAX_VARYINGS <= MAX_VARYINGS, "groups differ");

KERNEL group_plane *input_planes(const struct invocation *invocation)
{
    return (group_plane *)invocation->scratch + SSA_FRAGMENT_OUTPUTS;
}

static bool run_stopped(void *context)
{
    return invocation_stopped(((const struct routine_run *)context)->invocation);
}

static void run_routine(struct routine_run run, enum ssa_routine_kind kind, int count, group_plane *outputs)
{
    const struct compiled_binding *binding = compiled_binding_of(run.uniforms);
    struct execution execution = {
        .words = binding->words,
        .inputs = *input_planes(run.invocation),
        .outputs = *outputs,
        .scratch = (group_plane *)run.invocation->scratch + compiled_plane_count(binding->variant),
        .count = count,
        .max_steps = run.uniforms->scene->max_shader_steps,
        .context = &run,
        .read = read_texture,
        .stopped = run_stopped,
    };
    if (executable_run(binding->variant->executable, kind, &execution) == EXECUTION_OUT_OF_STEPS)
        *run.invocation->runaway = run.uniforms->pass;
}

static void run_vertices(const struct uniforms *uniforms, const struct vertex_group *group,
                         enum ssa_routine_kind kind)
{
    const struct ssa_module *module = compiled_binding_of(uniforms)->variant->module;
    group_plane *clip = group->outputs;
    load_vertex_inputs(uniforms, kind, group, input_planes(group->invocation));
    run_routine((struct routine_run){uniforms, group->invocation, NULL}, kind, group->count, group->outputs);
    /* From OpenGL's clip space to ours. */
    float across = 0.5f * (float)uniforms->target->width, down = -0.5f * (float)uniforms->target->height;
    for (int at = 0; at < group->count && !module->plain_position; at += LANES) {
        vstore(clip[0] + at, vload(clip[0] + at) * across);
        vstore(clip[1] + at, vload(clip[1] + at) * down);
        vstore(clip[2] + at, (vload(clip[2] + at) - vload(clip[3] + at)) * 0.5f);
    }
}

static void position(const struct uniforms *uniforms, const struct vertex_group *group)
{
    run_vertices(uniforms, group, SSA_POSITION);
}

static void varyings(const struct uniforms *uniforms, const struct vertex_group *group)
{
    run_vertices(uniforms, group, SSA_VARYINGS);
}

/* Returns the routine's outputs, of which it has passed on the coverage. */
static group_plane *run_fragments(const struct uniforms *uniforms, const struct fragment_group *group,
                                  enum ssa_routine_kind kind)
{
    const struct ssa_module *module = compiled_binding_of(uniforms)->variant->module;
    group_plane *outputs = group->invocation->scratch;
    load_fragment_inputs(uniforms, kind, group, input_planes(group->invocation));
    run_routine((struct routine_run){uniforms, group->invocation, group}, kind, group->count, outputs);
    for (int at = 0; at < group->count && (module->discards || module->writes_depth); at += LANES) {
        vstore(group->kept + at, module->discards ? vload(outputs[SSA_OUT_KEPT] + at) : (vfloat)vi(-1));
        if (module->writes_depth)
            vstore(group->depths + at, saturate(vload(outputs[SSA_OUT_DEPTH] + at)) - 1.0f);
    }
    return outputs;
}

static void coverage(const struct uniforms *uniforms, const struct fragment_group *group)
{
    run_fragments(uniforms, group, SSA_COVERAGE);
}

/* A target's four outputs as it would hold them: 0 where one is NaN or was never written. */
KERNEL void store_target(const struct ssa_routine *routine, group_plane *outputs, int target, int count,
                         bool unit_alpha, float *const to[4])
{
    group_plane *from = outputs + 4 * target;
    for (int k = 0, slot = 4 * target; k < 4; k++, slot++)
        if (slot >= routine->output_count || routine->outputs[slot] == SSA_NONE)
            memset(from[k], 0, sizeof *from);
    float *const planes[4] = {to[0], to[1], to[2], to[3]};
    const vfloat lows[2] = {vf(-BRIGHTEST), vf(unit_alpha ? 0 : -BRIGHTEST)},
                 highs[2] = {vf(BRIGHTEST), vf(unit_alpha ? 1 : BRIGHTEST)};
    for (ptrdiff_t at = 0; at < count; at += LANES)
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            vfloat value = vload(from[k] + at);
            vstore(planes[k] + at,
                   pick(equal(value, value), vclamp(value, lows[k == 3], highs[k == 3]), 0.0f));
        }
}

static void color(const struct uniforms *uniforms, const struct fragment_group *group)
{
    const struct ssa_routine *routine = &compiled_binding_of(uniforms)->variant->module->routines[SSA_COLOR];
    group_plane *outputs = run_fragments(uniforms, group, SSA_COLOR);
    if (group->request == WANT_LIGHT ||
        (group->request == WANT_COLOR && uniforms->pass->light_mode == PASS_DEFERRED)) {
        for (int target = 0; target < SSA_TARGETS; target++) {
            group_plane *own = outputs + 4 * target;
            store_target(routine, outputs, target, group->count, false,
                         (float *[]){own[0], own[1], own[2], own[3]});
        }
        light_targets(uniforms, group, outputs);
        return;
    }
    int target = group->request >= WANT_GBUFFER ? (int)(group->request - WANT_GBUFFER) : 0;
    store_target(routine, outputs, target, group->count, state_blends(&uniforms->pass->state), group->colors);
}

static bool choose_stages(const struct program *program, const struct pass *pass, unsigned keywords,
                          struct stages *stages)
{
    (void)program;
    const struct compiled_variant *variant = pass->source->variant(pass->source, keywords);
    if (!variant)
        return false;
    const struct ssa_module *module = variant->module;
    bool covers = module->discards || module->writes_depth;
    *stages = (struct stages){
        .code = variant,
        .bind = compiled_bind,
        .space = module->plain_position ? POSITION_PLAIN : POSITION_CLIP,
        .varying_count = module->varying_count,
        .position = position,
        .varyings = varyings,
        .coverage = covers ? coverage : NULL,
        .color = color,
        .writes_depth = module->writes_depth,
        .color_covers = true,
        .takes_lights = true,
        .takes_shadows = variant->color_inputs.shadow >= 0 || pass->light_mode == PASS_DEFERRED ||
                         pass->light_mode == PASS_PREPASS_BASE,
        .alpha_is_data = true,
        .animated = covers || !module->plain_position,
    };
    return true;
}

const struct program SIMD_NAME(compiled_program) = {
    .name = "ShaderLab", .summary = "Compiled from source.", .choose_stages = choose_stages};
