#pragma once

#include "api/compiler/source/names.h"

enum token_kind { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATOR, TOKEN_STRAY };

#define LONG_PUNCTUATORS(X)      \
    X(SHIFT_LEFT_ASSIGN, "<<=")  \
    X(SHIFT_RIGHT_ASSIGN, ">>=") \
    X(ELLIPSIS, "...")           \
    X(ADD_ASSIGN, "+=")          \
    X(SUBTRACT_ASSIGN, "-=")     \
    X(MULTIPLY_ASSIGN, "*=")     \
    X(DIVIDE_ASSIGN, "/=")       \
    X(REMAINDER_ASSIGN, "%=")    \
    X(AND_ASSIGN, "&=")          \
    X(OR_ASSIGN, "|=")           \
    X(XOR_ASSIGN, "^=")          \
    X(SHIFT_LEFT, "<<")          \
    X(SHIFT_RIGHT, ">>")         \
    X(LESS_EQUAL, "<=")          \
    X(GREATER_EQUAL, ">=")       \
    X(EQUAL, "==")               \
    X(NOT_EQUAL, "!=")           \
    X(AND, "&&")                 \
    X(OR, "||")                  \
    X(INCREMENT, "++")           \
    X(DECREMENT, "--")           \
    X(PASTE, "##")               \
    X(SCOPE, "::")

/* A punctuator of one character has that character as its code. */
#define PUNCTUATOR_CODE(constant, text) CODE_##constant,
enum { CODE_LAST_CHARACTER = 127, LONG_PUNCTUATORS(PUNCTUATOR_CODE) CODE_FIRST_KEYWORD };

struct token {
    struct name *name; /* its spelling */
    struct site site;
    uint8_t kind;
    bool follows_space, starts_line;
    bool is_final;      /* a macro's name, met within that macro */
    uint16_t parameter; /* from 1, in a macro's body */
};

/* From 1 for || to 10 for *; 0 if the code is no binary operator's. */
int binary_precedence(int code);
/* For messages: 'x', or "the end of the program". */
const char *token_describe(struct compilation *compilation, const struct token *token);
