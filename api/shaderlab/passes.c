#include "api/shaderlab/passes.h"

#include "api/shaderlab/program/compile.h"
#include "api/shaderlab/syntax/fixed_function.h"
#include "api/shaderlab/syntax/scanner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { UNUSED = -1 };

static const struct lab_choice light_modes[] = {
    {"Always", PASS_ALWAYS},
    {"ForwardBase", PASS_FORWARD_BASE},
    {"ForwardAdd", PASS_FORWARD_ADD},
    {"Deferred", PASS_DEFERRED},
    {"ShadowCaster", PASS_SHADOW_CASTER},
    {"PrepassBase", PASS_PREPASS_BASE},
    {"PrepassFinal", PASS_PREPASS_FINAL},
    {"Vertex", PASS_VERTEX},
    {"VertexLMRGBM", PASS_VERTEX_LM_RGBM},
    {"VertexLM", PASS_VERTEX_LM},
    {"Meta", UNUSED},
    {"MotionVectors", UNUSED},
    {"ShadowCollector", UNUSED},
    {"Never", UNUSED},
    {"Picking", UNUSED},
    {"SceneSelectionPass", UNUSED},
    {0},
};

static const struct lab_choice queues[] = {
    {"Background", QUEUE_BACKGROUND},
    {"Geometry", QUEUE_GEOMETRY},
    {"AlphaTest", QUEUE_ALPHA_TEST},
    {"GeometryLast", QUEUE_LAST_OPAQUE},
    {"Transparent", QUEUE_TRANSPARENT},
    {"Overlay", QUEUE_OVERLAY},
    {0},
};

struct pass_list {
    struct lab_programs *programs;
    struct lab_builder *builder;
    struct lab_pass *passes;
    int count;
    bool has_forward_passes;
};

/* NULL if it is none of them, with the nearest in `hint`. */
static const struct lab_choice *find_word(const struct lab_choice *choices, const char *word,
                                          struct lab_hint *hint)
{
    struct suggestion suggestion = {.wrong = word};
    for (; choices->word; choices++) {
        if (strcasecmp(choices->word, word) == 0)
            return choices;
        suggestion_offer(&suggestion, choices->word);
    }
    *hint = lab_hint(suggestion.best);
    return NULL;
}

static int read_queue(struct lab_builder *builder, const struct lab_tag *tag)
{
    if (!tag)
        return QUEUE_GEOMETRY;
    char name[32] = "", sign = '+';
    const char *rest = tag->value + strspn(tag->value, " ");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, " +-0123456789"), rest);
    rest += strlen(name);
    rest += strspn(rest, " ");
    if (*rest == '+' || *rest == '-')
        sign = *rest++;
    long offset = strtol(rest, NULL, 10);
    offset = offset < 0 ? 0 : offset > QUEUE_LAST ? QUEUE_LAST : offset;
    struct lab_hint hint;
    const struct lab_choice *base = find_word(queues, name, &hint);
    if (!base && (*name || !*rest)) {
        lab_warn(builder, tag->place, "the queue '%.40s' is unknown, so Geometry is used%s", tag->value,
                 hint.text);
        return QUEUE_GEOMETRY;
    }
    long queue = (base ? base->number : 0) + (sign == '-' ? -offset : offset);
    return queue < 0 ? 0 : queue > QUEUE_LAST ? QUEUE_LAST : (int)queue;
}

/* A block's tags, and then those around it. */
static bool inherit_tags(struct lab_builder *builder, const struct lab_block *block,
                         const struct lab_tag **tags)
{
    for (; block; block = block->parent) {
        for (const struct lab_tag *tag = block->tags; tag; tag = tag->next) {
            struct lab_tag *copy = LAB_NEW(builder, struct lab_tag, 1);
            if (!copy)
                return false;
            *copy = (struct lab_tag){tag->name, tag->value, tag->place, NULL};
            *tags = copy;
            tags = &copy->next;
        }
    }
    return true;
}

static struct lab_pass *add_pass(struct pass_list *list, const struct lab_block *block,
                                 enum lab_pass_kind kind)
{
    struct lab_builder *builder = list->builder;
    if (!LIMIT_CHECK(builder->context->limits, max_passes, list->count + 1, builder->problem)) {
        shader_fault_place(builder->problem, block->place);
        return NULL;
    }
    struct lab_pass *pass = &list->passes[list->count++];
    *pass = (struct lab_pass){.kind = kind, .name = block->name, .place = block->place};
    for (const struct lab_block *scope = block; scope; scope = scope->parent)
        lab_state_inherit(&pass->state, &scope->state);
    return inherit_tags(builder, block, &pass->tags) ? pass : NULL;
}

static void read_light_mode(struct lab_builder *builder, struct lab_pass *pass)
{
    const struct lab_tag *tag = lab_tag_find(pass->tags, "LightMode");
    struct lab_hint hint;
    const struct lab_choice *mode = find_word(light_modes, tag && *tag->value ? tag->value : "Always", &hint);
    if (tag && !mode)
        lab_warn(builder, tag->place, "no camera draws a pass whose LightMode is '%.40s'%s", tag->value,
                 hint.text);
    pass->is_unused = !mode || mode->number == UNUSED;
    pass->light_mode = pass->is_unused ? PASS_ALWAYS : mode->number;
}

static bool add_fixed_function(struct pass_list *list, const struct lab_block *block, struct lab_pass *pass)
{
    struct lab_fixed_function fixed = {0};
    for (const struct lab_block *scope = block; scope; scope = scope->parent)
        lab_fixed_function_inherit(&fixed, &scope->fixed);
    /* Lighting On asks for vertex lights, which an Always pass would not get. */
    struct lab_value lighting = fixed.values[FIXED_LIGHTING];
    if (pass->light_mode == PASS_ALWAYS && (lighting.number != 0 || lighting.property) &&
        !list->has_forward_passes)
        pass->light_mode = PASS_VERTEX;
    pass->program = lab_program_of_fixed_function(list->programs, &fixed, block->place, pass->light_mode);
    return pass->program != NULL;
}

static bool add_drawing_pass(struct pass_list *list, const struct lab_block *block)
{
    struct lab_pass *pass = add_pass(list, block, LAB_DRAW);
    if (!pass)
        return false;
    read_light_mode(list->builder, pass);
    struct lab_obstacle before = list->programs->obstacle;
    for (const struct lab_block *child = block->first; child; child = child->next) {
        if (child->kind != BLOCK_PROGRAM)
            continue;
        if (pass->program)
            return shader_fault(list->builder->problem, child->place,
                                "a Pass has one program; put this one in a Pass of its own");
        pass->program = lab_program_read(list->programs, child, pass->light_mode);
        if (!pass->program)
            return false;
    }
    /* A pass that is never drawn stops nothing. */
    if (pass->is_unused && list->programs->obstacle.feature != before.feature) {
        list->programs->obstacle = before;
        pass->program = NULL;
    }
    return pass->program || add_fixed_function(list, block, pass);
}

/* A lighting model has a deferred or a prepass path if it has a function for it. */
static bool has_function(struct pass_list *list, const struct lab_program *program, const char *ending)
{
    char name[160];
    snprintf(name, sizeof name, "Lighting%.128s%s", program->surface->model.name, ending);
    if (!lab_program_mentions(list->programs, program, name))
        return false;
    struct lab_variant variant;
    lab_variant_choose(&variant, program, &(struct lab_keywords){0});
    return lab_variant_declares(&variant, list->builder->context, name);
}

static bool add_surface_passes(struct pass_list *list, const struct lab_block *block)
{
    const struct lab_program *program = lab_program_read(list->programs, block, PASS_FORWARD_BASE);
    if (!program || !program->surface)
        return program != NULL;
    const struct surface *surface = program->surface;
    bool has_prepass = surface->has_stock_prepass || has_function(list, program, "_PrePass");
    bool has_deferred = surface->has_stock_deferred || has_function(list, program, "_Deferred");
    for (int i = 0; i < SURFACE_PASSES; i++) {
        enum light_mode mode = surface_passes[i].light_mode;
        if (!surface_has_pass(surface, mode, has_prepass, has_deferred))
            continue;
        struct lab_pass *pass = add_pass(list, block, LAB_DRAW);
        if (!pass || !(pass->program = lab_program_of_surface_pass(list->programs, program, mode)))
            return false;
        pass->name = surface_passes[i].name;
        pass->light_mode = mode;
        surface_set_state(surface, mode, &pass->state);
    }
    return true;
}

static bool add_passes(struct pass_list *list, const struct lab_block *block)
{
    if (block->kind == BLOCK_PASS)
        return add_drawing_pass(list, block);
    if (block->kind == BLOCK_PROGRAM)
        return add_surface_passes(list, block);
    if (block->kind != BLOCK_GRAB_PASS && block->kind != BLOCK_USE_PASS)
        return true;
    struct lab_pass *pass = add_pass(list, block, block->kind == BLOCK_GRAB_PASS ? LAB_GRAB : LAB_USE);
    if (!pass)
        return false;
    if (pass->kind == LAB_GRAB) {
        read_light_mode(list->builder, pass);
        pass->grab = block->text ? block->text : "";
        return true;
    }
    const char *slash = strrchr(block->text, '/');
    pass->name = slash + 1;
    pass->lender = lab_copy(list->builder, block->text, (size_t)(slash - block->text));
    return pass->lender != NULL;
}

static bool is_forward(const struct lab_block *block)
{
    const struct lab_tag *mode = lab_tag_find(block->tags, "LightMode");
    return block->kind == BLOCK_PROGRAM || (mode && strncasecmp(mode->value, "Forward", 7) == 0);
}

bool lab_read_passes(struct lab_programs *programs, const struct lab_block *block,
                     struct lab_subshader *subshader)
{
    struct pass_list list = {.programs = programs, .builder = programs->sources->builder};
    int most = 0;
    for (const struct lab_block *child = block->first; child; child = child->next) {
        most += child->kind == BLOCK_PROGRAM ? SURFACE_PASSES : 1;
        list.has_forward_passes |= is_forward(child);
    }
    *subshader = (struct lab_subshader){.passes = list.passes = LAB_NEW(list.builder, struct lab_pass, most)};
    if (!list.passes || !inherit_tags(list.builder, block, &subshader->tags))
        return false;
    subshader->queue = read_queue(list.builder, lab_tag_find(subshader->tags, "Queue"));
    const struct lab_block *scope = block;
    while (!scope->lod.is_set && scope->parent)
        scope = scope->parent;
    subshader->lod = (int)fminf(fmaxf(scope->lod.number, 0), 1e9f);
    for (const struct lab_block *child = block->first; child; child = child->next)
        if (!add_passes(&list, child))
            return false;
    subshader->pass_count = list.count;
    return true;
}
