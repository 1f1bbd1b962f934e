#include "api/importer/common/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n\f\v"

char *text_start(struct content file)
{
    if (strncmp(file.data, "\xff\xfe", 2) == 0 || strncmp(file.data, "\xfe\xff", 2) == 0)
        fail("it is saved as UTF-16; save it as UTF-8");
    return strncmp(file.data, "\xef\xbb\xbf", 3) == 0 ? file.data + 3 : file.data;
}

static char *skip_blanks(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

char *text_line(char **cursor)
{
    char *line = skip_blanks(*cursor), *end = line + strcspn(line, "\r\n");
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
    char *word = skip_blanks(*cursor), *end = word + strcspn(word, BLANKS);
    *cursor = skip_blanks(end);
    *end = '\0';
    return word;
}

bool text_number(char **cursor, double *number)
{
    char *start = *cursor;
    *number = strtod(start, cursor);
    return *cursor != start;
}

const char *text_file_name(const char *path)
{
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

void text_append(struct output_text *text, const char *addition)
{
    size_t size = strlen(addition);
    if (text->size + size >= text->capacity) {
        text->capacity += text->capacity / 2 + size + 1;
        char *grown = realloc(text->data, text->capacity);
        if (!grown)
            fail_for_memory();
        text->data = grown;
    }
    memcpy(text->data + text->size, addition, size + 1);
    text->size += size;
}

void text_append_line(struct output_text *text, const char *keyword, const char *rest)
{
    text_append(text, keyword);
    text_append(text, " ");
    text_append(text, rest);
    text_append(text, "\n");
}

static bool read_point(char **cursor, double point[3])
{
    return text_number(cursor, &point[0]) && text_number(cursor, &point[1]) && text_number(cursor, &point[2]);
}

void text_choose_origin(const char *text, const char *keyword, double origin[3])
{
    /* A sample of the points is enough: moving a model that did not need it only costs time. */
    enum { SAMPLE = 1000, FAR_IN_EXTENTS = 200 };
    size_t length = strlen(keyword);
    double extent = 0, distance = 0, point[3];
    int count = 0;
    for (char *line = (char *)text; *(line = skip_blanks(line)) && count < SAMPLE;
         line += strcspn(line, "\r\n")) {
        if (strncasecmp(line, keyword, length) != 0 || !isspace((unsigned char)line[length]))
            continue;
        if (!read_point(&(char *){line + length}, point))
            continue;
        if (!count++)
            memcpy(origin, point, sizeof point);
        for (int axis = 0; axis < 3; axis++) {
            extent = fmax(extent, fabs(point[axis] - origin[axis]));
            distance = fmax(distance, fabs(origin[axis]));
        }
    }
    if (!(distance > FAR_IN_EXTENTS * extent))
        memset(origin, 0, sizeof point);
}

void text_append_point(struct output_text *text, const char *keyword, char *rest, const double origin[3])
{
    double point[3];
    char *after = rest, moved[128];
    if ((origin[0] != 0 || origin[1] != 0 || origin[2] != 0) && read_point(&after, point)) {
        snprintf(moved, sizeof moved, "%s %.9g %.9g %.9g", keyword, point[0] - origin[0],
                 point[1] - origin[1], point[2] - origin[2]);
        text_append_line(text, moved, after);
    } else {
        text_append_line(text, keyword, rest);
    }
}
