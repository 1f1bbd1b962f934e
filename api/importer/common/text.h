/* Lines, words and numbers of text formats. */
#pragma once

#include "api/importer/common/channel.h"

/* Where a file's text begins, after any byte-order mark. */
char *text_start(struct content file);

/* These cut the text in place and move the cursor on. */

/* The next line that is not blank, trimmed; NULL at the end. Takes any line ending. */
char *text_line(char **cursor);
/* The next word, or "" at the end. The cursor is left at the word after it. */
char *text_word(char **cursor);
/* False, with the cursor in place, if no number comes next. */
bool text_number(char **cursor, double *number);

/* What follows the last slash or backslash. */
const char *text_file_name(const char *path);

/* A growing text. */
struct output_text {
    char *data;
    size_t size, capacity;
};

void text_append(struct output_text *text, const char *addition);
/* Appends "keyword rest" and a line end. */
void text_append_line(struct output_text *text, const char *keyword, const char *rest);

/* assimp keeps coordinates in floats. If the lines that begin with `keyword` hold points too far out for
 * that, this sets the origin to the first of them, and otherwise to zero. */
void text_choose_origin(const char *text, const char *keyword, double origin[3]);
/* text_append_line for such a line, with the origin subtracted. */
void text_append_point(struct output_text *text, const char *keyword, char *rest, const double origin[3]);
