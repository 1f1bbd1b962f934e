#include "api/shader/material.h"
#include "renderer/programs/builtin.h"

#include "api/shader/passes.h"

static const char *material_tag(const struct material_spec *spec, const char *name)
{
    const char *value = tags_find(spec->tags, name);
    return value ? value : shader_tag(spec->shader, name);
}

/* Settles the mode, the queue and the render type, each of which the others may imply. */
static void settle_builtin(const struct shader *shader, struct built_material *built)
{
    const struct program *program = shader->program;
    struct material *material = &built->material;
    int mode = built->spec.mode != MODE_UNSET ? built->spec.mode : shader->mode;
    int queue = material->queue != QUEUE_UNSET ? material->queue : shader_builtin_queue(program, MODE_OPAQUE);
    built->mode = mode != MODE_UNSET ? (enum mode)mode : shader_builtin_mode(program, queue);
    if (material->queue == QUEUE_UNSET)
        material->queue = shader_builtin_queue(program, built->mode);
    if (!material->render_type)
        material->render_type = shader_builtin_render_type(program, built->mode);
}

static struct render_state builtin_state(const struct program *program, enum mode mode, bool culls_nothing)
{
    struct render_state state = shader_builtin_state(program, mode);
    state.cull = culls_nothing && state.cull == CULL_BACK ? CULL_OFF : state.cull;
    return state;
}

static bool list_builtin(const struct shader *shader, struct built_material *built, struct pass_list *list)
{
    settle_builtin(shader, built);
    struct render_state state = builtin_state(shader->program, built->mode, built->spec.two_sided);
    built->dropped_blend_op = !state_override_apply(&built->spec.state, &state);
    built->culls_nothing = state.cull == CULL_OFF;
    return passes_of_builtin(list, shader->program, built->mode, &state);
}

static bool list_own(const struct shader *shader, struct built_material *built, struct pass_list *list)
{
    if (built->material.queue == QUEUE_UNSET)
        built->material.queue = QUEUE_GEOMETRY;
    built->mode = shader_builtin_mode(&(struct program){0}, built->material.queue);
    built->culls_nothing = built->spec.two_sided;
    if (!passes_of_subshader(list, shader, shader->subshaders))
        return false;
    built->dropped_blend_op = !passes_override_state(list, &built->spec.state);
    return true;
}

bool material_build(const struct material_context *context, const struct material_spec *spec,
                    struct built_material *built)
{
    *built = (struct built_material){
        .material = {.name = spec->name,
                     .render_type = material_tag(spec, "RenderType"),
                     .queue = spec->queue != QUEUE_UNSET ? spec->queue : shader_queue(spec->shader),
                     .no_shadow_casting = tag_matches(material_tag(spec, "ForceNoShadowCasting"), "True")},
        .spec = *spec,
    };
    built->spec.two_sided &= !(spec->state.parts & STATE_CULL);
    const struct shader *drawn = shader_drawn(spec->shader);
    struct pass_list list = {.context = context, .spec = &built->spec};
    return (drawn->program ? list_builtin(drawn, built, &list) : list_own(drawn, built, &list)) &&
           passes_bind_values(&list, &built->material);
}

/* Leaves the list empty if nothing matches. A built-in shader stands for one subshader in each mode. */
static bool list_replacement(const struct built_material *original, const struct shader *shader,
                             const char *tag, struct pass_list *list)
{
    bool by_type = tag_matches(tag, "RenderType");
    const char *wanted = by_type ? original->material.render_type
                         : tag   ? material_tag(&original->spec, tag)
                                 : NULL;
    const struct subshader *subshader = shader_choose_subshader(&shader, tag, wanted);
    if (subshader)
        return passes_of_subshader(list, shader, subshader);
    if (!shader)
        return true;
    const struct program *program = shader->program;
    enum mode mode = shader->mode != MODE_UNSET ? (enum mode)shader->mode
                     : program->has_mode        ? program->mode
                                                : original->mode;
    if (tag && !(by_type && tag_matches(wanted, shader_builtin_render_type(program, mode))))
        return true;
    struct render_state state = builtin_state(program, mode, original->culls_nothing);
    return passes_of_builtin(list, program, mode, &state);
}

bool material_replace(const struct material_context *context, const struct built_material *original,
                      const struct shader *shader, const char *tag, struct built_material *replaced)
{
    *replaced = *original;
    replaced->spec.shader = shader;
    replaced->spec.original = original;
    struct pass_list list = {.context = context, .spec = &replaced->spec};
    return list_replacement(original, shader, tag, &list) && passes_bind_values(&list, &replaced->material);
}
