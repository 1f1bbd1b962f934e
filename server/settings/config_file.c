/* inih splits the lines. What it would drop without a word, which might be a token, is dealt with here: all
 * after a line end that it does not know, after a section's name, or after a # inside quotes. */
#include "server/settings/config_file.h"

#include "server/base/stream.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONFIG_BYTES = 1 << 20 };

struct reading {
    config_visitor *visit;
    void *context;
    struct problem *problem;
};

static bool only_a_comment_follows(const char *text)
{
    size_t spaces = strspn(text, " \t");
    return !text[spaces] || (spaces && strchr("#;", text[spaces]));
}

/* The value lies in inih's copy of the line, so the byte before it tells if a space came first. */
static bool find_value(const char **value, size_t *length, struct problem *problem)
{
    const char *start = *value, *end = start;
    if (*start == '"' || *start == '\'') {
        while ((end = strchr(end + 1, *start)) && !only_a_comment_follows(end + 1))
            ;
        if (!end)
            return problem_set(problem, FAULT_BAD_REQUEST,
                               "a value that starts with a quote must end with it");
        *value = ++start;
    } else if (!*start || !strchr("#;", *start) || !isblank((unsigned char)start[-1])) {
        while (!only_a_comment_follows(end))
            end++;
    }
    *length = (size_t)(end - start);
    return true;
}

static int read_entry(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    struct reading *reading = context;
    size_t length = 0;
    if (!find_value(&value, &length, reading->problem))
        return false;
    char *bare = strndup(value, length);
    bool visited = bare ? reading->visit(reading->context, name, bare, reading->problem)
                        : problem_out_of_memory(reading->problem);
    free(bare);
    return visited;
}

/* Gives inih the next line, as fgets would. */
static char *next_line(char *line, int capacity, void *context)
{
    char **rest = context;
    const char *next = stream_take_line(rest);
    if (!next)
        return NULL;
    snprintf(line, (size_t)capacity, "%s", next);
    char *start = line + strspn(line, " \t"), *closing = *start == '[' ? strchr(start, ']') : NULL;
    if (closing && !only_a_comment_follows(closing + 1))
        *closing = '\0'; /* which makes the line an error */
    return line;
}

bool config_file_read(const char *path, config_visitor *visit, void *context, struct problem *problem)
{
    size_t size;
    char *text = stream_read_file(path, MAX_CONFIG_BYTES, &size);
    if (!text)
        return problem_set(problem, FAULT_BAD_REQUEST, "cannot read the config file %s: %s", path,
                           strerror(errno));
    ini_allow_multiline = false; /* an indented line is a key of its own */
    ini_allow_inline_comments = false;
    ini_stop_on_first_error = true;
    ini_max_line = (int)size + 3; /* so that every line fits */
    bool is_text = strlen(text) == size;
    char *rest = text;
    int bad_line =
        is_text ? ini_parse_stream(next_line, &rest, read_entry, &(struct reading){visit, context, problem})
                : 1;
    free(text);
    if (!bad_line)
        return true;
    problem_set(problem, FAULT_BAD_REQUEST, is_text ? "expected NAME = VALUE" : "not UTF-8 text");
    return problem_prefix(problem, "%s:%d", path, bad_line);
}
