#include "api/shaderlab/program/program.h"

#include "api/shaderlab/embedded/includes.h"
#include "api/shaderlab/generate/fixed_function.h"

#include <ctype.h>
#include <strings.h>

enum { DEFAULT_TARGET = 25, MAX_SKIPPED = 64 };

#define CG_PRELUDE "#include \"HLSLSupport.cginc\"\n#include \"UnityShaderVariables.cginc\"\n"
static const char *const preludes[] = {
    CG_PRELUDE,
    CG_PRELUDE "#include \"UnityCG.cginc\"\n#include \"Lighting.cginc\"\n#include \"AutoLight.cginc\"\n"
               "#ifdef RASTERD_PHYSICAL\n#include \"UnityPBSLighting.cginc\"\n#endif\n",
};

void lab_programs_obstruct(struct lab_programs *programs, struct lab_obstacle obstacle)
{
    if (!programs->obstacle.feature || (programs->obstacle.is_platform && !obstacle.is_platform))
        programs->obstacle = obstacle;
}

static struct lab_program *new_program(struct lab_programs *programs, struct place place,
                                       enum light_mode mode)
{
    struct lab_builder *builder = programs->sources->builder;
    struct lab_program *program = LAB_NEW(builder, struct lab_program, 1);
    if (program)
        *program = (struct lab_program){builder->shader, programs->count++, place, .light_mode = mode,
                                        .target = DEFAULT_TARGET};
    return program;
}

/* Outermost first. An include block serves the other language only where it would otherwise serve nothing. */
static int list_include_blocks(const struct lab_programs *programs, const struct lab_block *scope,
                               bool is_hlsl, struct lab_source **list)
{
    int count = scope->parent ? list_include_blocks(programs, scope->parent, is_hlsl, list) : 0;
    for (const struct lab_block *block = scope->first; block; block = block->next)
        if (block->kind == BLOCK_INCLUDE &&
            (block->is_hlsl == is_hlsl || !programs->has_language[block->is_hlsl]))
            list[count++] = block->source;
    return count;
}

static bool names_opengl(const struct directive *line)
{
    for (int i = 1; i < line->word_count; i++)
        if (strcasecmp(line->words[i].text, "glcore") == 0 ||
            (line->kind == PRAGMA_ONLY_RENDERERS && strcasecmp(line->words[i].text, "opengl") == 0))
            return true;
    return false;
}

static struct lab_obstacle obstacle_in(const struct directive *line)
{
    struct lab_obstacle obstacle = {.place = line->words[0].place};
    if (line->kind == PRAGMA_GEOMETRY)
        obstacle.feature = "a geometry stage";
    else if (line->kind == PRAGMA_TESSELLATION)
        obstacle.feature = "a tessellation stage";
    else if (line->kind == PRAGMA_COMPUTE)
        obstacle.feature = "a compute stage";
    else if (line->kind <= DIRECTIVE_INCLUDE_WITH_PRAGMAS && !line->file && !line->is_conditional &&
             lab_is_pipeline_include(line->words[0].text))
        obstacle.feature = "the URP or HDRP package";
    else if ((line->kind == PRAGMA_ONLY_RENDERERS && !names_opengl(line)) ||
             (line->kind == PRAGMA_EXCLUDE_RENDERERS && names_opengl(line)))
        obstacle = (struct lab_obstacle){"a renderer other than OpenGL Core", obstacle.place, true};
    return obstacle;
}

static bool read_entry_point(struct lab_builder *builder, const struct directive *line,
                             struct entry_point *entry)
{
    if (line->word_count < 2)
        return shader_fault(builder->problem, line->words[0].place,
                            "expected a function's name after #pragma %s", line->words[0].text);
    *entry = (struct entry_point){line->words[1].text, line->words[1].place};
    return true;
}

/* Words after the number make it hold for some keywords only. */
static void read_target(const struct directive *line, int *target)
{
    const char *text = line->word_count == 2 ? line->words[1].text : "";
    text += strspn(text, "esgl");
    if (isdigit((unsigned char)text[0]))
        *target =
            10 * (text[0] - '0') + (text[1] == '.' && isdigit((unsigned char)text[2]) ? text[2] - '0' : 0);
}

static bool read_keyword_set(struct lab_builder *builder, const struct directive *line,
                             struct keyword_sets *sets)
{
    int count = line->word_count - 1;
    if (count == 0)
        return true;
    if (!lab_keywords_add(builder, sets, line->words + 1, count,
                          count == 1 && line->kind != PRAGMA_MULTI_COMPILE))
        return false;
    sets->last->is_dynamic = line->kind == PRAGMA_DYNAMIC_BRANCH;
    return true;
}

static bool read_pragma(struct lab_programs *programs, const struct directive *line,
                        struct lab_program *program)
{
    struct lab_builder *builder = programs->sources->builder;
    struct lab_obstacle obstacle = obstacle_in(line);
    if (obstacle.feature)
        lab_programs_obstruct(programs, obstacle);
    switch (line->kind) {
    case PRAGMA_VERTEX:
        return read_entry_point(builder, line, &program->vertex);
    case PRAGMA_FRAGMENT:
        return read_entry_point(builder, line, &program->fragment);
    case PRAGMA_SURFACE:
        program->surface = surface_read(builder, line->words, line->word_count);
        if (program->surface && program->surface->tessellation.name)
            lab_programs_obstruct(programs, (struct lab_obstacle){.feature = "a tessellation stage",
                                                                  program->surface->tessellation.named_at});
        return program->surface != NULL;
    case PRAGMA_TARGET:
        read_target(line, &program->target);
        return true;
    case PRAGMA_MULTI_COMPILE:
    case PRAGMA_SHADER_FEATURE:
    case PRAGMA_DYNAMIC_BRANCH:
        return read_keyword_set(builder, line, &program->sets);
    case PRAGMA_SHORTCUT:
        return lab_keywords_add_shortcut(builder, &program->sets, line->words, line->word_count);
    default:
        return true;
    }
}

/* Lists the program's sources that are blocks, and then the files that they include. */
static int list_sources(struct lab_programs *programs, const struct lab_program *program,
                        bool only_with_pragmas, struct lab_source *list[LAB_MAX_SOURCES])
{
    int count = 0;
    for (int i = 0; i < program->text_count; i++)
        if (program->texts[i].origin)
            list[count++] = (struct lab_source *)program->texts[i].origin;
    return lab_sources_reach(programs->sources, list, count, only_with_pragmas);
}

static bool read_pragmas(struct lab_programs *programs, struct lab_program *program)
{
    struct lab_source *list[LAB_MAX_SOURCES];
    int count = list_sources(programs, program, true, list), skipped = 0;
    for (int i = 0; i < count; i++)
        for (const struct directive *line = list[i]->directives; line; line = line->next)
            if (!read_pragma(programs, line, program))
                return false;
    for (int i = 0; i < count; i++) {
        for (const struct directive *line = list[i]->directives; line; line = line->next) {
            for (int word = 1; line->kind == PRAGMA_SKIP_VARIANTS && word < line->word_count; word++) {
                if (!lab_within(programs->sources->builder, line->words[word].place, ++skipped, MAX_SKIPPED,
                                "keywords in skip_variants"))
                    return false;
                lab_keywords_skip(&program->sets, line->words[word].text);
            }
        }
    }
    count = list_sources(programs, program, false, list);
    for (int i = 0; i < count; i++)
        program->names_unsupported |= list[i]->names_unsupported;
    return true;
}

static const struct lab_source *prelude(struct lab_sources *sources, bool is_surface)
{
    const char *text = preludes[is_surface];
    if (!sources->preludes[is_surface])
        sources->preludes[is_surface] = lab_sources_add(
            sources, &(struct source_text){
                         {(const uint8_t *)text, strlen(text)}, sources->file.start, .built_in = true});
    return sources->preludes[is_surface];
}

static bool check_entry_points(struct lab_programs *programs, const struct lab_block *block,
                               const struct lab_program *program)
{
    struct problem *problem = programs->sources->builder->problem;
    bool is_in_pass = block->parent->kind == BLOCK_PASS;
    if (programs->obstacle.feature && !programs->obstacle.is_platform)
        return true;
    if (program->surface)
        return !is_in_pass ||
               shader_fault(problem, program->surface->function.named_at,
                            "a surface shader makes its own passes: move its block out of the Pass, "
                            "into the SubShader");
    if (!is_in_pass)
        return shader_fault(
            problem, block->place,
            "a program directly in a SubShader needs #pragma surface; one with vertex and fragment "
            "functions belongs in a Pass { }");
    if (program->vertex.name && program->fragment.name)
        return true;
    return shader_fault(
        problem, block->place, "this program names no %s function: add a line like #pragma %s",
        program->vertex.name ? "fragment" : "vertex", program->vertex.name ? "fragment frag" : "vertex vert");
}

struct lab_program *lab_program_read(struct lab_programs *programs, const struct lab_block *block,
                                     enum light_mode mode)
{
    enum { ROOM_FOR_PRELUDES = 2 };
    struct lab_source *list[LAB_MAX_SOURCES];
    int count = list_include_blocks(programs, block->parent, block->is_hlsl, list);
    list[count++] = block->source;
    struct lab_program *program = new_program(programs, block->place, mode);
    struct source_text *texts =
        LAB_NEW(programs->sources->builder, struct source_text, ROOM_FOR_PRELUDES + count);
    if (!program || !texts)
        return NULL;
    texts += ROOM_FOR_PRELUDES;
    for (int i = 0; i < count; i++)
        texts[i] = list[i]->text;
    program->texts = texts;
    program->text_count = count;
    if (!read_pragmas(programs, program) || !check_entry_points(programs, block, program))
        return NULL;
    if (block->is_hlsl && !program->surface)
        return program;
    const struct lab_source *first = prelude(programs->sources, program->surface != NULL);
    if (!first)
        return NULL;
    if (program->surface)
        *--texts = surface_prelude(block->place);
    *--texts = first->text;
    texts->start = block->place;
    program->text_count += (int)(program->texts - texts);
    program->texts = texts;
    return program;
}

static bool add_shortcut(struct lab_builder *builder, struct lab_program *program, const char *pragma)
{
    return lab_keywords_add_shortcut(builder, &program->sets, &(struct lab_word){pragma, program->place}, 1);
}

struct lab_program *lab_program_of_fixed_function(struct lab_programs *programs,
                                                  const struct lab_fixed_function *fixed, struct place place,
                                                  enum light_mode mode)
{
    struct lab_builder *builder = programs->sources->builder;
    struct lab_program *program = new_program(programs, place, mode);
    struct source_text *text = program ? LAB_NEW(builder, struct source_text, 1) : NULL;
    if (!text || !fixed_function_generate(builder, fixed, &text->text))
        return NULL;
    text->start = place;
    text->built_in = true;
    program->texts = text;
    program->text_count = 1;
    program->vertex = (struct entry_point){GENERATED_VERTEX, place};
    program->fragment = (struct entry_point){GENERATED_FRAGMENT, place};
    bool has_scene_fog = fixed->values[FIXED_FOG_MODE].number == FIXED_FOG_GLOBAL;
    return !has_scene_fog || add_shortcut(builder, program, "multi_compile_fog") ? program : NULL;
}

struct lab_program *lab_program_of_surface_pass(struct lab_programs *programs,
                                                const struct lab_program *surface, enum light_mode mode)
{
    struct lab_builder *builder = programs->sources->builder;
    struct lab_program *program = new_program(programs, surface->place, mode);
    if (!program)
        return NULL;
    program->texts = surface->texts;
    program->text_count = surface->text_count;
    struct surface_keywords keywords = surface_pass_keywords(surface->surface, mode);
    struct lab_word words[LAB_COUNT(keywords.words)];
    int count = 0;
    for (; count < LAB_COUNT(words) && keywords.words[count]; count++)
        words[count] = (struct lab_word){keywords.words[count], surface->place};
    if ((count > 0 && !lab_keywords_add_shortcut(builder, &program->sets, words, count)) ||
        (keywords.has_fog && !add_shortcut(builder, program, "multi_compile_fog")) ||
        !read_pragmas(programs, program))
        return NULL;
    program->vertex = (struct entry_point){GENERATED_VERTEX, surface->surface->function.named_at};
    program->fragment = (struct entry_point){GENERATED_FRAGMENT, surface->surface->function.named_at};
    return program;
}

bool lab_program_mentions(struct lab_programs *programs, const struct lab_program *program, const char *text)
{
    struct lab_source *list[LAB_MAX_SOURCES];
    int count = list_sources(programs, program, false, list);
    for (int i = 0; i < count; i++)
        if (memmem(list[i]->text.text.data, list[i]->text.text.size, text, strlen(text)))
            return true;
    return false;
}
