#include "api/importer/common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistr.h>

#define BLANKS " \t\r\n\f\v"

static bool is_utf16(struct content file)
{
    return strncmp(file.data, "\xff\xfe", 2) == 0 || strncmp(file.data, "\xfe\xff", 2) == 0;
}

struct content text_decoded(struct content file)
{
    if (!is_utf16(file))
        return file;
    uint16_t *units = (uint16_t *)file.data;
    size_t count = file.size / 2, size = 3 * count;
    for (size_t i = count; units[0] != 0xfeff && i--;)
        units[i] = __builtin_bswap16(units[i]);
    char *text = allocate(size + 1, 1);
    if (!u16_to_u8(units, count, (uint8_t *)text, &size))
        fail("it begins as UTF-16, but cannot be read as that");
    free(file.data);
    return (struct content){text, size};
}

char *text_start(struct content file)
{
    if (is_utf16(file))
        fail("it is saved as UTF-16; save it as UTF-8");
    return strncmp(file.data, "\xef\xbb\xbf", 3) == 0 ? file.data + 3 : file.data;
}

char *text_skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return (char *)text;
}

char *text_trimmed(char *text)
{
    text = text_skip_blanks(text);
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return text;
}

char *text_unescaped(char *text)
{
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool escape = from[0] == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2]);
        *to = escape ? (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16) : *from;
        from += escape ? 3 : 1;
    }
    *to = '\0';
    return text;
}

char *text_line(char **cursor)
{
    char *line = text_skip_blanks(*cursor), *end = line + strcspn(line, "\r\n");
    if (!*line)
        return NULL;
    *cursor = *end ? end + 1 : end;
    while (isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return line;
}

char *text_word(char **cursor)
{
    char *word = text_skip_blanks(*cursor), *end = word + strcspn(word, BLANKS);
    *cursor = text_skip_blanks(end);
    *end = '\0';
    return word;
}

/* Up to 15 digits with no exponent are one exact division, which is several times faster than strtod. */
static bool read_short_decimal(char **cursor, double *number)
{
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    char *start = text_skip_blanks(*cursor), *at = start + (*start == '-'), *point = NULL;
    uint64_t whole = 0;
    size_t digits = 0;
    for (; (*at >= '0' && *at <= '9') || (*at == '.' && !point); at++) {
        if (*at == '.') {
            point = at;
        } else {
            whole = 10 * whole + (uint64_t)(*at - '0');
            digits++;
        }
    }
    if (!digits || digits >= COUNT_OF(powers) || isalpha((unsigned char)*at))
        return false;
    *number = (*start == '-' ? -(double)whole : (double)whole) / powers[point ? at - point - 1 : 0];
    *cursor = at;
    return true;
}

bool text_number(char **cursor, double *number)
{
    char *start = *cursor;
    if (!read_short_decimal(cursor, number))
        *number = strtod(start, cursor);
    return *cursor != start;
}

bool text_lone_number(char **cursor, double *number)
{
    char *after = *cursor;
    if (!text_number(&after, number) || (*after && !isspace((unsigned char)*after)))
        return false;
    *cursor = text_skip_blanks(after);
    return true;
}

const char *text_file_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}
