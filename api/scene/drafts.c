#include "api/scene/drafts.h"

#include "api/scene/state.h"
#include "api/scene/values.h"

#include <string.h>

bool draft_builtin(struct scene_reading *reading, const struct program *program, enum mode mode,
                   const struct render_state *state, const char *grab, struct draft *draft)
{
    struct pass passes[BUILTIN_MAX_PASSES];
    draft->count = shader_builtin_passes(program, mode, state, grab, passes);
    draft->passes = LOAD_NEW(reading->load, struct pass, (size_t)draft->count);
    return draft->passes && memcpy(draft->passes, passes, (size_t)draft->count * sizeof *passes);
}

static bool is_caster(const struct pass *pass)
{
    return !pass->grab && pass->light_mode == PASS_SHADOW_CASTER;
}

/* A built-in fallback with no mode of its own casts what the shader's passes draw. */
static void borrow_builtin_caster(const struct shader *shader, struct draft *draft)
{
    int mode =
        shader->mode != MODE_UNSET ? shader->mode : (int)shader_builtin_mode(shader->program, QUEUE_GEOMETRY);
    for (int i = 0; shader->mode == MODE_UNSET && mode == MODE_OPAQUE && i < draft->count; i++)
        mode = draft->passes[i].cutout ? MODE_CUTOUT : mode;
    struct pass passes[BUILTIN_MAX_PASSES];
    int count = shader_builtin_passes(shader->program, mode, NULL, NULL, passes);
    if (is_caster(&passes[count - 1]))
        draft->passes[draft->count++] = passes[count - 1];
}

static void borrow_caster(const struct shader *fallback, struct draft *draft)
{
    for (int i = 0; i < draft->count; i++)
        if (is_caster(&draft->passes[i]))
            return;
    for (; fallback && !fallback->program; fallback = fallback->fallback) {
        const struct subshader *subshader = fallback->subshaders;
        for (int i = 0; i < subshader->pass_count; i++)
            if (is_caster(&subshader->passes[i].pass)) {
                draft->caster_origin = &subshader->passes[i];
                draft->passes[draft->count++] = subshader->passes[i].pass;
                return;
            }
    }
    if (fallback)
        borrow_builtin_caster(fallback, draft);
}

bool draft_own(struct scene_reading *reading, const struct shader *shader, const struct subshader *subshader,
               const struct paint *paint, struct draft *draft)
{
    draft->passes = LOAD_NEW(reading->load, struct pass, (size_t)subshader->pass_count + 1);
    if (!draft->passes)
        return false;
    draft->origins = subshader->passes;
    draft->count = draft->origin_count = subshader->pass_count;
    bool has_cutoff = paint->properties && node_has(paint->properties, "_Cutoff");
    for (int i = 0; i < draft->count; i++) {
        struct pass *pass = &draft->passes[i];
        *pass = subshader->passes[i].pass;
        pass->cutout |= has_cutoff && !subshader->passes[i].cutout_given;
        pass->force_opaque = pass->cutout && pass->state.color.source == BLEND_ONE &&
                             pass->state.color.destination == BLEND_ZERO;
    }
    borrow_caster(shader->fallback, draft);
    return true;
}

static bool is_main_light_pass(const struct pass *pass)
{
    return !pass->grab && pass->light_mode != PASS_ALWAYS && pass->light_mode != PASS_FORWARD_ADD &&
           pass->light_mode != PASS_SHADOW_CASTER && pass->light_mode != PASS_PREPASS_FINAL;
}

/* The main passes are the first of each path, or else the first that writes colour. Passes that add to them
 * or cast their shadow must draw the same faces. */
bool draft_override_state(const struct node *node, struct draft *draft)
{
    struct render_state given = render_state_default();
    bool lit = false, done = false;
    if (!state_override(node, &given))
        return false;
    for (int i = 0; i < draft->count; i++)
        lit |= is_main_light_pass(&draft->passes[i]);
    for (struct pass *pass = draft->passes; pass < draft->passes + draft->count; pass++) {
        if (lit ? is_main_light_pass(pass)
                : !done && !pass->grab && !is_caster(pass) && pass->state.color_mask)
            done = state_override(node, &pass->state);
        else if (pass->light_mode != PASS_ALWAYS && node_has(node, "cull"))
            pass->state.cull = given.cull;
    }
    return true;
}

static const struct node *overrides_of(const struct draft *draft, int index)
{
    const struct scene_pass *origin =
        index < draft->origin_count ? &draft->origins[index] : draft->caster_origin;
    return origin ? origin->properties : NULL;
}

static const union value *create_values(struct scene_reading *reading, const struct paint *paint,
                                        const struct pass *pass, const struct node *overrides)
{
    const struct program *program = pass->program;
    if (paint->preset.program == program && !overrides)
        return paint->preset.values;
    union value *values = values_create(reading, program);
    if (values && paint->preset.program)
        values_copy(paint->preset.program, paint->preset.values, program, values);
    if (!values || (paint->properties && !values_apply(reading, paint->properties, pass, values)))
        return NULL;
    return !overrides || values_apply(reading, overrides, pass, values) ? values : NULL;
}

/* The renderer fuses passes only if they share one array, so equal values are never kept twice. */
static bool bind_values(struct scene_reading *reading, const struct paint *paint, struct draft *draft,
                        int index)
{
    struct pass *passes = draft->passes, *pass = &passes[index];
    const struct node *overrides = overrides_of(draft, index);
    for (int i = 0; i < index; i++)
        if (passes[i].program == pass->program && overrides_of(draft, i) == overrides &&
            pass_uses_alpha(&passes[i]) == pass_uses_alpha(pass))
            return (pass->values = passes[i].values);
    if (!(pass->values = create_values(reading, paint, pass, overrides)))
        return false;
    for (int i = 0; i < index; i++)
        if (passes[i].program == pass->program && values_equal(pass->program, passes[i].values, pass->values))
            return (pass->values = passes[i].values);
    return true;
}

bool draft_finish(struct scene_reading *reading, struct draft *draft, struct paint *paint)
{
    for (int i = 0; i < draft->count; i++)
        if (!draft->passes[i].grab && !bind_values(reading, paint, draft, i))
            return false;
    paint->material.passes = draft->passes;
    paint->material.pass_count = draft->count;
    return true;
}
