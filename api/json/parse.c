/* jansson recurses, takes up to 78 times a text's size and can crash if an allocation fails, so a quick scan
 * bounds the depth and the number of values before it sees anything. */
#include "api/json/parse.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* What jansson's values take on the heap, rounded up. */
enum { VALUE_BYTES = 48, ARRAY_BYTES = 96, OBJECT_BYTES = 192, MEMBER_BYTES = 96 };

struct json_size {
    size_t values, depth, heap_bytes;
};

/* Returns the closing quote, or the end. */
static const uint8_t *skip_string(const uint8_t *opening, const uint8_t *end)
{
    for (const uint8_t *quote = opening; (quote = memchr(quote + 1, '"', (size_t)(end - quote - 1)));) {
        const uint8_t *escapes = quote;
        while (escapes[-1] == '\\')
            escapes--;
        if ((quote - escapes) % 2 == 0)
            return quote;
    }
    return end - 1;
}

/* Exact for valid JSON, and never too low for the part of any other text that jansson would accept. It stops
 * at the first limit that is passed. */
static struct json_size measure(struct bytes text, const struct limits *limits)
{
    struct json_size size = {.values = 1};
    size_t depth = 0;
    bool just_opened = false;
    for (const uint8_t *at = text.data, *end = at + text.size; at < end; at++) {
        if (*at <= ' ')
            continue;
        bool closes = *at == ']' || *at == '}';
        size.values += *at == ',' || (just_opened && !closes);
        just_opened = *at == '[' || *at == '{';
        if (just_opened) {
            size.heap_bytes += *at == '[' ? ARRAY_BYTES : OBJECT_BYTES;
            size.depth = ++depth > size.depth ? depth : size.depth;
        } else if (closes) {
            depth -= depth > 0;
        } else if (*at == ':') {
            size.heap_bytes += MEMBER_BYTES;
        } else if (*at == '"') {
            const uint8_t *closing = skip_string(at, end);
            size.heap_bytes += 2 * (size_t)(closing - at);
            at = closing;
        }
        if (size.depth > (size_t)limits->max_json_depth || size.values > (size_t)limits->max_json_values)
            break;
    }
    size.heap_bytes += size.values * VALUE_BYTES;
    return size;
}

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

struct parse {
    const struct limits *limits;
    struct problem *problem;
    const struct workspace *work; /* or NULL */
    size_t heap_bytes;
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

static json_t *parse_utf8(struct parse *parse, struct bytes text)
{
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0)
        text = (struct bytes){text.data + 3, text.size - 3};
    struct json_size size = measure(text, parse->limits);
    if (!LIMIT_CHECK(parse->limits, max_json_depth, size.depth, parse->problem) ||
        !LIMIT_CHECK(parse->limits, max_json_values, size.values, parse->problem))
        return NULL;
    if (parse->work && !arena_charge(parse->work->arena, size.heap_bytes)) {
        work_failed(parse->work, parse->problem);
        return NULL;
    }
    parse->heap_bytes = size.heap_bytes;

    json_error_t error;
    struct feed feed = {text, parse};
    json_t *document =
        json_load_callback(feed_parser, &feed, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (!document) {
        bool placed = error.position > 0 && (size_t)error.position <= text.size;
        not_json(parse->problem, error.line, error.column, error.text,
                 hint_for(&error, placed ? text.data[error.position - 1] : 0));
    }
    return document;
}

/* Windows PowerShell and Notepad write UTF-16. Without its mark, JSON's first letter still shows the order.
 */
static const char *utf16_encoding(struct bytes text)
{
    if (text.size < 2)
        return NULL;
    const uint8_t first = text.data[0], second = text.data[1];
    if ((first == 0xff && second == 0xfe) || (first == '{' && second == 0))
        return "UTF-16LE";
    return (first == 0xfe && second == 0xff) || (first == 0 && second == '{') ? "UTF-16BE" : NULL;
}

static json_t *parse_utf16(struct parse *parse, struct bytes text, const char *encoding)
{
    size_t room = text.size / 2 * 3, room_left = room, text_left = text.size;
    char *utf8 = malloc(room), *to = utf8, *from = (char *)text.data;
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool opened = (intptr_t)converter != -1;
    json_t *document = NULL;
    if (utf8 && opened && iconv(converter, &from, &text_left, &to, &room_left) != (size_t)-1)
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
    const char *encoding = utf16_encoding(text);
    return encoding ? parse_utf16(parse, text, encoding) : parse_utf8(parse, text);
}

json_t *json_parse_limited(struct bytes text, const struct limits *limits, const struct workspace *work,
                           size_t *heap_bytes, struct problem *problem)
{
    struct parse parse = {limits, problem, work, 0};
    json_t *document = parse_text(&parse, text);
    *heap_bytes = parse.heap_bytes;
    return document;
}

json_t *load_parse_json(struct load *load, struct bytes text)
{
    return parse_text(&(struct parse){load->limits, load->problem, load->work, 0}, text);
}
