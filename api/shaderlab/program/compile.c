#include "api/shaderlab/program/compile.h"

#include "api/compiler/query.h"
#include "api/shaderlab/embedded/includes.h"
#include "api/shaderlab/program/program.h"

#include <stdio.h>
#include <stdlib.h>

/* One unit serves both stages, so both stages' macros are defined. */
static const char *const platform_defines[] = {
    "SHADER_API_GLCORE",   "SHADER_API_DESKTOP",    "UNITY_VERSION=201940",
    "SHADER_STAGE_VERTEX", "SHADER_STAGE_FRAGMENT",
};

static const char *const pass_defines[] = {
    [PASS_FORWARD_BASE] = "UNITY_PASS_FORWARDBASE", [PASS_FORWARD_ADD] = "UNITY_PASS_FORWARDADD",
    [PASS_DEFERRED] = "UNITY_PASS_DEFERRED",        [PASS_SHADOW_CASTER] = "UNITY_PASS_SHADOWCASTER",
    [PASS_PREPASS_BASE] = "UNITY_PASS_PREPASSBASE", [PASS_PREPASS_FINAL] = "UNITY_PASS_PREPASSFINAL",
};

struct compilation {
    const struct lab_program *program;
    struct compile_request request;
    struct source_text *texts; /* with room for a surface shader's generated one */
    struct generated defines, generated;
    const char **define_list;
};

static enum include_result find_include(void *context, const char *name, const struct source_text *from,
                                        struct source_text *found)
{
    struct problem *problem = context;
    const struct lab_source *source = from->origin;
    for (const struct directive *line = source ? source->directives : NULL; line; line = line->next) {
        if (line->kind > DIRECTIVE_INCLUDE_WITH_PRAGMAS || strcmp(line->words[0].text, name) != 0)
            continue;
        if (line->file) {
            *found = line->file->text;
            return INCLUDE_FOUND;
        }
        if (line->failure && problem->fault == FAULT_NONE)
            *problem = *line->failure;
        if (line->failure)
            return INCLUDE_FAILED;
    }
    if (lab_include_find(name, found))
        return INCLUDE_FOUND;
    lab_include_missing(name, problem);
    return INCLUDE_FAILED;
}

static void write_defines(struct generated *text, const struct lab_variant *variant)
{
    const struct lab_program *program = variant->program;
    for (int i = 0; i < LAB_COUNT(platform_defines); i++)
        emit(text, "%s\n", platform_defines[i]);
    emit(text, "SHADER_TARGET=%d\n", program->target);
    if (variant->gamma)
        emit(text, "UNITY_COLORSPACE_GAMMA\n");
    if ((int)program->light_mode < LAB_COUNT(pass_defines) && pass_defines[program->light_mode])
        emit(text, "%s\n", pass_defines[program->light_mode]);
    if (program->surface)
        surface_write_defines(text, program->surface);
    const uint8_t *choice = variant->choices;
    for (const struct keyword_set *set = program->sets.first; set; set = set->next, choice++)
        for (int i = 0; i < set->count; i++)
            if (set->keywords[i].name && (i == *choice || set->is_dynamic))
                emit(text, "%s=%d\n", set->keywords[i].name, i == *choice);
}

static bool start(struct compilation *compilation, const struct lab_variant *variant,
                  const struct lab_context *context)
{
    const struct lab_program *program = variant->program;
    *compilation = (struct compilation){.program = program};
    write_defines(&compilation->defines, variant);
    int count = 0;
    for (size_t i = 0; i < compilation->defines.size; i++)
        count += compilation->defines.text[i] == '\n';
    compilation->define_list = calloc((size_t)count + 1, sizeof *compilation->define_list);
    compilation->texts = calloc((size_t)program->text_count + 1, sizeof *compilation->texts);
    if (compilation->defines.failed || !compilation->define_list || !compilation->texts)
        return problem_out_of_memory(context->problem);
    char *rest = compilation->defines.text;
    for (int i = 0; i < count; i++)
        compilation->define_list[i] = strsep(&rest, "\n");
    memcpy(compilation->texts, program->texts, (size_t)program->text_count * sizeof *program->texts);
    compilation->request = (struct compile_request){.texts = compilation->texts,
                                                    .text_count = program->text_count,
                                                    .defines = compilation->define_list,
                                                    .define_count = count,
                                                    .find_include = find_include,
                                                    .context = context->problem,
                                                    .limits = context->limits,
                                                    .work = context->work,
                                                    .problem = context->problem,
                                                    .warnings = context->warnings};
    return true;
}

static void finish(struct compilation *compilation, struct unit *unit)
{
    unit_destroy(unit);
    free(compilation->texts);
    free(compilation->define_list);
    free(compilation->defines.text);
    free(compilation->generated.text);
}

/* Keywords can change a surface shader's Input and functions, so each variant is generated from its own. */
static struct unit *add_surface_pass(struct compilation *compilation, struct unit *unit)
{
    const struct lab_program *program = compilation->program;
    struct compile_request *request = &compilation->request;
    struct generated *text = &compilation->generated;
    bool written = surface_generate(text, program->surface, program->light_mode, unit, request->problem) &&
                   (!text->failed || problem_out_of_memory(request->problem));
    unit_destroy(unit);
    if (!written)
        return NULL;
    compilation->texts[request->text_count++] = (struct source_text){
        {(const uint8_t *)text->text, text->size}, program->vertex.named_at, .built_in = true};
    return unit_parse(request);
}

static struct ssa_module *compile(const struct lab_variant *variant, const struct lab_context *context,
                                  char *feature, size_t feature_size)
{
    const struct lab_program *program = variant->program;
    struct compilation compilation;
    struct unit *unit = start(&compilation, variant, context) ? unit_parse(&compilation.request) : NULL;
    if (unit && program->surface)
        unit = add_surface_pass(&compilation, unit);
    struct ssa_module *module = unit ? unit_compile(unit, program->vertex, program->fragment) : NULL;
    const char *missing = unit && !module ? unit_missing_feature(unit) : NULL;
    if (feature)
        snprintf(feature, feature_size, "%s", missing ? missing : "");
    finish(&compilation, unit);
    return module;
}

struct ssa_module *lab_variant_compile(const struct lab_variant *variant, const struct lab_context *context)
{
    return compile(variant, context, NULL, 0);
}

bool lab_variant_try(const struct lab_variant *variant, const struct lab_context *context, char *feature,
                     size_t feature_size)
{
    struct ssa_module *module = compile(variant, context, feature, feature_size);
    bool compiled = module != NULL;
    ssa_module_destroy(module);
    return compiled;
}

bool lab_variant_declares(const struct lab_variant *variant, const struct lab_context *context,
                          const char *name)
{
    struct lab_context quiet = {context->limits, context->work, &(struct problem){0}, NULL};
    struct compilation compilation;
    struct unit *unit = start(&compilation, variant, &quiet) ? unit_parse(&compilation.request) : NULL;
    bool declares = unit && unit_declares(unit, name);
    finish(&compilation, unit);
    return declares;
}
