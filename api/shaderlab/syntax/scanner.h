/* ShaderLab's words, numbers, strings and marks, read one ahead. Words match in any letter case. The
 * functions that take `what` record "expected WHAT" and give false if it is not there. */
#pragma once

#include "api/shaderlab/data/builder.h"
#include "api/shaderlab/syntax/cursor.h"

enum scanned { SCANNED_END, SCANNED_WORD, SCANNED_NUMBER, SCANNED_STRING, SCANNED_OPEN_STRING, SCANNED_MARK };

struct scanner {
    struct lab_builder *builder;
    struct cursor cursor; /* after the token */
    enum scanned kind;
    const char *text; /* a string's is within its quotes */
    size_t length;
    struct place place;
};

/* A table of them ends with a NULL word. Of several words for one number, the first is the usual one. */
struct lab_choice {
    const char *word;
    int number;
};

void scan_next(struct scanner *scanner);
bool scan_is_word(const struct scanner *scanner, const char *word);
bool scan_is_mark(const struct scanner *scanner, char mark);
/* These step past the token if it is the one given. */
bool scan_accept_word(struct scanner *scanner, const char *word);
bool scan_accept_mark(struct scanner *scanner, char mark);
bool scan_accept_choice(struct scanner *scanner, const struct lab_choice *choices, int *number);

/* Always false. `nearest` may be NULL. */
bool scan_expected(struct scanner *scanner, const char *what, const char *nearest);
/* The word among these that the token was probably meant to be, or NULL. */
const char *scan_nearest(const struct scanner *scanner, const struct lab_choice *choices);

bool scan_mark(struct scanner *scanner, char mark, const char *what);
bool scan_string(struct scanner *scanner, const char *what, const char **text);
bool scan_name(struct scanner *scanner, const char *what, const char **name);
bool scan_number(struct scanner *scanner, const char *what, float *number);
/* One of the words. The message lists them, after `command`. */
bool scan_choice(struct scanner *scanner, const char *command, const struct lab_choice *choices, int *number);
/* A name in square brackets. */
bool scan_reference(struct scanner *scanner, const char **name);
/* A [_Property], or else one of the choices; without choices, a number. */
bool scan_value(struct scanner *scanner, const char *command, const struct lab_choice *choices,
                struct lab_value *value);

/* Reads "{", then calls `read` until "}". */
typedef bool scan_reader(struct scanner *scanner, void *target);
bool scan_block(struct scanner *scanner, const char *name, scan_reader *read, void *target);
/* Steps over a block, and those within it. */
bool scan_skip_block(struct scanner *scanner, const char *name);
