#include "api/compiler/syntax/parser.h"

#include <strings.h>

void name_keywords(struct compilation *compilation)
{
#define KEYWORD_TEXT(constant, text) text,
    static const char *const keywords[] = {KEYWORDS(KEYWORD_TEXT)};
    static const struct {
        const char *text;
        unsigned bits;
    } modifiers[] = {
        {"static", MODIFIER_STATIC},
        {"const", MODIFIER_CONST},
        {"uniform", MODIFIER_UNIFORM},
        {"in", MODIFIER_IN},
        {"out", MODIFIER_OUT},
        {"inout", MODIFIER_IN | MODIFIER_OUT},
        {"nointerpolation", MODIFIER_FLAT},
        {"flat", MODIFIER_FLAT},
        {"row_major", MODIFIER_ROW_MAJOR},
        {"groupshared", MODIFIER_SHARED},
    };
    static const char *const ignored[] = {
        "inline",           "extern",   "volatile", "precise",       "shared",  "column_major",
        "linear",           "centroid", "sample",   "noperspective", "snorm",   "unorm",
        "varying",          "point",    "line",     "triangle",      "lineadj", "triangleadj",
        "globallycoherent", "export",
    };
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        name_of(compilation, keywords[i])->code = CODE_FIRST_KEYWORD + (int)i;
    name_of(compilation, "class")->code = CODE_STRUCT;
    for (size_t i = 0; i < sizeof modifiers / sizeof *modifiers; i++)
        name_of(compilation, modifiers[i].text)->code = CODE_MODIFIER + (int)modifiers[i].bits;
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        name_of(compilation, ignored[i])->code = CODE_MODIFIER + MODIFIER_IGNORED;
}

struct node *new_node(struct parser *parser, enum node_kind kind, const struct token *token)
{
    struct node *node = NEW(parser->compilation, struct node);
    node->kind = kind;
    node->token = token;
    node->code = code_of(token);
    compilation_spend(parser->compilation, token->site, 1);
    return node;
}

void fail_expecting(const struct parser *parser, const char *expected)
{
    if (parser->token->kind == TOKEN_STRAY && parser->token->name->text[0] == '"')
        fail_at(parser->compilation, parser->token->site, "this string has no closing quote");
    fail_at(parser->compilation, parser->token->site, "expected %s, but found %s", expected,
            token_describe(parser->compilation, parser->token));
}

void expect(struct parser *parser, char code, const char *where)
{
    if (accept(parser, code))
        return;
    const char *expected = compilation_format(parser->compilation, "'%c' %s", code, where);
    const struct token *last = parser->token - 1;
    struct site site = last->site, next = parser->token->site;
    if (code != ';' || parser->token->kind == TOKEN_STRAY ||
        (site.line == next.line && site.origin->file == next.origin->file))
        fail_expecting(parser, expected);
    /* A semicolon is missed at the end of its own line, not at the start of the next. */
    site.column += site.origin->macro ? 0 : (int)last->name->length;
    fail_at(parser->compilation, site, "expected %s", expected);
}

const struct token *expect_identifier(struct parser *parser, const char *expected)
{
    if (!is_identifier(parser->token))
        fail_expecting(parser, expected);
    return parser->token++;
}

void skip_brackets(struct parser *parser, char open, char close)
{
    const struct token *start = parser->token;
    int depth = 0;
    do {
        if (parser->token->kind == TOKEN_END)
            fail_at(parser->compilation, start->site, "this '%c' has no closing '%c'", open, close);
        depth += (code_of(parser->token) == open) - (code_of(parser->token) == close);
        parser->token++;
    } while (depth > 0);
}

struct loop_attributes parse_attributes(struct parser *parser)
{
    struct loop_attributes found = {HINT_NONE, NULL};
    while (code_of(parser->token) == '[') {
        const struct token *name = parser->token + 1;
        skip_brackets(parser, '[', ']');
        if (strcasecmp(name->name->text, "loop") == 0)
            found.hint = HINT_LOOP;
        if (strcasecmp(name->name->text, "unroll") != 0)
            continue;
        found.hint = HINT_UNROLL;
        if (code_of(name + 1) == '(' && code_of(name + 2) != ')')
            found.most_rounds = parse_assignment(&(struct parser){parser->compilation, name + 2});
    }
    return found;
}
