#include "api/compiler/preprocess/lexer.h"

#define PUNCTUATOR_TEXT(constant, text) text,
static const char long_punctuators[][4] = {LONG_PUNCTUATORS(PUNCTUATOR_TEXT)};
static const char short_punctuators[] = "+-*/%&|^~!<>=?:;,.()[]{}#";

/* Later stages spell names out many times. */
enum { MAX_NAME_BYTES = 1024 };
enum { END = -1, LONG_PUNCTUATOR_COUNT = sizeof long_punctuators / sizeof *long_punctuators };

void lexer_name_punctuators(struct compilation *compilation)
{
    for (const char *character = short_punctuators; *character; character++)
        name_intern(compilation, character, 1)->code = (unsigned char)*character;
    for (int i = 0; i < LONG_PUNCTUATOR_COUNT; i++)
        name_of(compilation, long_punctuators[i])->code = CODE_LAST_CHARACTER + 1 + i;
}

struct lexer lexer_open(struct compilation *compilation, struct bytes text, struct site start)
{
    const uint8_t *data = text.size ? text.data : (const uint8_t *)"";
    return (struct lexer){compilation, data, data + text.size, start, true};
}

static bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_character(int c)
{
    return ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || is_digit(c);
}

static bool is_newline(int c)
{
    return c == '\n' || c == '\r';
}

static int peek(const struct lexer *lexer, ptrdiff_t ahead)
{
    return lexer->end - lexer->at > ahead ? lexer->at[ahead] : END;
}

static void advance(struct lexer *lexer, ptrdiff_t count)
{
    lexer->at += count;
    lexer->site.column += (int)count;
}

static void pass_newline(struct lexer *lexer)
{
    lexer->at += peek(lexer, 0) == '\r' && peek(lexer, 1) == '\n' ? 2 : 1;
    lexer->site.line++;
    lexer->site.column = 1;
    compilation_spend(lexer->compilation, lexer->site, lexer->site.line % 16 == 0);
}

/* A backslash that ends its line, even before blanks, joins the next line to it. */
static bool pass_continuation(struct lexer *lexer)
{
    if (peek(lexer, 0) != '\\')
        return false;
    ptrdiff_t length = 1;
    while (peek(lexer, length) == ' ' || peek(lexer, length) == '\t')
        length++;
    if (!is_newline(peek(lexer, length)))
        return false;
    lexer->at += length;
    pass_newline(lexer);
    return true;
}

/* One character: of UTF-8 if it can be, else of GBK or Shift JIS, whose second byte may be a backslash. */
static void pass_character(struct lexer *lexer)
{
    int lead = peek(lexer, 0), length = 1;
    if (lead >= 0x80) {
        int wanted = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
        while (length < wanted && (peek(lexer, length) & 0xc0) == 0x80)
            length++;
        if (length < wanted)
            length = peek(lexer, 1) >= 0x40 ? 2 : 1;
    }
    lexer->at += length;
    lexer->site.column++;
}

static void pass_line_comment(struct lexer *lexer)
{
    for (int before = 0, c; (c = peek(lexer, 0)) != END && !is_newline(c); before = c) {
        lexer->at++;
        /* After a byte that is not ASCII, the backslash may be half of a character. */
        if (c == '\\' && before < 0x80 && is_newline(peek(lexer, 0)))
            pass_newline(lexer);
    }
}

static void pass_block_comment(struct lexer *lexer)
{
    struct site start = lexer->site;
    advance(lexer, 2);
    while (peek(lexer, 0) != '*' || peek(lexer, 1) != '/') {
        if (peek(lexer, 0) == END)
            fail_at(lexer->compilation, start, "this comment has no closing */");
        if (is_newline(peek(lexer, 0)))
            pass_newline(lexer);
        else
            pass_character(lexer);
    }
    advance(lexer, 2);
}

/* Byte-order marks, and the blanks that come with code copied from a web page or typed in a CJK editor. */
static bool pass_wide_space(struct lexer *lexer)
{
    static const char *const spaces[] = {"\xef\xbb\xbf", "\xc2\xa0", "\xe3\x80\x80", "\xe2\x80\x8b",
                                         "\xa1\xa1"};
    for (size_t i = 0; i < sizeof spaces / sizeof *spaces; i++) {
        if (bytes_start_with((struct bytes){lexer->at, (size_t)(lexer->end - lexer->at)}, spaces[i])) {
            lexer->at += strlen(spaces[i]);
            lexer->site.column += i > 0;
            return true;
        }
    }
    return false;
}

/* Whether there was any. */
static bool pass_space(struct lexer *lexer, bool within_line)
{
    for (bool passed = false;; passed = true) {
        while (pass_continuation(lexer))
            ;
        int c = peek(lexer, 0);
        if (c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0 || c == 0x1a) {
            advance(lexer, 1);
        } else if (is_newline(c) && !within_line) {
            pass_newline(lexer);
            lexer->starts_line = true;
        } else if (c == '/' && peek(lexer, 1) == '/') {
            pass_line_comment(lexer);
        } else if (c == '/' && peek(lexer, 1) == '*') {
            pass_block_comment(lexer);
        } else if (c < 0x80 || !pass_wide_space(lexer)) {
            return passed;
        }
    }
}

static void pass_name(struct lexer *lexer)
{
    for (;;) {
        const uint8_t *end = lexer->at;
        while (end < lexer->end && is_name_character(*end))
            end++;
        advance(lexer, end - lexer->at);
        struct lexer after = *lexer;
        if (!pass_continuation(&after) || !is_name_character(peek(&after, 0)))
            return;
        *lexer = after;
    }
}

/* Unlike C's, a number ends before a swizzle, as in 1.xxx and 0.5.rr. */
static void pass_number(struct lexer *lexer)
{
    while (is_digit(peek(lexer, 0)))
        advance(lexer, 1);
    if (peek(lexer, 0) == '.' && peek(lexer, 1) != 'x' && peek(lexer, 1) != 'r')
        advance(lexer, peek(lexer, 1) == '#' && peek(lexer, 2) == 'I' ? 2 : 1);
    while (is_digit(peek(lexer, 0)))
        advance(lexer, 1);
    if ((peek(lexer, 0) | 32) == 'e' && (peek(lexer, 1) == '+' || peek(lexer, 1) == '-'))
        advance(lexer, 2);
    pass_name(lexer);
}

/* False if the line ends first. */
static bool pass_string(struct lexer *lexer)
{
    advance(lexer, 1);
    for (int c; (c = peek(lexer, 0)) != '"';) {
        if (c == END || is_newline(c))
            return false;
        if (c == '\\' && (peek(lexer, 1) == '"' || peek(lexer, 1) == '\\'))
            advance(lexer, 2);
        else if (!pass_continuation(lexer))
            pass_character(lexer);
    }
    advance(lexer, 1);
    return true;
}

static bool pass_character_literal(struct lexer *lexer)
{
    int last = peek(lexer, 1) == '\\' ? 2 : 1;
    if (peek(lexer, last) < ' ' || peek(lexer, last + 1) != '\'')
        return false;
    advance(lexer, last + 2);
    return true;
}

static enum token_kind pass_punctuator(struct lexer *lexer)
{
    int first = peek(lexer, 0), second = peek(lexer, 1);
    for (int i = 0; (second == first || second == '=') && i < LONG_PUNCTUATOR_COUNT; i++) {
        const char *text = long_punctuators[i];
        if (text[0] == first && text[1] == second && (!text[2] || text[2] == peek(lexer, 2))) {
            advance(lexer, text[2] ? 3 : 2);
            return TOKEN_PUNCTUATOR;
        }
    }
    pass_character(lexer);
    return strchr(short_punctuators, first) ? TOKEN_PUNCTUATOR : TOKEN_STRAY;
}

static struct name *spell_across_lines(struct lexer from, const uint8_t *end)
{
    char *text = compilation_take(from.compilation, (size_t)(end - from.at), 1);
    size_t length = 0;
    while (from.at < end)
        if (!pass_continuation(&from))
            text[length++] = (char)*from.at++;
    return name_intern(from.compilation, text, length);
}

struct token lexer_next(struct lexer *lexer, bool within_line)
{
    struct token token = {.follows_space = pass_space(lexer, within_line)};
    token.site = lexer->site;
    const uint8_t *start = lexer->at;
    int c = peek(lexer, 0);
    if (c == END || is_newline(c)) {
        token.name = name_intern(lexer->compilation, "", 0);
        token.starts_line = !within_line;
        return token;
    }
    token.starts_line = lexer->starts_line;
    lexer->starts_line = false;
    if (is_digit(c) || (c == '.' && is_digit(peek(lexer, 1)))) {
        token.kind = TOKEN_NUMBER;
        pass_number(lexer);
    } else if (is_name_character(c)) {
        token.kind = TOKEN_NAME;
        pass_name(lexer);
    } else if (c == '\'' && pass_character_literal(lexer)) {
        token.kind = TOKEN_NUMBER;
    } else if (c == '"') {
        token.kind = pass_string(lexer) ? TOKEN_STRING : TOKEN_STRAY;
    } else {
        token.kind = pass_punctuator(lexer);
    }
    if (token.kind != TOKEN_STRING && token.kind != TOKEN_STRAY && lexer->at - start > MAX_NAME_BYTES)
        fail_at(lexer->compilation, token.site, "a name or a number may have at most %d characters",
                MAX_NAME_BYTES);
    if (lexer->site.line == token.site.line)
        token.name = name_intern(lexer->compilation, (const char *)start, (size_t)(lexer->at - start));
    else
        token.name = spell_across_lines(
            (struct lexer){lexer->compilation, start, lexer->end, token.site, false}, lexer->at);
    compilation_spend(lexer->compilation, token.site, 1);
    return token;
}

void lexer_skip_line(struct lexer *lexer)
{
    for (;;) {
        pass_space(lexer, true);
        int c = peek(lexer, 0);
        if (c == END || is_newline(c))
            return;
        if (c == '"')
            pass_string(lexer);
        else
            do
                advance(lexer, 1);
            while ((c = peek(lexer, 0)) >= ' ' && c != '/' && c != '"' && c != '\\');
    }
}

void lexer_skip_to_directive(struct lexer *lexer)
{
    do {
        lexer_skip_line(lexer);
        pass_space(lexer, false);
    } while (peek(lexer, 0) != '#' && peek(lexer, 0) != END);
}

const char *lexer_header_name(struct lexer *lexer)
{
    pass_space(lexer, true);
    int open = peek(lexer, 0), close = open == '<' ? '>' : '"';
    if (open != '"' && open != '<')
        return NULL;
    ptrdiff_t length = 1;
    for (int c; (c = peek(lexer, length)) != close; length++)
        if (c == END || is_newline(c))
            return NULL;
    const char *name = name_intern(lexer->compilation, (const char *)lexer->at + 1, (size_t)length - 1)->text;
    advance(lexer, length + 1);
    return name;
}
