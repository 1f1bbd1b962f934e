#include "api/source/declarations.h"

#include "api/source/variants.h"
#include "renderer/scene/keywords.h"

#include <search.h>
#include <stdlib.h>

/* The first is what most draws have. Together they have every keyword of the engine's. */
static const unsigned situations[] = {
    KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTPROBE_SH),
    KEYWORD(DIRECTIONAL) | KEYWORD(SHADOWS_SCREEN) | KEYWORD(VERTEXLIGHT_ON) | KEYWORD(FOG_LINEAR) |
        KEYWORD(UNITY_HDR_ON),
    KEYWORD(DIRECTIONAL_COOKIE) | KEYWORD(LIGHTMAP_ON) | KEYWORD(FOG_EXP),
    KEYWORD(POINT) | KEYWORD(SHADOWS_CUBE) | KEYWORD(FOG_EXP2),
    KEYWORD(POINT_COOKIE),
    KEYWORD(SPOT) | KEYWORD(SHADOWS_DEPTH) | KEYWORD(SHADOWS_SOFT),
};

static const struct ssa_variable one_number = {.rows = 1, .columns = 1},
                                 one_vector = {.rows = 1, .columns = 4};

struct named {
    const char *name;
    struct declaration declaration;
};

struct tried {
    uint8_t key[LAB_DIGEST_BYTES];
};

struct declarations {
    void *names, *tried; /* tsearch trees */
    bool exhausted;      /* all that does not depend on a material has been tried */
    struct problem *fault;
};

static int compare_named(const void *a, const void *b)
{
    return strcmp(((const struct named *)a)->name, ((const struct named *)b)->name);
}

static int compare_tried(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct tried));
}

static void forget(void *item)
{
    struct declarations *declarations = item;
    load_destroy_tree(declarations->names);
    load_destroy_tree(declarations->tried);
}

/* Steps through the source passes of a shader: all of its own, and then the caster that it may borrow. */
struct walk {
    const struct shader *shader, *drawn;
    int subshader, pass;
};

static struct walk walk_start(const struct shader *shader)
{
    return (struct walk){.shader = shader_drawn(shader), .drawn = shader_drawn(shader)};
}

static const struct source_pass *walk_next(struct walk *walk)
{
    while (walk->shader) {
        const struct shader *shader = walk->shader;
        if (!shader->source || walk->subshader == shader->subshader_count) {
            *walk = (struct walk){.shader = shader->fallback, .drawn = walk->drawn};
        } else if (walk->pass == shader->subshaders[walk->subshader].pass_count) {
            walk->subshader++;
            walk->pass = 0;
        } else {
            const struct shader_pass *pass = &shader->subshaders[walk->subshader].passes[walk->pass++];
            bool borrowed = shader != walk->drawn;
            if (!pass->specialize || pass->is_unused ||
                (borrowed && pass->pass.light_mode != PASS_SHADOW_CASTER))
                continue;
            walk->shader = borrowed ? NULL : shader;
            return pass->source;
        }
    }
    return NULL;
}

#define FOR_EACH_SOURCE_PASS(pass, walk) \
    for (const struct source_pass *(pass); ((pass) = walk_next(&(walk)));)

/* A property of the pass's own shader says more than the code does. */
static bool declare(struct declarations *declarations, const struct source_pass *pass, const char *name,
                    struct declaration declaration)
{
    struct load *load = pass->owner->set->load;
    if (tfind(&(struct named){.name = name}, &declarations->names, compare_named))
        return true;
    const struct lab_property *property = source_property(pass->owner, name);
    struct named *named = LOAD_NEW(load, struct named, 1);
    if (!named)
        return false;
    *named = (struct named){name, property ? (struct declaration){.property = property} : declaration};
    return tsearch(named, &declarations->names, compare_named) || load_failed(load);
}

static bool declare_all(struct declarations *declarations, const struct source_pass *pass,
                        const struct ssa_module *module)
{
    bool whole = true;
    for (int i = 0; whole && i < module->variable_count; i++)
        whole = declare(declarations, pass, module->variables[i].name,
                        (struct declaration){.variable = &module->variables[i]});
    for (int i = 0; whole && i < module->texture_count; i++)
        whole = declare(declarations, pass, module->textures[i].name,
                        (struct declaration){.texture = &module->textures[i]});
    for (int i = 0; whole && i < LAB_STATE_SLOTS; i++) {
        const char *name = pass->lab->state.values[i].property;
        whole = !name || declare(declarations, pass, name, (struct declaration){.variable = &one_number});
    }
    return whole;
}

/* A fault in a variant that may never be drawn is kept, for when no other has the name. */
static bool try_variant(struct declarations *declarations, const struct source_pass *pass,
                        struct lab_keywords keywords, bool is_likely)
{
    struct load *load = pass->owner->set->load;
    struct lab_variant variant;
    struct tried key;
    keywords.gamma = !pass->owner->set->linear;
    lab_variant_choose(&variant, pass->lab->program, &keywords);
    lab_variant_key(&variant, key.key);
    if (tfind(&key, &declarations->tried, compare_tried))
        return true;
    struct tried *tried = LOAD_NEW(load, struct tried, 1);
    if (!tried || !tsearch(memcpy(tried, &key, sizeof key), &declarations->tried, compare_tried))
        return load_failed(load);
    const struct shared_variant *shared = source_variant(pass, &variant);
    if (shared)
        return declare_all(declarations, pass, shared->module);
    if (load->problem->fault != FAULT_BAD_SHADER)
        return false;
    if (is_likely && !declarations->fault && (declarations->fault = LOAD_NEW(load, struct problem, 1)))
        *declarations->fault = *load->problem;
    *load->problem = (struct problem){0};
    return true;
}

static bool recall(const struct declarations *declarations, const char *name, struct declaration *found)
{
    struct named **named = tfind(&(struct named){.name = name}, &declarations->names, compare_named);
    if (named)
        *found = (*named)->declaration;
    return named != NULL;
}

static bool search(struct declarations *declarations, const struct shader *shader,
                   struct lab_keywords keywords, const char *name, struct declaration *found)
{
    for (size_t i = 0; i < COUNT_OF(situations) && (keywords.count || !declarations->exhausted); i++) {
        struct walk walk = walk_start(shader);
        keywords.engine = situations[i];
        FOR_EACH_SOURCE_PASS(pass, walk) {
            if (!try_variant(declarations, pass, keywords, i == 0))
                return false;
            if (recall(declarations, name, found))
                return true;
        }
    }
    struct walk walk = walk_start(shader);
    FOR_EACH_SOURCE_PASS(pass, walk)
        for (int i = 0; !declarations->exhausted && i < pass->owner->lab->keyword_count; i++) {
            struct lab_keywords alone = {.names = &pass->owner->lab->keywords[i], .count = 1, situations[0]};
            if (!try_variant(declarations, pass, alone, false))
                return false;
            if (recall(declarations, name, found))
                return true;
        }
    declarations->exhausted = true;
    return true;
}

/* They are kept with the first shader in source that it leads to. */
static struct source_shader *keeper_of(const struct shader *shader)
{
    for (shader = shader_drawn(shader); shader && !shader->source;)
        shader = shader->fallback;
    return shader ? shader->source : NULL;
}

static bool find_property(const struct source_shader *source, const char *name, struct declaration *found)
{
    char stem[256];
    size_t length = strlen(name), suffix = strlen(TILING_SUFFIX);
    found->property = source_property(source, name);
    if (found->property || length <= suffix || length >= sizeof stem ||
        strcmp(name + length - suffix, TILING_SUFFIX) != 0)
        return found->property != NULL;
    *(char *)mempcpy(stem, name, length - suffix) = '\0';
    const struct lab_property *texture = source_property(source, stem);
    found->variable = texture && texture->type >= LAB_2D ? &one_vector : NULL;
    return found->variable != NULL;
}

bool source_find_declaration(const struct shader *shader, const struct uniform_values *uniforms,
                             const char *name, struct declaration *found)
{
    *found = (struct declaration){0};
    struct source_shader *keeper = keeper_of(shader);
    if ((shader->source && find_property(shader->source, name, found)) || !keeper ||
        (keeper == shader_drawn(shader)->source && find_property(keeper, name, found)))
        return true;
    struct load *load = keeper->set->load;
    if (!keeper->declarations &&
        !(keeper->declarations = load_own(load, LOAD_NEW(load, struct declarations, 1), forget)))
        return false;
    struct lab_keywords keywords = {.names = uniforms ? uniforms->keywords : NULL,
                                    .count = uniforms ? uniforms->keyword_count : 0};
    return recall(keeper->declarations, name, found) ||
           search(keeper->declarations, &keeper->shader, keywords, name, found);
}

static void offer_named(const void *node, VISIT visit, void *suggestion)
{
    if (visit == leaf || visit == postorder)
        suggestion_offer(suggestion, (*(struct named *const *)node)->name);
}

bool source_offer_declarations(const struct shader *shader, struct suggestion *nearest)
{
    const struct source_shader *keeper = keeper_of(shader);
    for (int i = 0; shader->source && i < shader->source->lab->property_count; i++)
        suggestion_offer(nearest, shader->source->lab->properties[i].name);
    if (!keeper || !keeper->declarations)
        return true;
    twalk_r(keeper->declarations->names, offer_named, nearest);
    if (keeper->declarations->fault)
        *keeper->set->load->problem = *keeper->declarations->fault;
    return !keeper->declarations->fault;
}

static int compare_keywords(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool has_keyword(const struct lab_shader *lab, const char *name)
{
    return lab->keyword_count &&
           bsearch(&name, lab->keywords, (size_t)lab->keyword_count, sizeof name, compare_keywords);
}

bool source_has_keyword(const struct shader *shader, struct suggestion *keyword)
{
    if (shader->source && has_keyword(shader->source->lab, keyword->wrong))
        return true;
    struct walk walk = walk_start(shader), again = walk;
    FOR_EACH_SOURCE_PASS(pass, walk)
        if (has_keyword(pass->owner->lab, keyword->wrong))
            return true;
    FOR_EACH_SOURCE_PASS(pass, again)
        for (int i = 0; i < pass->owner->lab->keyword_count; i++)
            suggestion_offer(keyword, pass->owner->lab->keywords[i]);
    return false;
}

bool source_reflects(const struct source_pass *pass)
{
    bool reflects = false;
    struct problem *problem = pass->owner->set->load->problem;
    struct lab_variant variant;
    lab_variant_choose(&variant, pass->lab->program,
                       &(struct lab_keywords){.engine = situations[0], .gamma = !pass->owner->set->linear});
    const struct shared_variant *shared = source_variant(pass, &variant);
    for (int i = 0; shared && i < shared->module->texture_count; i++)
        reflects |= shared->module->textures[i].stages &&
                    strcmp(shared->module->textures[i].name, "unity_SpecCube0") == 0;
    *problem = (struct problem){0};
    return reflects;
}
