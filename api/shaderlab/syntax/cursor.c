#include "api/shaderlab/syntax/cursor.h"

#include <ctype.h>

struct cursor cursor_start(const struct source_text *text)
{
    const char *start = (const char *)text->text.data;
    return (struct cursor){start, start + text->text.size, text->start};
}

void cursor_advance(struct cursor *cursor, size_t count)
{
    for (; count > 0 && !cursor_ended(cursor); count--) {
        char byte = *cursor->at++;
        if (byte == '\n' || (byte == '\r' && cursor_peek(cursor, 0) != '\n')) {
            cursor->place.line++;
            cursor->place.column = 1;
        } else if ((byte & 0xc0) != 0x80) {
            cursor->place.column++;
        }
    }
}

void cursor_skip_line(struct cursor *cursor)
{
    while (!cursor_at_line_end(cursor))
        cursor_advance(cursor, 1);
}

static bool skip(struct cursor *cursor, const char *text)
{
    size_t length = strlen(text);
    if (length > (size_t)(cursor->end - cursor->at) || memcmp(cursor->at, text, length) != 0)
        return false;
    cursor_advance(cursor, length);
    return true;
}

/* Text that is pasted from a web page or typed in an input method has the last three. */
static bool skip_space(struct cursor *cursor)
{
    if ((unsigned char)*cursor->at <= ' ') {
        cursor_advance(cursor, 1);
        return true;
    }
    return (*cursor->at == '\\' && (skip(cursor, "\\\r\n") || skip(cursor, "\\\n"))) ||
           (*cursor->at & 0x80 &&
            (skip(cursor, "\u00a0") || skip(cursor, "\u3000") || skip(cursor, "\ufeff")));
}

void cursor_skip_spaces(struct cursor *cursor)
{
    while (!cursor_at_line_end(cursor)) {
        if (*cursor->at == '/' && skip(cursor, "//"))
            cursor_skip_line(cursor);
        else if (*cursor->at == '/' && skip(cursor, "/*"))
            while (!cursor_ended(cursor) && !skip(cursor, "*/"))
                cursor_advance(cursor, 1);
        else if (!skip_space(cursor))
            return;
    }
}

size_t cursor_word_length(const struct cursor *cursor)
{
    size_t length = 0;
    while (isalnum((unsigned char)cursor_peek(cursor, length)) || cursor_peek(cursor, length) == '_')
        length++;
    return length;
}
