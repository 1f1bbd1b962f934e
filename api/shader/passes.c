#include "api/shader/passes.h"
#include "renderer/programs/builtin.h"

bool passes_of_builtin(struct pass_list *list, const struct program *program, enum mode mode,
                       const struct render_state *state)
{
    struct pass passes[BUILTIN_MAX_PASSES];
    list->count = shader_builtin_passes(program, mode, state, list->spec->grab, passes);
    list->passes = ARENA_NEW(list->context->arena, struct pass, (size_t)list->count);
    for (int i = 0; list->passes && i < list->count; i++) {
        list->passes[i] = passes[i];
        list->passes[i].index = i;
        list->passes[i].turns_back_faces = list->spec->two_sided && passes[i].state.cull == CULL_OFF;
        /* What a model calls unlit is a finished colour. */
        list->passes[i].unmapped = list->spec->preset_program == program && !program->lit;
    }
    return list->passes != NULL;
}

static bool is_caster(const struct pass *pass)
{
    return !pass->grab && pass->light_mode == PASS_SHADOW_CASTER;
}

static bool add_pass(struct pass_list *list, const struct shader_pass *origin, int index)
{
    list->overrides[list->count] = origin->overrides;
    struct pass *pass = &list->passes[list->count++];
    *pass = origin->pass;
    pass->name = origin->name;
    pass->index = index;
    return !origin->specialize || origin->specialize(origin, list->spec, pass);
}

/* A built-in fallback with no mode of its own casts what the shader's passes draw. */
static void borrow_builtin_caster(struct pass_list *list, const struct shader *shader)
{
    int mode =
        shader->mode != MODE_UNSET ? shader->mode : (int)shader_builtin_mode(shader->program, QUEUE_GEOMETRY);
    for (int i = 0; shader->mode == MODE_UNSET && mode == MODE_OPAQUE && i < list->count; i++)
        mode = list->passes[i].cutout ? MODE_CUTOUT : mode;
    struct pass passes[BUILTIN_MAX_PASSES];
    int count = shader_builtin_passes(shader->program, mode, NULL, NULL, passes);
    passes[count - 1].index = -1;
    if (is_caster(&passes[count - 1]))
        list->passes[list->count++] = passes[count - 1];
}

static bool borrow_caster(struct pass_list *list, const struct shader *fallback)
{
    for (int i = 0; i < list->count; i++)
        if (is_caster(&list->passes[i]))
            return true;
    for (; fallback && !fallback->program; fallback = fallback->fallback)
        for (int i = 0; i < fallback->subshaders->pass_count; i++)
            if (is_caster(&fallback->subshaders->passes[i].pass))
                return add_pass(list, &fallback->subshaders->passes[i], -1);
    if (fallback)
        borrow_builtin_caster(list, fallback);
    return true;
}

static bool asks_for_cutout(const struct value_source *source, const struct pass *pass)
{
    const struct property *cutoff =
        source && !pass->grab ? program_find_role(pass->program, PROPERTY_CUTOFF) : NULL;
    return cutoff && source->has(source, cutoff->name);
}

bool passes_of_subshader(struct pass_list *list, const struct shader *shader,
                         const struct subshader *subshader)
{
    size_t room = (size_t)subshader->pass_count + 1;
    list->passes = ARENA_NEW(list->context->arena, struct pass, room);
    list->overrides = ARENA_NEW(list->context->arena, const struct value_source *, room);
    if (!list->passes || !list->overrides)
        return false;
    bool two_sided = list->spec->two_sided;
    for (int i = 0; i < subshader->pass_count; i++) {
        const struct shader_pass *origin = &subshader->passes[i];
        struct pass *pass = &list->passes[list->count];
        if (origin->is_unused)
            continue;
        if (!add_pass(list, origin, i))
            return false;
        pass->cutout |= !origin->cutout_given && asks_for_cutout(list->spec->properties, pass);
        pass->force_opaque |= pass->cutout && pass->state.color.source == BLEND_ONE &&
                              pass->state.color.destination == BLEND_ZERO;
        two_sided &= !origin->cull_given;
    }
    if (!borrow_caster(list, shader->fallback))
        return false;
    for (int i = 0; two_sided && i < list->count && !list->passes[i].source; i++) {
        list->passes[i].state.cull = CULL_OFF;
        list->passes[i].turns_back_faces = true;
    }
    return true;
}

static bool is_main_light_pass(const struct pass *pass)
{
    return !pass->grab && pass->light_mode != PASS_ALWAYS && pass->light_mode != PASS_FORWARD_ADD &&
           pass->light_mode != PASS_SHADOW_CASTER && pass->light_mode != PASS_PREPASS_FINAL;
}

/* The main passes are the first of each path, or else the first that writes colour. Passes that add to them
 * or cast their shadow must draw the same faces. */
bool passes_override_state(struct pass_list *list, const struct state_override *override)
{
    bool lit = false, done = false, whole = true;
    for (int i = 0; i < list->count; i++)
        lit |= is_main_light_pass(&list->passes[i]);
    for (struct pass *pass = list->passes; pass < list->passes + list->count; pass++) {
        if (lit ? is_main_light_pass(pass)
                : !done && !pass->grab && !is_caster(pass) && pass->state.color_mask) {
            whole &= state_override_apply(override, &pass->state);
            done = true;
        } else if (pass->light_mode != PASS_ALWAYS && override->parts & STATE_CULL) {
            pass->state.cull = override->state.cull;
        }
    }
    return whole;
}

static const struct value_source *overrides_of(const struct pass_list *list, int index)
{
    return list->overrides ? list->overrides[index] : NULL;
}

static bool same_sources(const struct pass_list *list, int one, int other)
{
    return list->passes[one].program == list->passes[other].program &&
           overrides_of(list, one) == overrides_of(list, other);
}

/* Whether any pass that shares this one's values uses alpha. One that does not blend still writes it into a
 * picture that keeps it. */
static bool uses_alpha(const struct pass_list *list, int index)
{
    for (int i = 0; i < list->count; i++) {
        const struct pass *pass = &list->passes[i];
        bool writes_alpha = list->context->keeps_alpha && !pass->force_opaque && !is_caster(pass) &&
                            blend_is(pass->state.color, BLEND_ONE, BLEND_ZERO) &&
                            pass->state.color_mask & MASK_A;
        if (same_sources(list, i, index) && (pass_uses_alpha(pass) || writes_alpha))
            return true;
    }
    return false;
}

static const union value *create_values(const struct pass_list *list, int index)
{
    const struct material_spec *spec = list->spec;
    const struct program *program = list->passes[index].program;
    const struct value_source *sources[] = {spec->properties, overrides_of(list, index)};
    if (spec->preset_program == program && !sources[0] && !sources[1])
        return spec->preset_values;
    union value *values = values_create(program, list->context->linear, list->context->arena);
    if (!values)
        return NULL;
    const struct property *property;
    for (int i = 0; spec->preset_program && (property = program_property(spec->preset_program, i)); i++)
        values_set(program, values, property, spec->preset_values[i]);
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (sources[i] && !sources[i]->apply(sources[i], program, uses_alpha(list, index), values))
            return NULL;
    return values;
}

/* The renderer fuses passes only if they share one array, so equal values are never kept twice. */
static const union value *find_values(const struct pass_list *list, int index)
{
    const struct pass *passes = list->passes;
    for (int i = 0; i < index; i++)
        if (same_sources(list, i, index))
            return passes[i].values;
    const union value *values = create_values(list, index);
    for (int i = 0; values && i < index; i++)
        if (passes[i].program == passes[index].program &&
            values_equal(passes[i].program, passes[i].values, values))
            return passes[i].values;
    return values;
}

bool passes_bind_values(struct pass_list *list, struct material *material)
{
    for (int i = 0; i < list->count; i++)
        if (!list->passes[i].grab && !list->passes[i].source &&
            !(list->passes[i].values = find_values(list, i)))
            return false;
    material->passes = list->passes;
    material->pass_count = list->count;
    return true;
}
