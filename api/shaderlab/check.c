/* Compiles the variants that are likely to be drawn. All of them would be too many: their number is a
 * product. */
#include "api/shaderlab/program/compile.h"
#include "api/shaderlab/program/program.h"
#include "api/shaderlab/shaderlab.h"
#include "renderer/scene/keywords.h"

#include <stdlib.h>

/* The first is the plainest. Together they have every keyword of the engine's. */
static const struct {
    unsigned engine;
    bool gamma;
} situations[] = {
    {KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTPROBE_SH), false},
    {KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTPROBE_SH) | KEYWORD(SHADOWS_SCREEN) | KEYWORD(VERTEXLIGHT_ON) |
         KEYWORD(FOG_LINEAR) | KEYWORD(UNITY_HDR_ON),
     true},
    {KEYWORD(DIRECTIONAL_COOKIE) | KEYWORD(LIGHTMAP_ON) | KEYWORD(FOG_EXP), false},
    {KEYWORD(POINT) | KEYWORD(LIGHTPROBE_SH) | KEYWORD(SHADOWS_CUBE) | KEYWORD(FOG_EXP2), false},
    {KEYWORD(POINT_COOKIE) | KEYWORD(LIGHTPROBE_SH), false},
    {KEYWORD(SPOT) | KEYWORD(LIGHTPROBE_SH) | KEYWORD(SHADOWS_DEPTH) | KEYWORD(SHADOWS_SOFT), false},
};

struct checker {
    const struct lab_context *context;
    struct lab_keywords defaults; /* what the properties turn on */
    int compiled;
};

static bool same(const struct lab_variant *a, const struct lab_variant *b)
{
    return a->gamma == b->gamma && memcmp(a->choices, b->choices, sizeof a->choices) == 0;
}

static bool only_warn(const struct lab_context *context)
{
    struct problem *problem = context->problem;
    if (context->warnings)
        warnings_add(context->warnings, "%s:%d:%d: %s", problem->file, problem->line, problem->column,
                     problem->detail);
    *problem = (struct problem){0};
    return true;
}

/* `keyword` is one that a material need not turn on, or NULL. Much-copied lighting code does not compile for
 * a point light with a cookie, in Unity either, whose editor says so only once a scene has one. */
static bool check_variant(struct checker *checker, const struct lab_variant *variant, const char *keyword)
{
    const struct lab_context *context = checker->context;
    struct problem *problem = context->problem;
    char feature[96];
    if (!LIMIT_CHECK(context->limits, max_shader_variants, ++checker->compiled, problem))
        return shader_fault_place(problem, variant->program->place);
    if (lab_variant_try(variant, context, feature, sizeof feature))
        return true;
    if (!keyword || problem->fault != FAULT_BAD_SHADER)
        return false;
    problem_prefix(problem, "with the keyword %s", keyword);
    return (*feature || strcmp(keyword, "POINT_COOKIE") == 0) && only_warn(context);
}

static bool check_program(struct checker *checker, const struct lab_program *program)
{
    struct lab_variant variants[LAB_COUNT(situations)];
    struct lab_keywords keywords = checker->defaults;
    for (int i = 0; i < LAB_COUNT(situations); i++) {
        keywords.engine = situations[i].engine;
        keywords.gamma = situations[i].gamma;
        lab_variant_choose(&variants[i], program, &keywords);
        int earlier = 0;
        while (!same(&variants[earlier], &variants[i]))
            earlier++;
        const char *keyword = keywords.engine & KEYWORD(POINT_COOKIE) ? "POINT_COOKIE" : NULL;
        if (earlier == i && !check_variant(checker, &variants[i], keyword))
            return false;
    }
    int index = 0;
    for (const struct keyword_set *set = program->sets.first; set; set = set->next, index++) {
        for (int i = 0; i < set->count && !set->is_shortcut; i++) {
            const struct keyword *keyword = &set->keywords[i];
            struct lab_variant variant = variants[0];
            variant.choices[index] = (uint8_t)i;
            if (!keyword->engine && !same(&variant, &variants[0]) &&
                !check_variant(checker, &variant, keyword->name))
                return false;
        }
    }
    return true;
}

static bool check_subshader(struct checker *checker, const struct lab_subshader *subshader)
{
    for (int i = 0; i < subshader->pass_count; i++) {
        const struct lab_pass *pass = &subshader->passes[i];
        if (pass->program && !pass->is_unused && !check_program(checker, pass->program))
            return false;
    }
    return true;
}

bool shaderlab_check(const struct lab_shader *shader, const struct lab_context *context)
{
    const char **names = calloc((size_t)shader->property_count + 1, sizeof *names);
    if (!names)
        return problem_out_of_memory(context->problem);
    struct checker checker = {.context = context, .defaults.names = names};
    for (int i = 0; i < shader->property_count; i++) {
        names[checker.defaults.count] =
            lab_property_keyword(&shader->properties[i], shader->properties[i].value[0]);
        checker.defaults.count += names[checker.defaults.count] != NULL;
    }
    bool passed = true;
    for (int i = 0; i < shader->subshader_count && passed; i++)
        passed = check_subshader(&checker, &shader->subshaders[i]);
    free(names);
    return passed;
}
