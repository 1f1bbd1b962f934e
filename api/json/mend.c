#include "api/json/mend.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ESCAPE_BYTES = 6 };

/* The code of the "\uXXXX" at `text`, or -1. */
static long escaped_code(const char *text)
{
    char digits[5] = "", *end;
    if (strncmp(text, "\\u", 2) != 0)
        return -1;
    memcpy(digits, text + 2, strnlen(text + 2, 4));
    long code = strtol(digits, &end, 16);
    return end == digits + 4 ? code : -1;
}

/* Each of these returns the bytes that it has dealt with. */

static size_t mend_escape(char *text)
{
    long code = escaped_code(text);
    if (code < 0)
        return 2;
    if ((code & ~0x3ff) == 0xd800 && (escaped_code(text + ESCAPE_BYTES) & ~0x3ff) == 0xdc00)
        return 2 * (size_t)ESCAPE_BYTES;
    for (int i = 2; (code == 0 || (code & ~0x7ff) == 0xd800) && i < ESCAPE_BYTES; i++)
        text[i] = "\\ufffd"[i];
    return ESCAPE_BYTES;
}

static size_t mend_number(char *text)
{
    static const char large[] = "1e308";
    char *end;
    bool overflows = isinf(strtod(text, &end));
    size_t length = (size_t)(end - text);
    for (size_t i = 0; overflows && i < length; i++)
        text[i] = i < sizeof large - 1 ? large[i] : ' ';
    return length;
}

void json_mend(char *text, size_t size)
{
    bool quoted = false;
    for (size_t at = 0; at < size;) {
        if (quoted && text[at] == '\\')
            at += mend_escape(text + at);
        else if (!quoted && text[at] >= '0' && text[at] <= '9')
            at += mend_number(text + at);
        else
            quoted ^= text[at++] == '"';
    }
}
