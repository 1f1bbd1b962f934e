#include "api/compiler/preprocess/token.h"

int binary_precedence(int code)
{
    static const uint8_t precedences[CODE_FIRST_KEYWORD] = {[CODE_OR] = 1,
                                                            [CODE_AND] = 2,
                                                            ['|'] = 3,
                                                            ['^'] = 4,
                                                            ['&'] = 5,
                                                            [CODE_EQUAL] = 6,
                                                            [CODE_NOT_EQUAL] = 6,
                                                            ['<'] = 7,
                                                            ['>'] = 7,
                                                            [CODE_LESS_EQUAL] = 7,
                                                            [CODE_GREATER_EQUAL] = 7,
                                                            [CODE_SHIFT_LEFT] = 8,
                                                            [CODE_SHIFT_RIGHT] = 8,
                                                            ['+'] = 9,
                                                            ['-'] = 9,
                                                            ['*'] = 10,
                                                            ['/'] = 10,
                                                            ['%'] = 10};
    return code < CODE_FIRST_KEYWORD ? precedences[code] : 0;
}

const char *token_describe(struct compilation *compilation, const struct token *token)
{
    unsigned char first = (unsigned char)token->name->text[0];
    if (token->kind == TOKEN_END)
        return token->starts_line ? "the end of the program" : "the end of the line";
    if (token->kind == TOKEN_STRAY && (first < ' ' || first > '~'))
        return compilation_format(compilation, "a character that is not plain ASCII (byte 0x%02X)", first);
    return compilation_format(compilation, "'%.64s'", token->name->text);
}
