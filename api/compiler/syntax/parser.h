/* What the parser's files share. It is a recursive descent. */
#pragma once

#include "api/compiler/syntax/tree.h"

/* clang-format off */
#define KEYWORDS(X)         \
    X(IF, "if")             \
    X(ELSE, "else")         \
    X(FOR, "for")           \
    X(WHILE, "while")       \
    X(DO, "do")             \
    X(SWITCH, "switch")     \
    X(CASE, "case")         \
    X(DEFAULT, "default")   \
    X(BREAK, "break")       \
    X(CONTINUE, "continue") \
    X(RETURN, "return")     \
    X(DISCARD, "discard")   \
    X(STRUCT, "struct")     \
    X(TYPEDEF, "typedef")   \
    X(TRUE, "true")         \
    X(FALSE, "false")
/* clang-format on */

/* Modifiers come last, with their bits added, since most may also name a variable. */
#define KEYWORD_CODE(constant, text) CODE_##constant,
enum { CODE_BEFORE_KEYWORDS = CODE_FIRST_KEYWORD - 1, KEYWORDS(KEYWORD_CODE) CODE_MODIFIER };

struct parser {
    struct compilation *compilation;
    const struct token *token;
};

static inline int code_of(const struct token *token)
{
    return token->name->code;
}

static inline bool is_identifier(const struct token *token)
{
    return token->kind == TOKEN_NAME && (code_of(token) == 0 || code_of(token) > CODE_MODIFIER);
}

static inline bool is_type_name(const struct token *token)
{
    return token->name->type_since && token->name->type_since <= token;
}

static inline const struct token *past_namespaces(const struct token *token)
{
    while (token->name->is_namespace && code_of(token + 1) == CODE_SCOPE)
        token += 2;
    return token;
}

static inline bool accept(struct parser *parser, int code)
{
    bool found = code_of(parser->token) == code;
    parser->token += found;
    return found;
}

/* parser.c */
void name_keywords(struct compilation *compilation);
struct node *new_node(struct parser *parser, enum node_kind kind, const struct token *token);
_Noreturn void fail_expecting(const struct parser *parser, const char *expected);
/* `where` ends the sentence "expected ';' ...". */
void expect(struct parser *parser, char code, const char *where);
const struct token *expect_identifier(struct parser *parser, const char *expected);
/* From an opening bracket to after its partner. */
void skip_brackets(struct parser *parser, char open, char close);
struct loop_attributes {
    enum loop_hint hint;
    struct node *most_rounds;
};
struct loop_attributes parse_attributes(struct parser *parser);

/* expressions.c */
struct node *parse_expression(struct parser *parser);
struct node *parse_assignment(struct parser *parser);
struct node *parse_initializer(struct parser *parser);
/* One that ends before a `>`. */
struct node *parse_type_argument(struct parser *parser);

/* statements.c */
struct node *parse_block(struct parser *parser);

/* declarations.c */
bool has_type_arguments(const struct token *token);
bool starts_declaration(const struct token *token);
unsigned parse_modifiers(struct parser *parser);
struct type_syntax *parse_type(struct parser *parser);
struct node *parse_dimensions(struct parser *parser);
/* Up to and with the semicolon, or a function's body. */
struct declaration *parse_declaration(struct parser *parser, bool allows_functions);
