/* jansson recurses, takes up to 78 times a text's size and can crash if an allocation fails, so a survey
 * bounds the depth, the number of values and the memory before it sees anything. */
#include "api/json/parse.h"

#include "api/json/mend.h"
#include "api/json/survey.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static bool not_json(struct problem *problem, int line, int column, const char *reason, const char *hint)
{
    if (problem->fault == FAULT_NONE) {
        problem->line = line > 1 ? line : 1;
        problem->column = column > 1 ? column : 1;
    }
    return problem_set(problem, FAULT_NOT_JSON, "line %d, column %d: %s%s", problem->line, problem->column,
                       reason, hint);
}

/* `last` is the last byte that jansson read. */
static const char *hint_for(const json_error_t *error, uint8_t last)
{
    if (json_error_code(error) == json_error_invalid_utf8)
        return "; save the text as UTF-8";
    if (json_error_code(error) != json_error_invalid_syntax)
        return "";
    if (last == '/' || last == '#')
        return "; JSON has no comments, but a \"comment\" key is allowed";
    if (last == '\'')
        return "; JSON strings take double quotes";
    return last == ']' || last == '}' ? "; look for a stray comma or bracket" : "";
}

/* jansson asks for the closing bracket where a member is followed by another, whose token it has just read.
 */
static bool lacks_comma(const json_error_t *error, uint8_t last)
{
    bool in_object = strncmp(error->text, "'}' expected", 12) == 0;
    if (json_error_code(error) != json_error_invalid_syntax ||
        !(in_object || strncmp(error->text, "']' expected", 12) == 0))
        return false;
    const char *token = error->text + 12;
    return last == '"' ||
           (!in_object && (last == '{' || last == '[' || (last >= '0' && last <= '9') ||
                           strcmp(token, " near 'true'") == 0 || strcmp(token, " near 'false'") == 0 ||
                           strcmp(token, " near 'null'") == 0));
}

struct parse {
    const struct limits *limits;
    struct problem *problem;
    const struct workspace *work; /* or NULL */
    size_t heap_bytes;
    bool lenient;
};

struct feed {
    struct bytes rest;
    const struct parse *parse;
};

static size_t feed_parser(void *buffer, size_t room, void *context)
{
    struct feed *feed = context;
    if (feed->parse->work && workspace_stopped(feed->parse->work)) {
        work_failed(feed->parse->work, feed->parse->problem);
        return (size_t)-1;
    }
    size_t size = feed->rest.size < room ? feed->rest.size : room;
    memcpy(buffer, feed->rest.data, size);
    feed->rest = (struct bytes){feed->rest.data + size, feed->rest.size - size};
    return size;
}

static json_t *load_text(const struct parse *parse, struct bytes text, json_error_t *error)
{
    size_t flags = JSON_DECODE_ANY | (parse->lenient ? JSON_DECODE_INT_AS_REAL : JSON_REJECT_DUPLICATES);
    return json_load_callback(feed_parser, &(struct feed){text, parse}, flags, error);
}

static json_t *load_mended(const struct parse *parse, struct bytes text, json_error_t *error)
{
    char *copy = calloc(text.size + 1, 1);
    if (!copy)
        return NULL;
    json_mend(memcpy(copy, text.data, text.size), text.size);
    json_t *document = load_text(parse, (struct bytes){(const uint8_t *)copy, text.size}, error);
    free(copy);
    return document;
}

static json_t *parse_utf8(struct parse *parse, struct bytes text)
{
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
        text = (struct bytes){text.data + 3, text.size - 3};
    json_error_t error;
    json_t *document = load_text(parse, text, &error);
    if (!document && parse->lenient && json_error_code(&error) != json_error_out_of_memory)
        document = load_mended(parse, text, &error);
    if (!document && json_error_code(&error) == json_error_out_of_memory) {
        problem_out_of_memory(parse->problem);
    } else if (!document) {
        bool placed = error.position > 0 && (size_t)error.position <= text.size;
        uint8_t last = placed ? text.data[error.position - 1] : 0;
        if (lacks_comma(&error, last))
            not_json(parse->problem, error.line, error.column, "a comma is missing before this ",
                     error.text[1] == '}' ? "key" : "value");
        else
            not_json(parse->problem, error.line, error.column, error.text, hint_for(&error, last));
    }
    return document;
}

static json_t *parse_utf16(struct parse *parse, struct bytes text, const char *encoding)
{
    size_t room = text.size / 2 * 3, room_left = room, text_left = text.size;
    char *utf8 = malloc(room), *to = utf8, *from = (char *)text.data;
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool opened = (intptr_t)converter != -1;
    json_t *document = NULL;
    if (!utf8)
        problem_out_of_memory(parse->problem);
    else if (opened && iconv(converter, &from, &text_left, &to, &room_left) != (size_t)-1)
        document = parse_utf8(parse, (struct bytes){(const uint8_t *)utf8, room - room_left});
    else
        not_json(parse->problem, 1, 1, "the text starts as UTF-16 but cannot be read as that",
                 "; save it as UTF-8");
    if (opened)
        iconv_close(converter);
    free(utf8);
    return document;
}

static json_t *parse_text(struct parse *parse, struct bytes text)
{
    if (text.size == 0) {
        not_json(parse->problem, 1, 1, "the text is empty", "");
        return NULL;
    }
    if (!json_survey(text, parse->limits, NULL, 0, &parse->heap_bytes, parse->problem))
        return NULL;
    if (parse->work && !arena_charge(parse->work->arena, parse->heap_bytes)) {
        work_failed(parse->work, parse->problem);
        return NULL;
    }
    const char *encoding = json_utf16_encoding(text);
    return encoding ? parse_utf16(parse, text, encoding) : parse_utf8(parse, text);
}

json_t *json_parse_limited(struct bytes text, const struct limits *limits, const struct workspace *work,
                           size_t *heap_bytes, struct problem *problem)
{
    struct parse parse = {limits, problem, work, 0, false};
    json_t *document = parse_text(&parse, text);
    *heap_bytes = parse.heap_bytes;
    return document;
}

json_t *load_parse_json(struct load *load, struct bytes text)
{
    return parse_text(&(struct parse){load->limits, load->problem, load->work, 0, true}, text);
}
