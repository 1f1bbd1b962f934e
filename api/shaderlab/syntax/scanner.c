#include "api/shaderlab/syntax/scanner.h"

#include "api/problem/suggest.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_SHOWN = 48 };

/* Unity's upgrader leaves "#warning" lines between blocks, and a semicolon is a habit from Cg. */
static void skip_blanks(struct cursor *cursor)
{
    for (cursor_skip_spaces(cursor); !cursor_ended(cursor); cursor_skip_spaces(cursor)) {
        if (*cursor->at == '#')
            cursor_skip_line(cursor);
        else if (cursor_at_line_end(cursor) || *cursor->at == ';')
            cursor_advance(cursor, 1);
        else
            return;
    }
}

static size_t past_digits(const struct cursor *cursor, size_t at)
{
    while (isdigit((unsigned char)cursor_peek(cursor, at)))
        at++;
    return at;
}

static size_t number_length(const struct cursor *cursor)
{
    size_t length = past_digits(cursor, 0);
    if (cursor_peek(cursor, length) == '.' && (length > 0 || past_digits(cursor, 1) > 1))
        length = past_digits(cursor, length + 1);
    if (length > 0 && tolower((unsigned char)cursor_peek(cursor, length)) == 'e') {
        char sign = cursor_peek(cursor, length + 1);
        size_t digits = length + 1 + (sign == '-' || sign == '+');
        if (past_digits(cursor, digits) > digits)
            length = past_digits(cursor, digits);
    }
    return length + (length > 0 && tolower((unsigned char)cursor_peek(cursor, length)) == 'f');
}

/* A string has no escapes, so a backslash that ends a GBK or Shift JIS character is harmless. */
static void read_string(struct scanner *scanner)
{
    struct cursor *cursor = &scanner->cursor;
    cursor_advance(cursor, 1);
    scanner->text = cursor->at;
    while (!cursor_at_line_end(cursor) && *cursor->at != '"')
        cursor_advance(cursor, 1);
    scanner->length = (size_t)(cursor->at - scanner->text);
    scanner->kind = cursor_at_line_end(cursor) ? SCANNED_OPEN_STRING : SCANNED_STRING;
    cursor_advance(cursor, 1);
}

void scan_next(struct scanner *scanner)
{
    struct cursor *cursor = &scanner->cursor;
    skip_blanks(cursor);
    scanner->place = cursor->place;
    scanner->text = cursor->at;
    if (cursor_peek(cursor, 0) == '"') {
        read_string(scanner);
        return;
    }
    size_t number = number_length(cursor), word = cursor_word_length(cursor);
    scanner->kind = word > number          ? SCANNED_WORD
                    : number > 0           ? SCANNED_NUMBER
                    : cursor_ended(cursor) ? SCANNED_END
                                           : SCANNED_MARK;
    scanner->length = word > number ? word : number;
    if (scanner->kind == SCANNED_MARK)
        for (scanner->length = 1; (cursor_peek(cursor, scanner->length) & 0xc0) == 0x80;)
            scanner->length++;
    cursor_advance(cursor, scanner->length);
}

bool scan_is_word(const struct scanner *scanner, const char *word)
{
    return scanner->kind == SCANNED_WORD && scanner->length == strlen(word) &&
           strncasecmp(scanner->text, word, scanner->length) == 0;
}

bool scan_is_mark(const struct scanner *scanner, char mark)
{
    return scanner->kind == SCANNED_MARK && *scanner->text == mark;
}

static bool step_if(struct scanner *scanner, bool matches)
{
    if (matches)
        scan_next(scanner);
    return matches;
}

bool scan_accept_word(struct scanner *scanner, const char *word)
{
    return step_if(scanner, scan_is_word(scanner, word));
}

bool scan_accept_mark(struct scanner *scanner, char mark)
{
    return step_if(scanner, scan_is_mark(scanner, mark));
}

bool scan_accept_choice(struct scanner *scanner, const struct lab_choice *choices, int *number)
{
    for (; choices->word; choices++) {
        if (scan_accept_word(scanner, choices->word)) {
            *number = choices->number;
            return true;
        }
    }
    return false;
}

static int shown_length(const struct scanner *scanner)
{
    return scanner->length < LONGEST_SHOWN ? (int)scanner->length : LONGEST_SHOWN;
}

bool scan_expected(struct scanner *scanner, const char *what, const char *nearest)
{
    struct problem *problem = scanner->builder->problem;
    if (scanner->kind == SCANNED_OPEN_STRING)
        return shader_fault(problem, scanner->place, "this text has no closing quote");
    if (scanner->kind == SCANNED_END)
        return shader_fault(problem, scanner->place, "expected %s, but the file ends", what);
    char quote = scanner->kind == SCANNED_STRING ? '"' : '\'';
    return shader_fault(problem, scanner->place, "expected %s, but found %c%.*s%c%s", what, quote,
                        shown_length(scanner), scanner->text, quote, lab_hint(nearest).text);
}

const char *scan_nearest(const struct scanner *scanner, const struct lab_choice *choices)
{
    char word[LONGEST_SHOWN + 1];
    snprintf(word, sizeof word, "%.*s", shown_length(scanner), scanner->text);
    struct suggestion suggestion = {.wrong = word};
    for (; choices->word && (scanner->kind == SCANNED_WORD || scanner->kind == SCANNED_STRING); choices++)
        suggestion_offer(&suggestion, choices->word);
    return suggestion.best;
}

bool scan_mark(struct scanner *scanner, char mark, const char *what)
{
    return scan_accept_mark(scanner, mark) || scan_expected(scanner, what, NULL);
}

static bool copy_token(struct scanner *scanner, enum scanned kind, const char *what, const char **text)
{
    if (scanner->kind != kind)
        return scan_expected(scanner, what, NULL);
    *text = lab_copy(scanner->builder, scanner->text, scanner->length);
    return step_if(scanner, *text != NULL);
}

bool scan_string(struct scanner *scanner, const char *what, const char **text)
{
    return copy_token(scanner, SCANNED_STRING, what, text);
}

bool scan_name(struct scanner *scanner, const char *what, const char **name)
{
    return copy_token(scanner, SCANNED_WORD, what, name);
}

bool scan_number(struct scanner *scanner, const char *what, float *number)
{
    bool negative = scan_accept_mark(scanner, '-');
    if (!negative)
        scan_accept_mark(scanner, '+');
    if (scanner->kind != SCANNED_NUMBER)
        return scan_expected(scanner, what, NULL);
    char digits[128];
    snprintf(digits, sizeof digits, "%.*s", (int)scanner->length, scanner->text);
    *number = strtof(digits, NULL) * (negative ? -1.0f : 1.0f);
    if (!isfinite(*number))
        return shader_fault(scanner->builder->problem, scanner->place, "this number is too large");
    return step_if(scanner, true);
}

static bool expected_choice(struct scanner *scanner, const char *command, const struct lab_choice *choices,
                            const char *last)
{
    char what[400] = "";
    size_t length = 0;
    for (const struct lab_choice *choice = choices; choice->word; choice++)
        if (choice == choices || choice->number != choice[-1].number)
            length += (size_t)snprintf(what + length, sizeof what - length, "%s, ", choice->word);
    what[length - 2] = '\0';
    char *comma = strrchr(what, ',');
    if (!last && comma) {
        *comma = '\0';
        last = comma + 2;
    }
    char sentence[512];
    snprintf(sentence, sizeof sentence, "%s or %s for %s", what, last ? last : "nothing", command);
    return scan_expected(scanner, sentence, scan_nearest(scanner, choices));
}

bool scan_choice(struct scanner *scanner, const char *command, const struct lab_choice *choices, int *number)
{
    return scan_accept_choice(scanner, choices, number) || expected_choice(scanner, command, choices, NULL);
}

bool scan_reference(struct scanner *scanner, const char **name)
{
    return scan_mark(scanner, '[', "a property's name in square brackets") &&
           scan_name(scanner, "a property's name after '['", name) &&
           scan_mark(scanner, ']', "']' after the property's name");
}

bool scan_value(struct scanner *scanner, const char *command, const struct lab_choice *choices,
                struct lab_value *value)
{
    *value = (struct lab_value){.is_set = true};
    if (scan_is_mark(scanner, '['))
        return scan_reference(scanner, &value->property);
    if (!choices || scanner->kind == SCANNED_NUMBER) {
        char what[96];
        snprintf(what, sizeof what, "a number or a [_Property] for %s", command);
        return scan_number(scanner, what, &value->number);
    }
    int number;
    if (!scan_accept_choice(scanner, choices, &number))
        return expected_choice(scanner, command, choices, "a [_Property]");
    value->number = (float)number;
    return true;
}

static bool open_block(struct scanner *scanner, const char *name)
{
    char what[96];
    snprintf(what, sizeof what, "'{' after %s", name);
    return scan_mark(scanner, '{', what);
}

static bool unclosed(struct scanner *scanner, const char *name, struct place opened)
{
    return shader_fault(scanner->builder->problem, opened, "this '{' of %s has no closing '}'", name);
}

bool scan_block(struct scanner *scanner, const char *name, scan_reader *read, void *target)
{
    struct place opened = scanner->place;
    if (!open_block(scanner, name))
        return false;
    while (!scan_accept_mark(scanner, '}')) {
        if (scanner->kind == SCANNED_END)
            return unclosed(scanner, name, opened);
        if (!read(scanner, target))
            return false;
    }
    return true;
}

bool scan_skip_block(struct scanner *scanner, const char *name)
{
    struct place opened = scanner->place;
    if (!open_block(scanner, name))
        return false;
    for (int depth = 1; depth > 0; scan_next(scanner)) {
        if (scanner->kind == SCANNED_END)
            return unclosed(scanner, name, opened);
        depth += scan_is_mark(scanner, '{') - scan_is_mark(scanner, '}');
    }
    return true;
}
