#include "api/shaderlab/syntax/blocks.h"

#include "api/shaderlab/syntax/fixed_function.h"
#include "api/shaderlab/syntax/properties.h"
#include "api/shaderlab/syntax/state.h"

#include <strings.h>

enum { MAX_BLOCKS = 1024, MAX_TAGS = 4096 };

enum command {
    PROPERTIES,
    CATEGORY,
    SUBSHADER,
    PASS,
    GRAB_PASS,
    USE_PASS,
    NAME,
    TAGS,
    LOD,
    FALLBACK,
    EDITOR,
    DEPENDENCY,
    PACKAGES,
    COMPILED_PROGRAM,
    COMPILED_PROGRAM_ID,
};

static const struct lab_choice commands[] = {
    {"Properties", PROPERTIES},
    {"Category", CATEGORY},
    {"SubShader", SUBSHADER},
    {"Pass", PASS},
    {"GrabPass", GRAB_PASS},
    {"UsePass", USE_PASS},
    {"Name", NAME},
    {"Tags", TAGS},
    {"LOD", LOD},
    {"Fallback", FALLBACK},
    {"CustomEditor", EDITOR},
    {"CustomEditorForRenderPipeline", EDITOR},
    {"Dependency", DEPENDENCY},
    {"PackageRequirements", PACKAGES},
    {"Program", COMPILED_PROGRAM},
    {"GpuProgramID", COMPILED_PROGRAM_ID},
    {0},
};

enum language { CG, HLSL, GLSL, LANGUAGES };

static const struct lab_choice code_words[] = {
    {"CGPROGRAM", CG},
    {"HLSLPROGRAM", HLSL},
    {"GLSLPROGRAM", GLSL},
    {"CGINCLUDE", LANGUAGES + CG},
    {"HLSLINCLUDE", LANGUAGES + HLSL},
    {"GLSLINCLUDE", LANGUAGES + GLSL},
    {0},
};
static const char *const code_endings[] = {"ENDCG", "ENDHLSL", "ENDGLSL"};

static const char *const block_names[] = {"Shader", "Category", "SubShader", "Pass", "GrabPass"};

struct parser {
    struct lab_block *block; /* the one that is open */
    struct property_list properties;
    int block_count, tag_count, depth;
};

static bool read_command(struct scanner *scanner, void *target);

static struct lab_block *add_block(struct scanner *scanner, struct parser *parser, enum lab_block_kind kind,
                                   struct place place)
{
    if (!lab_within(scanner->builder, place, ++parser->block_count, MAX_BLOCKS, "blocks in one file"))
        return NULL;
    struct lab_block *block = LAB_NEW(scanner->builder, struct lab_block, 1), *parent = parser->block;
    if (!block)
        return NULL;
    *block = (struct lab_block){.kind = kind, .place = place, .parent = parent, .name = ""};
    *(parent->last ? &parent->last->next : &parent->first) = block;
    parent->last = block;
    return block;
}

static bool add_unsupported(struct scanner *scanner, struct parser *parser, struct place place,
                            const char *feature)
{
    struct lab_block *block = add_block(scanner, parser, BLOCK_UNSUPPORTED, place);
    if (block)
        block->text = feature;
    return block != NULL;
}

static bool read_child(struct scanner *scanner, struct parser *parser, enum lab_block_kind kind,
                       struct place place)
{
    struct lab_builder *builder = scanner->builder;
    if (!LIMIT_CHECK(builder->context->limits, max_shader_nesting, ++parser->depth, builder->problem))
        return shader_fault_place(builder->problem, place);
    struct lab_block *parent = parser->block;
    parser->block = add_block(scanner, parser, kind, place);
    if (!parser->block || !scan_block(scanner, block_names[kind], read_command, parser))
        return false;
    parser->block = parent;
    parser->depth--;
    return true;
}

static bool is_word(const struct cursor *cursor, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(cursor->at, word, length) == 0;
}

/* Stops at any word that ends code, or that starts more, which shows that an ending was forgotten. */
static bool skip_code(struct cursor *cursor)
{
    for (cursor_skip_spaces(cursor); !cursor_ended(cursor); cursor_skip_spaces(cursor)) {
        size_t length = cursor_word_length(cursor);
        for (int language = 0; language < LANGUAGES && length > 0; language++) {
            if (is_word(cursor, length, code_endings[language]))
                return true;
            if (is_word(cursor, length, code_words[language].word))
                return false;
        }
        if (*cursor->at == '"')
            do
                cursor_advance(cursor, 1);
            while (!cursor_at_line_end(cursor) && *cursor->at != '"');
        cursor_advance(cursor, length ? length : 1);
    }
    return false;
}

static bool misplaced(struct scanner *scanner, const struct parser *parser, struct place place,
                      const char *word, const char *home)
{
    const struct lab_block *block = parser->block;
    if (block->kind < BLOCK_SUBSHADER)
        return shader_fault(scanner->builder->problem, place, "%s belongs in %s, not directly in %s", word,
                            home, block_names[block->kind]);
    return shader_fault(scanner->builder->problem, place,
                        "%s cannot be inside the %s of line %d; is a '}' missing before it?", word,
                        block_names[block->kind], block->place.line);
}

static bool read_code(struct scanner *scanner, struct parser *parser, const struct lab_choice *word)
{
    enum language language = word->number % LANGUAGES;
    bool is_program = word->number < LANGUAGES;
    struct place place = scanner->place;
    struct cursor start = scanner->cursor, *end = &scanner->cursor;
    if (is_program && parser->block->kind != BLOCK_PASS && parser->block->kind != BLOCK_SUBSHADER)
        return misplaced(scanner, parser, place, word->word, "a Pass or a SubShader");
    if (!skip_code(end))
        return shader_fault(scanner->builder->problem, place, "this %s has no %s", word->word,
                            code_endings[language]);
    struct source_text code = {{(const uint8_t *)start.at, (size_t)(end->at - start.at)},
                               .start = start.place};
    cursor_advance(end, cursor_word_length(end));
    scan_next(scanner);
    if (language == GLSL)
        return !is_program || add_unsupported(scanner, parser, place, "GLSLPROGRAM");
    struct lab_block *block = add_block(scanner, parser, is_program ? BLOCK_PROGRAM : BLOCK_INCLUDE, place);
    if (!block)
        return false;
    block->code = code;
    block->is_hlsl = language == HLSL;
    return true;
}

static bool read_tag(struct scanner *scanner, void *target)
{
    struct parser *parser = target;
    if (!lab_within(scanner->builder, scanner->place, ++parser->tag_count, MAX_TAGS, "tags in one file"))
        return false;
    struct lab_tag *tag = LAB_NEW(scanner->builder, struct lab_tag, 1);
    if (!tag || !scan_string(scanner, "a tag, like \"Queue\" = \"Transparent\"", &tag->name) ||
        !scan_mark(scanner, '=', "'=' after the tag's name"))
        return false;
    tag->place = scanner->place;
    tag->next = parser->block->tags;
    parser->block->tags = tag;
    if (!scan_string(scanner, "the tag's value, in quotes", &tag->value))
        return false;
    scan_accept_mark(scanner, ',');
    return true;
}

static bool read_fallback(struct scanner *scanner)
{
    struct lab_shader *shader = scanner->builder->shader;
    const char *name = "";
    float lod;
    shader->fallback_place = scanner->place;
    if (!scan_accept_word(scanner, "Off") && !scan_accept_word(scanner, "False") &&
        !scan_string(scanner, "a shader's name in quotes, or Off, after Fallback", &name))
        return false;
    shader->fallback = *name && strcasecmp(name, "Off") != 0 ? name : NULL;
    return !scan_accept_mark(scanner, ',') || scan_number(scanner, "a level of detail", &lod);
}

static bool read_use_pass(struct scanner *scanner, struct parser *parser)
{
    static const char expected[] = "\"Shader/PASS\" after UsePass: a shader's name, '/' and a pass's name";
    if (scanner->kind != SCANNED_STRING ||
        !memchr(scanner->text, '/', strnlen(scanner->text, scanner->length)))
        return scan_expected(scanner, expected, NULL);
    struct lab_block *block = add_block(scanner, parser, BLOCK_USE_PASS, scanner->place);
    return block && scan_string(scanner, expected, &block->text);
}

static bool read_structure(struct scanner *scanner, struct parser *parser, enum command command,
                           struct place place)
{
    bool is_outer = parser->block->kind < BLOCK_SUBSHADER;
    if (command <= SUBSHADER ? !is_outer : command <= USE_PASS && parser->block->kind != BLOCK_SUBSHADER)
        return misplaced(scanner, parser, place, commands[command].word, "a SubShader");
    const char *ignored;
    struct lab_value number;
    switch (command) {
    case PROPERTIES:
        return lab_read_properties(scanner, &parser->properties);
    case CATEGORY:
        return read_child(scanner, parser, BLOCK_CATEGORY, place);
    case SUBSHADER:
        return read_child(scanner, parser, BLOCK_SUBSHADER, place);
    case PASS:
        return read_child(scanner, parser, BLOCK_PASS, place);
    case GRAB_PASS:
        return read_child(scanner, parser, BLOCK_GRAB_PASS, place);
    case USE_PASS:
        return read_use_pass(scanner, parser);
    case NAME:
        return scan_string(scanner, "the pass's name, in quotes", &parser->block->name);
    case TAGS:
        return scan_block(scanner, "Tags", read_tag, parser);
    case LOD:
        parser->block->lod.is_set = true;
        return scan_number(scanner, "a number after LOD", &parser->block->lod.number);
    case FALLBACK:
        return read_fallback(scanner);
    case EDITOR:
        do
            scan_next(scanner);
        while (scanner->kind == SCANNED_STRING);
        return true;
    case DEPENDENCY:
        return scan_string(scanner, "a name in quotes after Dependency", &ignored) &&
               scan_mark(scanner, '=', "'=' after the dependency's name") &&
               scan_string(scanner, "a shader's name, in quotes", &ignored);
    case PACKAGES:
        return scan_skip_block(scanner, "PackageRequirements") &&
               add_unsupported(scanner, parser, place, "a package such as URP or HDRP");
    case COMPILED_PROGRAM:
        return scan_string(scanner, "a stage in quotes after Program", &ignored) &&
               scan_skip_block(scanner, "Program") &&
               add_unsupported(scanner, parser, place, "a program that is already compiled");
    case COMPILED_PROGRAM_ID:
        break;
    }
    return scan_value(scanner, "GpuProgramID", NULL, &number);
}

static bool unknown_command(struct scanner *scanner, const struct parser *parser)
{
    static const char *const expected[] = {
        "Properties, SubShader, Fallback or '}'",     "SubShader, Tags, render state or '}'",
        "Pass, Tags, render state, CGPROGRAM or '}'", "Name, Tags, render state, CGPROGRAM or '}'",
        "a texture's name in quotes, or '}'",
    };
    const struct lab_choice *tables[] = {commands, lab_state_commands, lab_fixed_commands, code_words};
    struct lab_choice nearest[LAB_COUNT(tables) + 1] = {0};
    for (int i = 0, count = 0; i < LAB_COUNT(tables); i++) {
        nearest[count].word = scan_nearest(scanner, tables[i]);
        count += nearest[count].word != NULL;
    }
    return scan_expected(scanner, expected[parser->block->kind], scan_nearest(scanner, nearest));
}

static const struct lab_choice *code_word(const struct scanner *scanner)
{
    for (const struct lab_choice *word = code_words; word->word; word++)
        if (scan_is_word(scanner, word->word))
            return word;
    return NULL;
}

static bool read_command(struct scanner *scanner, void *target)
{
    struct parser *parser = target;
    struct lab_block *block = parser->block;
    struct place place = scanner->place;
    const struct lab_choice *code = code_word(scanner);
    int command;
    if (code)
        return read_code(scanner, parser, code);
    if (block->kind == BLOCK_GRAB_PASS && scanner->kind == SCANNED_STRING)
        return scan_string(scanner, "", &block->text);
    if (scan_accept_choice(scanner, commands, &command))
        return read_structure(scanner, parser, command, place);
    if (scan_accept_choice(scanner, lab_state_commands, &command))
        return lab_read_state(scanner, command, &block->state);
    if (scan_accept_choice(scanner, lab_fixed_commands, &command))
        return lab_read_fixed_function(scanner, command, &block->fixed);
    return unknown_command(scanner, parser);
}

struct lab_block *lab_read_blocks(struct lab_builder *builder, const struct source_text *file)
{
    static const struct lab_choice first_word[] = {{"Shader", 0}, {0}};
    struct scanner *scanner = &(struct scanner){builder, cursor_start(file), .kind = SCANNED_END};
    struct lab_block *root = LAB_NEW(builder, struct lab_block, 1);
    if (!root)
        return NULL;
    struct parser parser = {.block = root};
    scan_next(scanner);
    root->place = scanner->place;
    if (!scan_accept_word(scanner, "Shader")) {
        scan_expected(scanner, "the file to start with Shader \"Name\" {", scan_nearest(scanner, first_word));
        return NULL;
    }
    if (!scan_string(scanner, "the shader's name, in quotes", &builder->shader->name) ||
        !scan_block(scanner, "Shader", read_command, &parser))
        return NULL;
    if (scanner->kind != SCANNED_END)
        lab_warn(builder, scanner->place, "the text after the Shader's closing '}' is ignored");
    return root;
}

struct lab_block *lab_block_after(const struct lab_block *block, const struct lab_block *root)
{
    if (block->first)
        return block->first;
    while (block != root && !block->next)
        block = block->parent;
    return block == root ? NULL : block->next;
}
