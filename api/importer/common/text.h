/* Lines, words and numbers of text formats. */
#pragma once

#include "api/importer/common/channel.h"

/* Takes over a file, and gives it in UTF-8 if its mark says UTF-16. */
struct content text_decoded(struct content file);
/* Where a file's text begins, after any byte-order mark. */
char *text_start(struct content file);

/* These cut the text in place and move the cursor on. */

/* The next line that is not blank, trimmed; NULL at the end. Takes any line ending. */
char *text_line(char **cursor);
/* The next word, or "" at the end. The cursor is left at the word after it. */
char *text_word(char **cursor);
/* False, with the cursor in place, if no number comes next. */
bool text_number(char **cursor, double *number);
/* The same, but only for one that is a whole word, unlike the start of "2k.png". */
bool text_lone_number(char **cursor, double *number);

char *text_skip_blanks(const char *text);
/* Cuts the blanks off both ends. */
char *text_trimmed(char *text);
/* Replaces each %XX with its byte. */
char *text_unescaped(char *text);

/* What follows the last slash or backslash. */
const char *text_file_name(const char *path);
