/* Bytes to tokens. Comments and strings may be in any encoding that keeps ASCII's control characters. */
#pragma once

#include "api/compiler/preprocess/token.h"

struct lexer {
    struct compilation *compilation;
    const uint8_t *at, *end;
    struct site site; /* of `at` */
    bool starts_line;
};

void lexer_name_punctuators(struct compilation *compilation);
struct lexer lexer_open(struct compilation *compilation, struct bytes text, struct site start);
/* TOKEN_END at the end of the text, and with `within_line` at the end of the line, which is left unread. */
struct token lexer_next(struct lexer *lexer, bool within_line);
void lexer_skip_line(struct lexer *lexer);
/* Moves to the next # that starts a line, or to the end. */
void lexer_skip_to_directive(struct lexer *lexer);
/* What stands between quotes or angle brackets, with no escapes. NULL if neither is next. */
const char *lexer_header_name(struct lexer *lexer);
