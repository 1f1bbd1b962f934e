/* Steps through shader text, keeping its place. */
#pragma once

#include "api/compiler/source/source.h"

struct cursor {
    const char *at, *end;
    struct place place;
};

struct cursor cursor_start(const struct source_text *text);

/* The byte `ahead` of the cursor, or 0 past the end. */
static inline char cursor_peek(const struct cursor *cursor, size_t ahead)
{
    return ahead < (size_t)(cursor->end - cursor->at) ? cursor->at[ahead] : '\0';
}

static inline bool cursor_ended(const struct cursor *cursor)
{
    return cursor->at == cursor->end;
}

static inline bool cursor_at_line_end(const struct cursor *cursor)
{
    return cursor_ended(cursor) || *cursor->at == '\n' || *cursor->at == '\r';
}

void cursor_advance(struct cursor *cursor, size_t count);
void cursor_skip_line(struct cursor *cursor);
/* Skips spaces, comments and joins of lines, up to a line's end. */
void cursor_skip_spaces(struct cursor *cursor);
/* The number of letters, digits and underscores at the cursor. */
size_t cursor_word_length(const struct cursor *cursor);
