#include "api/source/passes.h"

#include "api/source/uniforms.h"
#include "api/source/variants.h"
#include "renderer/compiled/compiled.h"

#include <stdlib.h>

/* On the heap, since it is made as a frame is planned. */
struct drawn_variant {
    struct drawn_variant *next;
    unsigned keywords;
    const struct shared_variant *shared;
    struct compiled_variant *variant;
};

struct material_pass {
    struct pass_source source; /* first, so that the renderer's pointer leads back here */
    const struct source_pass *origin;
    const struct material_spec *spec;
    unsigned engine_keywords; /* those that matter to it */
    struct drawn_variant *drawn;
};

/* One name's value, which may lie in here. */
struct lookup {
    struct uniform_value value;
    double room[4];
    bool is_default, is_global;
};

/* A built-in material's tiling is for a v that runs downwards. */
static bool inherit(const struct pass *pass, const char *name, struct lookup *found)
{
    bool is_tiling;
    int index = pass->values ? program_find_key(pass->program, name, &is_tiling) : -1;
    if (index < 0)
        return false;
    const struct property *property = program_property(pass->program, index);
    const union value *value = &pass->values[index];
    const float(*transform)[3] = value->sampler.transform;
    vec4 numbers = is_tiling ? (vec4){transform[0][0], transform[1][1], transform[0][2],
                                      1 - transform[1][1] - transform[1][2]}
                             : value->vector;
    found->value = (struct uniform_value){.kind = UNIFORM_NUMBERS, .numbers = found->room, .count = 4};
    memcpy(found->room, (double[]){numbers.x, numbers.y, numbers.z, numbers.w}, sizeof found->room);
    if (property->type <= PROPERTY_INTEGER)
        found->value.count = 1;
    if (property_is_texture(property) && !is_tiling) {
        found->value = (struct uniform_value){.kind = UNIFORM_TEXTURE,
                                              .is_cube = property->type == PROPERTY_CUBEMAP,
                                              .sampler = value->sampler};
        if (property->type == PROPERTY_NORMAL_MAP)
            found->value.sampler.constant.w = 1;
    }
    return true;
}

static bool find_default(const struct shader *shader, const char *name, struct lookup *found)
{
    const struct lab_property *property = shader->source ? source_property(shader->source, name) : NULL;
    if (property)
        found->value = uniform_default(property, shader->source->set->linear, found->room);
    return found->is_default = property != NULL;
}

/* As in Unity, a property of the material's hides a global even where it is left at its default. */
static bool find_value(const struct material_spec *spec, const struct source_shader *owner, const char *name,
                       struct lookup *found)
{
    const struct built_material *original = spec->original;
    found->is_default = found->is_global = false;
    if (original && original->material.pass_count) {
        const struct pass *passes = original->material.passes;
        for (int i = 0; i < original->material.pass_count; i++)
            if (!passes[i].grab && passes[i].light_mode != PASS_SHADOW_CASTER &&
                inherit(&passes[i], name, found))
                return true;
    }
    struct uniform_value *given = uniform_values_find(spec->uniforms, name);
    if (!given && ((original && find_default(original->spec.shader, name, found)) ||
                   find_default(spec->shader, name, found)))
        return true;
    if (!given && (given = uniform_values_find(owner->set->globals, name)))
        found->is_global = given->was_declared = true;
    if (given)
        found->value = *given;
    return given || find_default(&owner->shader, name, found);
}

/* With no variable, a texture is wanted. A material's own values were checked as they were read. */
static bool check_global(const struct material_pass *pass, const struct lookup *found,
                         const struct ssa_variable *variable)
{
    const struct uniform_value *value = &found->value;
    if (!found->is_global || value->kind == UNIFORM_UNREAD)
        return true;
    const struct uniform_values *globals = pass->origin->owner->set->globals;
    char expected[96] = "a texture";
    bool fits =
        variable ? uniform_fits(value, variable, expected, sizeof expected) && value->kind == UNIFORM_NUMBERS
                 : value->kind == UNIFORM_TEXTURE;
    return fits || globals->refuse(globals->context, value->name, expected);
}

static bool give_values(const struct material_pass *pass, const struct ssa_module *module,
                        struct compiled_variant *variant)
{
    struct lookup found;
    for (int i = 0; i < module->variable_count; i++) {
        const struct ssa_variable *variable = &module->variables[i];
        if (variable->offset < 0 || !find_value(pass->spec, pass->origin->owner, variable->name, &found))
            continue;
        if (!check_global(pass, &found, variable))
            return false;
        if (found.value.kind == UNIFORM_NUMBERS && !(found.is_default && compiled_engine_has(variable->name)))
            uniform_store(&found.value, variable, compiled_variant_words(variant, i));
    }
    for (int i = 0; i < module->texture_count; i++) {
        if (!find_value(pass->spec, pass->origin->owner, module->textures[i].name, &found))
            continue;
        if (!check_global(pass, &found, NULL))
            return false;
        if (found.value.kind == UNIFORM_TEXTURE &&
            (!found.value.sampler.texture || found.value.is_cube == module->textures[i].is_cube))
            compiled_variant_set_texture(variant, i, &found.value.sampler, found.is_default);
    }
    return true;
}

static struct compiled_variant *create_variant(const struct material_pass *pass,
                                               const struct shared_variant *shared)
{
    for (const struct drawn_variant *drawn = pass->drawn; drawn; drawn = drawn->next)
        if (drawn->shared == shared)
            return drawn->variant;
    struct load *load = pass->origin->owner->set->load;
    size_t size_bytes;
    struct compiled_variant *variant =
        load_own(load, compiled_variant_create(shared->module, shared->executable, &size_bytes), free);
    if (!variant || !load_reserve(load, size_bytes + sizeof *pass->drawn))
        return NULL;
    return give_values(pass, shared->module, variant) ? variant : NULL;
}

/* A shader's properties turn on keywords of their own, so one that is not the material's has its defaults. */
static bool choose_variant(const struct material_pass *pass, unsigned engine, struct lab_variant *variant)
{
    const struct source_shader *owner = pass->origin->owner;
    const struct uniform_values *uniforms = pass->spec->uniforms;
    const struct shader *own = pass->spec->original ? pass->spec->original->spec.shader : pass->spec->shader;
    struct lab_keywords keywords = {uniforms ? uniforms->keywords : NULL,
                                    uniforms ? uniforms->keyword_count : 0, engine, !owner->set->linear};
    int extra = own->source == owner ? 0 : owner->lab->property_count;
    const char **names = extra ? calloc((size_t)keywords.count + extra, sizeof *names) : NULL;
    if (extra && !names)
        return problem_out_of_memory(owner->set->load->problem);
    if (names && keywords.count)
        memcpy(names, keywords.names, (size_t)keywords.count * sizeof *names);
    for (int i = 0; i < extra; i++) {
        const struct lab_property *property = &owner->lab->properties[i];
        struct lookup found;
        if (property->keyword_count && find_value(pass->spec, owner, property->name, &found) &&
            found.value.count)
            names[keywords.count++] = lab_property_keyword(property, (float)found.value.numbers[0]);
    }
    keywords.names = names ? names : keywords.names;
    lab_variant_choose(variant, pass->origin->lab->program, &keywords);
    free(names);
    return true;
}

static const struct compiled_variant *variant_for(struct pass_source *source, unsigned keywords)
{
    struct material_pass *pass = (struct material_pass *)source;
    keywords &= pass->engine_keywords;
    for (const struct drawn_variant *drawn = pass->drawn; drawn; drawn = drawn->next)
        if (drawn->keywords == keywords)
            return drawn->variant;
    struct load *load = pass->origin->owner->set->load;
    struct lab_variant chosen;
    const struct shared_variant *shared =
        load->problem->fault == FAULT_NONE && choose_variant(pass, keywords, &chosen)
            ? source_variant(pass->origin, &chosen)
            : NULL;
    struct compiled_variant *variant = shared ? create_variant(pass, shared) : NULL;
    struct drawn_variant *drawn = variant ? load_own(load, malloc(sizeof *drawn), free) : NULL;
    if (!drawn)
        return NULL;
    *drawn = (struct drawn_variant){pass->drawn, keywords, shared, variant};
    pass->drawn = drawn;
    return variant;
}

static bool find_number(void *context, const char *name, float *number)
{
    const struct material_pass *pass = context;
    struct lookup found;
    if (!find_value(pass->spec, pass->origin->owner, name, &found) ||
        !check_global(pass, &found, &(struct ssa_variable){.rows = 1, .columns = 1}) || !found.value.count)
        return false;
    *number = (float)found.value.numbers[0];
    return true;
}

static struct render_state resolve_state(const struct source_pass *origin, const struct material_spec *spec)
{
    return lab_state_resolve(&origin->lab->state, find_number,
                             &(struct material_pass){.origin = origin, .spec = spec});
}

static bool specialize(const struct shader_pass *self, const struct material_spec *spec, struct pass *copy)
{
    const struct source_pass *origin = self->source;
    struct material_pass *pass = LOAD_NEW(origin->owner->set->load, struct material_pass, 1);
    if (!pass)
        return false;
    *pass = (struct material_pass){
        {variant_for}, origin, spec, lab_program_engine_keywords(origin->lab->program), NULL};
    copy->source = &pass->source;
    copy->state = resolve_state(origin, spec);
    return origin->owner->set->load->problem->fault == FAULT_NONE;
}

struct shader_pass source_pass_model(const struct source_pass *pass)
{
    const struct lab_pass *lab = pass->lab;
    struct shader_pass model = {.name = lab->name,
                                .is_unused = lab->is_unused,
                                .cutout_given = true,
                                .cull_given = true,
                                .source = pass};
    if (lab->kind == LAB_GRAB) {
        model.pass.grab = lab->grab;
    } else {
        model.pass.program = compiled_program(pass->owner->set->load->work->simd);
        model.pass.light_mode = lab->light_mode;
        model.specialize = specialize;
    }
    return model;
}

bool source_uses_alpha(const struct material_spec *spec)
{
    const struct shader *drawn = shader_drawn(spec->shader);
    const char *type = tags_find(spec->tags, "RenderType");
    int queue = spec->queue != QUEUE_UNSET ? spec->queue : shader_queue(spec->shader);
    bool uses = tag_matches(type ? type : shader_tag(spec->shader, "RenderType"), "TransparentCutout") ||
                (queue >= QUEUE_ALPHA_TEST && queue <= QUEUE_LAST_OPAQUE) ||
                (drawn->source && source_property(drawn->source, "_Cutoff"));
    for (int i = 0; !uses && drawn->source && i < drawn->subshaders->pass_count; i++) {
        const struct shader_pass *pass = &drawn->subshaders->passes[i];
        if (!pass->specialize || pass->is_unused)
            continue;
        struct render_state state = resolve_state(pass->source, spec);
        state_override_apply(&spec->state, &state);
        uses = state.color.source == BLEND_SRC_ALPHA || state.alpha_to_mask;
    }
    return uses;
}

bool source_pass_variant(const struct pass *pass, unsigned keywords, struct lab_variant *variant)
{
    const struct material_pass *own = (const struct material_pass *)pass->source;
    return choose_variant(own, keywords & own->engine_keywords, variant);
}

const struct source_pass *source_of_pass(const struct pass *pass)
{
    return pass->source ? ((const struct material_pass *)pass->source)->origin : NULL;
}
