/* Files and directives. */
#include "api/compiler/preprocess/preprocess.h"

#include "api/compiler/preprocess/preprocessor.h"

#include <stdlib.h>

/* An #include of a tiny file still costs a search. */
enum { LEAST_INCLUDE_BYTES = 256, MAX_LINE = 1 << 30 };

static struct site site_in(struct compilation *compilation, struct origin origin, int line, int column)
{
    struct origin *copy = NEW(compilation, struct origin);
    *copy = origin;
    copy->file = origin.file ? origin.file : "";
    return (struct site){copy, line, column};
}

static void open_file(struct preprocessor *preprocessor, const struct source_text *source,
                      struct site led_from)
{
    struct compilation *compilation = preprocessor->compilation;
    struct origin origin = {.file = source->start.file, .built_in = source->built_in, .led_from = led_from};
    struct site start = site_in(compilation, origin, source->start.line, source->start.column);
    preprocessor->source_bytes += source->text.size;
    if (preprocessor->source_bytes > (size_t)compilation->request->limits->max_shader_kib << 10)
        fail_over_limit(compilation, led_from.origin ? led_from : start, LIMIT_OF(max_shader_kib));
    struct open_file *file = NEW(compilation, struct open_file);
    *file = (struct open_file){lexer_open(compilation, source->text, start), *source,
                               preprocessor->conditionals.count, preprocessor->file};
    preprocessor->file = file;
}

/* The rest of a directive's line, and TOKEN_END after it. */
static struct token_list *read_line(struct preprocessor *preprocessor, bool expands)
{
    struct token_list *line = token_list_take(preprocessor);
    struct token token;
    while ((token = lexer_next(&preprocessor->file->lexer, true)).kind != TOKEN_END)
        LIST_ADD(preprocessor->compilation, line, token);
    if (expands) {
        struct token_list *expanded = expand_tokens(preprocessor, line->items, line->count, token.site);
        token_list_return(preprocessor, line);
        line = expanded;
    }
    LIST_ADD(preprocessor->compilation, line, token);
    return line;
}

static char *read_line_as_text(struct preprocessor *preprocessor, bool expands)
{
    struct token_list *line = read_line(preprocessor, expands);
    size_t size = 0;
    for (int i = 0; i < line->count; i++)
        size += line->items[i].name->length + 1;
    compilation_spend(preprocessor->compilation, line->items[0].site, (int64_t)size / 8);
    char *text = compilation_take(preprocessor->compilation, size, 1), *end = text;
    for (int i = 0; i < line->count - 1; i++) {
        if (i && line->items[i].follows_space)
            *end++ = ' ';
        end = mempcpy(end, line->items[i].name->text, line->items[i].name->length);
    }
    token_list_return(preprocessor, line);
    return text;
}

static struct name *read_macro_name(struct preprocessor *preprocessor, const struct token *directive)
{
    struct token name = lexer_next(&preprocessor->file->lexer, true);
    if (name.kind != TOKEN_NAME)
        fail_at(preprocessor->compilation, name.site, "expected a macro's name after #%s, but found %s",
                directive->name->text, token_describe(preprocessor->compilation, &name));
    lexer_skip_line(&preprocessor->file->lexer);
    return name.name;
}

static bool read_condition(struct preprocessor *preprocessor, const struct token *directive)
{
    if (name_is(directive->name, "ifdef") || name_is(directive->name, "ifndef"))
        return (read_macro_name(preprocessor, directive)->macro != NULL) == name_is(directive->name, "ifdef");
    preprocessor->in_condition = true;
    struct token_list *line = read_line(preprocessor, true);
    preprocessor->in_condition = false;
    bool holds = evaluate_condition(preprocessor->compilation, line->items);
    token_list_return(preprocessor, line);
    return holds;
}

/* Obeys #elif, #else or #endif, and says whether the text after it is live. */
static bool begin_group(struct preprocessor *preprocessor, const struct token *directive)
{
    if (preprocessor->conditionals.count == preprocessor->file->outer_conditionals)
        fail_at(preprocessor->compilation, directive->site, "this #%s has no #if", directive->name->text);
    struct conditional *conditional = &preprocessor->conditionals.items[preprocessor->conditionals.count - 1];
    bool is_live = true;
    if (name_is(directive->name, "endif")) {
        preprocessor->conditionals.count--;
    } else {
        if (conditional->has_else)
            fail_at(preprocessor->compilation, directive->site, "this #%s comes after the #else of its #if",
                    directive->name->text);
        conditional->has_else = name_is(directive->name, "else");
        is_live =
            !conditional->was_taken && (conditional->has_else || read_condition(preprocessor, directive));
        conditional->was_taken |= is_live;
    }
    lexer_skip_line(&preprocessor->file->lexer);
    return is_live;
}

static void skip_dead_groups(struct preprocessor *preprocessor)
{
    struct lexer *lexer = &preprocessor->file->lexer;
    for (int depth = 0;;) {
        lexer_skip_to_directive(lexer);
        if (lexer_next(lexer, true).kind == TOKEN_END)
            return;
        struct token directive = lexer_next(lexer, true);
        const struct name *name = directive.name;
        if (name_is(name, "if") || name_is(name, "ifdef") || name_is(name, "ifndef"))
            depth++;
        else if (depth)
            depth -= name_is(name, "endif");
        else if ((name_is(name, "elif") || name_is(name, "else") || name_is(name, "endif")) &&
                 begin_group(preprocessor, &directive))
            return;
    }
}

static void obey_if(struct preprocessor *preprocessor, const struct token *directive)
{
    struct compilation *compilation = preprocessor->compilation;
    if (preprocessor->conditionals.count == compilation->request->limits->max_shader_nesting)
        fail_over_limit(compilation, directive->site, LIMIT_OF(max_shader_nesting));
    bool holds = read_condition(preprocessor, directive);
    LIST_ADD(compilation, &preprocessor->conditionals, (struct conditional){directive->site, holds, false});
    if (!holds)
        skip_dead_groups(preprocessor);
}

static void obey_else(struct preprocessor *preprocessor, const struct token *directive)
{
    if (!begin_group(preprocessor, directive))
        skip_dead_groups(preprocessor);
}

static void obey_define(struct preprocessor *preprocessor, const struct token *directive)
{
    (void)directive;
    define_macro(preprocessor, &preprocessor->file->lexer);
}

static void obey_undef(struct preprocessor *preprocessor, const struct token *directive)
{
    read_macro_name(preprocessor, directive)->macro = NULL;
}

static struct name *file_name(struct preprocessor *preprocessor, const struct source_text *source)
{
    return name_of(preprocessor->compilation, source->start.file ? source->start.file : "");
}

static void obey_include(struct preprocessor *preprocessor, const struct token *directive)
{
    struct compilation *compilation = preprocessor->compilation;
    const struct compile_request *request = compilation->request;
    const char *name = lexer_header_name(&preprocessor->file->lexer);
    if (!name) {
        const char *text = read_line_as_text(preprocessor, true);
        struct lexer lexer =
            lexer_open(compilation, (struct bytes){(const uint8_t *)text, strlen(text)}, directive->site);
        name = lexer_header_name(&lexer);
    }
    if (!name)
        fail_at(compilation, directive->site, "expected a file's name in quotes after #include");
    lexer_skip_line(&preprocessor->file->lexer);
    if (preprocessor->include_depth == request->limits->max_include_depth)
        fail_over_limit(compilation, directive->site, LIMIT_OF(max_include_depth));

    struct source_text found = {0};
    enum include_result result =
        request->find_include(request->context, name, &preprocessor->file->source, &found);
    if (result == INCLUDE_FAILED)
        fail_as_recorded(compilation, directive->site);
    if (result == INCLUDE_MISSING)
        fail_at(compilation, directive->site, "cannot find the include file \"%.200s\"", name);
    preprocessor->source_bytes += LEAST_INCLUDE_BYTES;
    if (file_name(preprocessor, &found)->is_included_once)
        found.text.size = 0;
    preprocessor->include_depth++;
    open_file(preprocessor, &found, directive->site);
}

static void obey_line(struct preprocessor *preprocessor, const struct token *directive)
{
    struct compilation *compilation = preprocessor->compilation;
    struct token_list *line = read_line(preprocessor, true);
    char *end;
    long number = strtol(line->items[0].name->text, &end, 10);
    if (line->items[0].kind != TOKEN_NUMBER || *end || number > MAX_LINE)
        fail_at(compilation, directive->site, "expected a line number after #line");
    struct site *site = &preprocessor->file->lexer.site;
    struct origin origin = *site->origin;
    if (line->items[1].kind == TOKEN_STRING)
        origin.file =
            name_intern(compilation, line->items[1].name->text + 1, line->items[1].name->length - 2)->text;
    *site = site_in(compilation, origin, (int)number - 1, site->column);
    token_list_return(preprocessor, line);
}

static void obey_error(struct preprocessor *preprocessor, const struct token *directive)
{
    fail_at(preprocessor->compilation, directive->site, "#error %.400s",
            read_line_as_text(preprocessor, false));
}

static void obey_warning(struct preprocessor *preprocessor, const struct token *directive)
{
    warn_at(preprocessor->compilation, directive->site, "#warning %s",
            read_line_as_text(preprocessor, false));
}

static void obey_pragma(struct preprocessor *preprocessor, const struct token *directive)
{
    struct compilation *compilation = preprocessor->compilation;
    const struct compile_request *request = compilation->request;
    const char *text = read_line_as_text(preprocessor, false);
    if (strcmp(text, "once") == 0)
        file_name(preprocessor, &preprocessor->file->source)->is_included_once = true;
    else if (request->pragma &&
             !request->pragma(request->context, text, compilation_place(compilation, directive->site)))
        fail_as_recorded(compilation, directive->site);
}

static void obey_directive(struct preprocessor *preprocessor, struct site site)
{
    static const struct {
        const char *name;
        void (*obey)(struct preprocessor *preprocessor, const struct token *directive);
    } directives[] = {
        {"define", obey_define}, {"if", obey_if},           {"ifdef", obey_if},
        {"ifndef", obey_if},     {"endif", obey_else},      {"else", obey_else},
        {"elif", obey_else},     {"include", obey_include}, {"include_with_pragmas", obey_include},
        {"pragma", obey_pragma}, {"undef", obey_undef},     {"line", obey_line},
        {"error", obey_error},   {"warning", obey_warning},
    };
    struct token directive = lexer_next(&preprocessor->file->lexer, true);
    directive.site = site;
    if (directive.kind == TOKEN_END)
        return;
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++) {
        if (name_is(directive.name, directives[i].name)) {
            directives[i].obey(preprocessor, &directive);
            return;
        }
    }
    struct suggestion suggestion = {.wrong = directive.name->text};
    for (size_t i = 0; i < sizeof directives / sizeof *directives; i++)
        suggestion_offer(&suggestion, directives[i].name);
    fail_at(preprocessor->compilation, site, "there is no directive #%.64s%s", directive.name->text,
            did_you_mean(preprocessor->compilation, &suggestion));
}

struct token next_file_token(struct preprocessor *preprocessor)
{
    for (;;) {
        struct open_file *file = preprocessor->file;
        struct token token = lexer_next(&file->lexer, false);
        if (token.name->code == '#' && token.starts_line) {
            obey_directive(preprocessor, token.site);
            continue;
        }
        if (token.kind == TOKEN_END && preprocessor->conditionals.count > file->outer_conditionals)
            fail_at(preprocessor->compilation,
                    preprocessor->conditionals.items[file->outer_conditionals].site,
                    "this #if has no #endif");
        if (token.kind != TOKEN_END || !file->outer)
            return token;
        preprocessor->file = file->outer;
        preprocessor->include_depth--;
    }
}

static void define_given_macros(struct preprocessor *preprocessor, struct site site)
{
    struct compilation *compilation = preprocessor->compilation;
    (name_of(compilation, "__LINE__")->macro = NEW(compilation, struct macro))->kind = MACRO_LINE;
    (name_of(compilation, "__FILE__")->macro = NEW(compilation, struct macro))->kind = MACRO_FILE;
    for (int i = 0; i < compilation->request->define_count; i++) {
        const char *define = compilation->request->defines[i];
        size_t length = strlen(define), name_length = strcspn(define, "=");
        uint8_t *text = mempcpy(compilation_take(compilation, length + 2, 1), define, length);
        text[1] = '1';
        text -= length;
        text[name_length] = ' ';
        struct lexer lexer =
            lexer_open(compilation, (struct bytes){text, name_length < length ? length : length + 2}, site);
        define_macro(preprocessor, &lexer);
    }
}

const struct token *preprocess(struct compilation *compilation)
{
    const struct compile_request *request = compilation->request;
    struct preprocessor preprocessor = {.compilation = compilation,
                                        .defined = name_of(compilation, "defined")};
    compilation_budget(compilation, LIMIT_OF(max_shader_tokens), 1);
    lexer_name_punctuators(compilation);

    /* What goes wrong in built-in text, with no other cause, is laid at the start of the user's last text. */
    struct site start = {0};
    for (int i = 0; i < request->text_count; i++) {
        struct place place = request->texts[i].start;
        if (!request->texts[i].built_in)
            start = site_in(compilation, (struct origin){.file = place.file}, place.line, place.column);
    }
    struct origin keywords = {.file = "keywords", .built_in = true, .led_from = start};
    struct token token = {.name = name_of(compilation, ""), .site = site_in(compilation, keywords, 1, 1)};
    define_given_macros(&preprocessor, token.site);

    LIST(struct token) tokens = {0};
    for (int i = 0; i < request->text_count; i++) {
        preprocessor.file = NULL;
        open_file(&preprocessor, &request->texts[i], request->texts[i].built_in ? start : (struct site){0});
        while ((token = next_expanded_token(&preprocessor)).kind != TOKEN_END)
            LIST_ADD(compilation, &tokens, token);
    }
    LIST_ADD(compilation, &tokens, token);
    return tokens.items;
}
