#include "api/shaderlab/program/directives.h"

#include "api/problem/suggest.h"
#include "api/shaderlab/program/keywords.h"
#include "api/shaderlab/syntax/scanner.h"

enum { MAX_DIRECTIVES = 8192, MAX_WORDS = 200 };

/* The three that declare keywords may have suffixes, such as _local_fragment. */
static const struct lab_choice pragmas[] = {
    {"vertex", PRAGMA_VERTEX},
    {"fragment", PRAGMA_FRAGMENT},
    {"surface", PRAGMA_SURFACE},
    {"target", PRAGMA_TARGET},
    {"multi_compile", PRAGMA_MULTI_COMPILE},
    {"shader_feature", PRAGMA_SHADER_FEATURE},
    {"dynamic_branch", PRAGMA_DYNAMIC_BRANCH},
    {"skip_variants", PRAGMA_SKIP_VARIANTS},
    {"only_renderers", PRAGMA_ONLY_RENDERERS},
    {"exclude_renderers", PRAGMA_EXCLUDE_RENDERERS},
    {"geometry", PRAGMA_GEOMETRY},
    {"hull", PRAGMA_TESSELLATION},
    {"domain", PRAGMA_TESSELLATION},
    {"kernel", PRAGMA_COMPUTE},
    {"raytracing", PRAGMA_COMPUTE},
    {0},
};

/* Those of other platforms and of the editor, and those that the preprocessor reads. */
static const char *const without_effect[] = {
    "argument",
    "debug",
    "def",
    "disable_fastmath",
    "editor_sync_compilation",
    "enable_cbuffer",
    "enable_d3d11_debug_symbols",
    "fragmentoption",
    "glsl",
    "glsl_no_auto_normalization",
    "hardware_tier_variants",
    "hlslcc_bytecode_disassembly",
    "instancing_options",
    "message",
    "never_use_dxc",
    "once",
    "pack_matrix",
    "prefer_hlsl2glsl",
    "prefer_hlslcc",
    "profileoption",
    "require",
    "skip_optimizations",
    "use_dxc",
    "warning",
};

static const char *const unsupported_words[] = {
    "sampler3D",     "Texture3D", "Texture2DArray", "TextureCubeArray", "Texture2DMS",   "Buffer<",
    "AddressBuffer", "RWTexture", "_TEX3D",         "_TEX2DARRAY",      "_TEXCUBEARRAY", "_TEXTURE_MS",
};

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : text;
}

static void warn_of_unknown(struct lab_builder *builder, struct lab_word name)
{
    struct suggestion suggestion = {.wrong = name.text};
    lab_offer_shortcuts(&suggestion);
    for (const struct lab_choice *pragma = pragmas; pragma->word; pragma++)
        suggestion_offer(&suggestion, pragma->word);
    lab_warn(builder, name.place, "#pragma %.60s is unknown and has no effect%s", name.text,
             lab_hint(suggestion.best).text);
}

static enum directive_kind classify(struct lab_builder *builder, const struct lab_source *source,
                                    struct lab_word name)
{
    if (lab_is_shortcut(name.text))
        return PRAGMA_SHORTCUT;
    for (const struct lab_choice *pragma = pragmas; pragma->word; pragma++) {
        const char *rest = after(name.text, pragma->word);
        bool has_suffixes = pragma->number >= PRAGMA_MULTI_COMPILE && pragma->number <= PRAGMA_DYNAMIC_BRANCH;
        if (rest != name.text && has_suffixes) {
            rest = after(rest, "_local");
            rest = after(after(after(after(after(rest, "_vertex"), "_fragment"), "_geometry"), "_hull"),
                         "_domain");
        }
        if (!*rest)
            return pragma->number;
    }
    for (int i = 0; i < LAB_COUNT(without_effect); i++)
        if (strcmp(name.text, without_effect[i]) == 0)
            return PRAGMA_NO_EFFECT;
    if (source->has_pragmas && builder->shader->warnings.count < WARNINGS_MAX)
        warn_of_unknown(builder, name);
    return PRAGMA_NO_EFFECT;
}

static bool ends_word(const struct cursor *cursor)
{
    struct cursor ahead = *cursor;
    cursor_skip_spaces(&ahead);
    return ahead.at != cursor->at || cursor_at_line_end(cursor) || strchr(";,()", *cursor->at);
}

/* Gives how many there are, or -1. */
static int read_words(struct lab_builder *builder, struct cursor *cursor, struct lab_word *words)
{
    int count = 0;
    for (cursor_skip_spaces(cursor); !cursor_at_line_end(cursor); cursor_skip_spaces(cursor)) {
        struct cursor start = *cursor;
        while (!ends_word(cursor))
            cursor_advance(cursor, 1);
        if (cursor->at == start.at) {
            cursor_advance(cursor, 1);
            continue;
        }
        if (!lab_within(builder, start.place, count + 1, MAX_WORDS, "words in one #pragma"))
            return -1;
        words[count] =
            (struct lab_word){lab_copy(builder, start.at, (size_t)(cursor->at - start.at)), start.place};
        if (!words[count++].text)
            return -1;
    }
    return count;
}

/* Gives 1, 0 if there is none, or -1. */
static int read_file_name(struct lab_builder *builder, struct cursor *cursor, struct lab_word *word)
{
    cursor_skip_spaces(cursor);
    char opening = cursor_peek(cursor, 0), closing = opening == '<' ? '>' : '"';
    if (opening != '"' && opening != '<')
        return 0;
    word->place = cursor->place;
    cursor_advance(cursor, 1);
    const char *start = cursor->at;
    while (!cursor_at_line_end(cursor) && *cursor->at != closing)
        cursor_advance(cursor, 1);
    word->text = lab_copy(builder, start, (size_t)(cursor->at - start));
    return word->text ? 1 : -1;
}

static bool accept(struct cursor *cursor, const char *word)
{
    size_t length = cursor_word_length(cursor);
    if (length != strlen(word) || memcmp(cursor->at, word, length) != 0)
        return false;
    cursor_advance(cursor, length);
    return true;
}

/* Gives how many words it has, 0 if it is of no interest, or -1. */
static int read_directive(struct lab_builder *builder, const struct lab_source *source, struct cursor *cursor,
                          enum directive_kind *kind, struct lab_word *words)
{
    *kind = DIRECTIVE_INCLUDE;
    if (accept(cursor, "include"))
        return read_file_name(builder, cursor, words);
    if (accept(cursor, "define")) { /* a name in quotes may be for an #include */
        cursor_skip_spaces(cursor);
        cursor_advance(cursor, cursor_word_length(cursor));
        return read_file_name(builder, cursor, words);
    }
    *kind = DIRECTIVE_INCLUDE_WITH_PRAGMAS;
    if (accept(cursor, "include_with_pragmas"))
        return read_file_name(builder, cursor, words);
    int count = accept(cursor, "pragma") ? read_words(builder, cursor, words) : 0;
    if (count > 0)
        *kind = classify(builder, source, words[0]);
    return count;
}

static void skip_rest_of_line(struct cursor *cursor)
{
    for (cursor_skip_spaces(cursor); !cursor_at_line_end(cursor); cursor_skip_spaces(cursor))
        cursor_advance(cursor, 1);
    cursor_advance(cursor, 1);
}

bool lab_read_directives(struct lab_builder *builder, struct lab_source *source, int *count)
{
    for (int i = 0; i < LAB_COUNT(unsupported_words); i++)
        source->names_unsupported |= memmem(source->text.text.data, source->text.text.size,
                                            unsupported_words[i], strlen(unsupported_words[i])) != NULL;
    struct directive **link = &source->directives;
    int depth = 0;
    for (struct cursor cursor = cursor_start(&source->text); !cursor_ended(&cursor);
         skip_rest_of_line(&cursor)) {
        cursor_skip_spaces(&cursor);
        if (cursor_peek(&cursor, 0) != '#')
            continue;
        cursor_advance(&cursor, 1);
        cursor_skip_spaces(&cursor);
        bool is_define = cursor_peek(&cursor, 0) == 'd';
        depth += accept(&cursor, "if") || accept(&cursor, "ifdef") || accept(&cursor, "ifndef");
        depth -= accept(&cursor, "endif");
        struct lab_word words[MAX_WORDS];
        enum directive_kind kind;
        int word_count = read_directive(builder, source, &cursor, &kind, words);
        if (word_count == 0)
            continue;
        if (word_count < 0 ||
            !lab_within(builder, words[0].place, ++*count, MAX_DIRECTIVES, "#pragma and #include lines"))
            return false;
        struct directive *directive = *link = LAB_NEW(builder, struct directive, 1);
        struct lab_word *kept = directive ? LAB_NEW(builder, struct lab_word, word_count) : NULL;
        if (!kept)
            return false;
        *directive = (struct directive){kind, memcpy(kept, words, (size_t)word_count * sizeof *words),
                                        word_count, .is_conditional = depth > 0 || is_define};
        link = &directive->next;
    }
    return true;
}
