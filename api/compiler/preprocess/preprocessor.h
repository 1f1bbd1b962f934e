/* What the preprocessor's files share. */
#pragma once

#include "api/compiler/preprocess/lexer.h"

struct token_list {
    struct token *items;
    int count, capacity;
    struct token_list *next_spare;
};

struct macro {
    enum { MACRO_OBJECT, MACRO_FUNCTION, MACRO_LINE, MACRO_FILE } kind;
    const struct token *body;
    int body_count, parameter_count;
    bool is_variadic, is_expanding;
};

/* Tokens that are read before the file's next. */
struct expansion {
    const struct token *next, *end;
    struct macro *macro;     /* NULL for an argument or a directive's line, at whose end reading stops */
    struct token_list *list; /* that holds a macro's tokens */
    struct site site;
};

struct conditional {
    struct site site;
    bool was_taken, has_else;
};

struct open_file {
    struct lexer lexer;
    struct source_text source;
    int outer_conditionals;
    struct open_file *outer;
};

struct preprocessor {
    struct compilation *compilation;
    struct open_file *file;
    int include_depth;
    size_t source_bytes;
    LIST(struct conditional) conditionals;
    LIST(struct expansion) expansions;
    struct token_list *spare_lists;
    struct token unread; /* the file's next token, if its name is set */
    bool in_condition;
    struct name *defined;
};

/* preprocess.c: the files' next token, with directives obeyed. */
struct token next_file_token(struct preprocessor *preprocessor);

/* macros.c */
struct token_list *token_list_take(struct preprocessor *preprocessor);
void token_list_return(struct preprocessor *preprocessor, struct token_list *list);
/* Reads the rest of a #define. */
void define_macro(struct preprocessor *preprocessor, struct lexer *lexer);
struct token next_expanded_token(struct preprocessor *preprocessor);
struct token_list *expand_tokens(struct preprocessor *preprocessor, const struct token *tokens, int count,
                                 struct site site);

/* condition.c: of tokens that are expanded, and end with TOKEN_END. */
bool evaluate_condition(struct compilation *compilation, const struct token *tokens);
