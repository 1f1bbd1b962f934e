/* Builds a built-in shader's passes from its program's description and a mode. */
#include "renderer/programs/builtin.h"

static const struct {
    int queue;
    const char *render_type;
} mode_tags[] = {
    [MODE_OPAQUE] = {QUEUE_GEOMETRY, "Opaque"},
    [MODE_CUTOUT] = {QUEUE_ALPHA_TEST, "TransparentCutout"},
    [MODE_TRANSPARENT] = {QUEUE_TRANSPARENT, "Transparent"},
    [MODE_ADDITIVE] = {QUEUE_TRANSPARENT, "Transparent"},
};

enum mode shader_builtin_mode(const struct program *program, int queue)
{
    if (program->has_mode)
        return program->mode;
    return queue > QUEUE_LAST_OPAQUE   ? MODE_TRANSPARENT
           : queue >= QUEUE_ALPHA_TEST ? MODE_CUTOUT
                                       : MODE_OPAQUE;
}

int shader_builtin_queue(const struct program *program, enum mode mode)
{
    return program->queue ? program->queue : mode_tags[mode].queue;
}

const char *shader_builtin_render_type(const struct program *program, enum mode mode)
{
    return program->render_type ? program->render_type : mode_tags[mode].render_type;
}

struct render_state shader_builtin_state(const struct program *program, enum mode mode)
{
    struct render_state state = render_state_default();
    state.cull = program->cull;
    if (mode >= MODE_TRANSPARENT) {
        state.depth_write = false;
        state.color.source = BLEND_SRC_ALPHA;
        state.color.destination = mode == MODE_ADDITIVE ? BLEND_ONE : BLEND_ONE_MINUS_SRC_ALPHA;
        state.alpha.destination = BLEND_ONE_MINUS_SRC_ALPHA;
    }
    if (program->adjust_state)
        program->adjust_state(&state);
    return state;
}

struct render_state state_for_same_samples(struct render_state state)
{
    if (state.depth_write && state.depth_test != COMPARE_NEVER)
        state.depth_test = state.depth_test == COMPARE_LESS_EQUAL ? COMPARE_LESS_EQUAL : COMPARE_EQUAL;
    state.depth_write = false;
    /* The first pass may have changed what its stencil test read. */
    if (state.stencil.pass != STENCIL_KEEP)
        state.stencil.compare = state.stencil.pass == STENCIL_REPLACE ? COMPARE_EQUAL : COMPARE_ALWAYS;
    state.stencil.pass = state.stencil.fail = state.stencil.depth_fail = STENCIL_KEEP;
    return state;
}

static struct render_state added_light_state(struct render_state main)
{
    struct render_state state = state_for_same_samples(main);
    state.color.destination = BLEND_ONE;
    if (state.color.op == BLEND_SUB)
        state.color.op = BLEND_ADD;
    state.alpha = (struct blend){BLEND_ZERO, BLEND_ONE, BLEND_ADD};
    return state;
}

static struct pass variant(struct pass pass, enum light_mode light_mode, struct render_state state)
{
    pass.light_mode = light_mode;
    pass.state = state;
    return pass;
}

static int add_light_passes(struct pass main, bool solid, struct pass *passes)
{
    const struct render_state *state = &main.state;
    int count = 0;
    passes[count++] = variant(main, PASS_FORWARD_BASE, *state);
    if (!main.program->no_forward_add)
        passes[count++] = variant(main, PASS_FORWARD_ADD, added_light_state(*state));
    bool overwrites = state->color.source == BLEND_ONE && state->color.destination == BLEND_ZERO &&
                      (state->color_mask & MASK_RGB) == MASK_RGB && state->depth_write;
    if (solid && overwrites && !main.program->forward_only && !main.program->reads_grab) {
        struct render_state final = added_light_state(*state);
        final.color = state->color;
        final.alpha = state->alpha;
        passes[count++] = variant(main, PASS_DEFERRED, *state);
        passes[count++] = variant(main, PASS_PREPASS_BASE, *state);
        passes[count++] = variant(main, PASS_PREPASS_FINAL, final);
    }
    passes[count++] = variant(main, PASS_VERTEX, *state);
    passes[count++] = variant(main, PASS_VERTEX_LM, *state);
    passes[count++] = variant(main, PASS_VERTEX_LM_RGBM, *state);
    return count;
}

int shader_builtin_passes(const struct program *program, enum mode mode, const struct render_state *main,
                          const char *grab, struct pass passes[BUILTIN_MAX_PASSES])
{
    bool solid = mode <= MODE_CUTOUT;
    struct pass pass = {
        .program = program,
        .state = main ? *main : shader_builtin_state(program, mode),
        .cutout = mode == MODE_CUTOUT,
        .force_opaque = solid,
        .no_shadows = !solid,
    };
    int count = 0;
    if (program->reads_grab)
        passes[count++] = (struct pass){.grab = grab ? grab : ""};
    if (program->first_pass) {
        passes[count] = pass;
        passes[count].program = program_find(program->first_pass);
        passes[count].state = shader_builtin_state(passes[count].program, mode);
        count++;
    }
    if (program->lit)
        count += add_light_passes(pass, solid, passes + count);
    else
        passes[count++] = pass;
    if (solid && !program->no_shadow_caster) {
        struct render_state caster = render_state_default();
        caster.cull = pass.state.cull;
        passes[count++] = variant(pass, PASS_SHADOW_CASTER, caster);
    }
    return count;
}
