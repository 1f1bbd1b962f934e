#include "api/json/survey.h"

#include <jansson.h>
#include <sys/param.h>

/* What jansson's values take on the heap, rounded up. It holds a string or a number twice while reading it.
 */
enum { VALUE_BYTES = 48, ARRAY_BYTES = 96, OBJECT_BYTES = 192, MEMBER_BYTES = 96, TEXT_COPIES = 2 };
enum { LONGEST_EXCERPT_STRING = 64 };

/* UTF-8 or UTF-16, as units of which only the ASCII ones matter. */
struct units {
    const uint8_t *low, *high; /* the first unit's bytes; `high` is NULL for UTF-8 */
    size_t count;
};

const char *json_utf16_encoding(struct bytes text)
{
    /* Windows PowerShell and Notepad write UTF-16. Without its mark, JSON's first letter shows the order. */
    if (text.size < 2)
        return NULL;
    const uint8_t first = text.data[0], second = text.data[1];
    if ((first == 0xff && second == 0xfe) || (first == '{' && second == 0))
        return "UTF-16LE";
    return (first == 0xfe && second == 0xff) || (first == 0 && second == '{') ? "UTF-16BE" : NULL;
}

static struct units units_of(struct bytes text)
{
    const char *encoding = json_utf16_encoding(text);
    if (!encoding)
        return (struct units){text.data, NULL, text.size};
    bool big_endian = strcmp(encoding, "UTF-16BE") == 0;
    return (struct units){text.data + big_endian, text.data + !big_endian, text.size / 2};
}

static inline uint8_t unit_at(struct units units, size_t at)
{
    return !units.high ? units.low[at] : units.high[2 * at] ? '?' : units.low[2 * at];
}

static size_t find_quote(struct units units, size_t at)
{
    if (!units.high) {
        const uint8_t *quote = memchr(units.low + at, '"', units.count - at);
        return quote ? (size_t)(quote - units.low) : units.count;
    }
    while (at < units.count && unit_at(units, at) != '"')
        at++;
    return at;
}

/* Returns the closing quote, or the last unit. */
static size_t skip_string(struct units units, size_t opening)
{
    for (size_t quote = opening; (quote = find_quote(units, quote + 1)) < units.count;) {
        size_t escapes = 0;
        while (unit_at(units, quote - escapes - 1) == '\\')
            escapes++;
        if (escapes % 2 == 0)
            return quote;
    }
    return units.count - 1;
}

/* Copies the string or the object that starts at `at`. The text is empty if that does not fit. */
static void abridge(struct units units, size_t at, char text[JSON_EXCERPT_BYTES])
{
    size_t size = 0, depth = 0;
    for (; at < units.count && size + LONGEST_EXCERPT_STRING + 2 < JSON_EXCERPT_BYTES; at++) {
        uint8_t unit = unit_at(units, at);
        if (unit == '"') {
            size_t closing = skip_string(units, at);
            for (size_t i = at; i < (closing - at <= LONGEST_EXCERPT_STRING ? closing : at + 1); i++)
                text[size++] = (char)unit_at(units, i);
            at = closing;
        }
        if (unit > ' ')
            text[size++] = (char)unit;
        depth += (size_t)(unit == '{') - (size_t)(unit == '}');
        if (!depth) {
            text[size] = '\0';
            return;
        }
    }
    text[0] = '\0';
}

static void take_excerpt(struct units units, size_t key_at, size_t value_at, struct json_excerpt *excerpts,
                         size_t count)
{
    char written[JSON_EXCERPT_BYTES];
    abridge(units, key_at, written);
    json_t *key = json_loads(written, JSON_DECODE_ANY, NULL); /* it may have escapes */
    for (size_t i = 0; json_is_string(key) && i < count; i++)
        if (strcmp(json_string_value(key), excerpts[i].key) == 0)
            abridge(units, value_at, excerpts[i].text);
    json_decref(key);
}

bool json_survey(struct bytes text, const struct limits *limits, struct json_excerpt *excerpts,
                 size_t excerpt_count, size_t *heap_bytes, struct problem *problem)
{
    enum { MOST_KEYS_TRIED = 32 }; /* more than a scene has */
    const struct units units = units_of(text);
    size_t values = 1, depth = 0, bytes = 0, text_units = 0, word_at = 0, longest_word = 0, key_at = 0;
    size_t keys_left = excerpt_count ? MOST_KEYS_TRIED : 0;
    bool just_opened = false;
    for (size_t at = 0; at < units.count && depth <= (size_t)limits->max_json_depth &&
                        values <= (size_t)limits->max_json_values;
         at++) {
        uint8_t unit = unit_at(units, at);
        if (unit <= ' ') {
            word_at = at;
            continue;
        }
        bool closes = unit == ']' || unit == '}';
        values += unit == ',' || (just_opened && !closes);
        just_opened = unit == '[' || unit == '{';
        if (just_opened) {
            if (unit == '{' && depth == 1 && key_at && keys_left && keys_left--)
                take_excerpt(units, key_at, at, excerpts, excerpt_count);
            bytes += unit == '[' ? ARRAY_BYTES : OBJECT_BYTES;
            depth++;
        } else if (closes) {
            depth -= depth > 0;
        } else if (unit == ':') {
            bytes += MEMBER_BYTES;
        } else if (unit == '"') {
            key_at = at;
            at = skip_string(units, at);
            text_units += at - key_at;
        } else if (unit != ',') {
            longest_word = MAX(longest_word, at - word_at);
            continue;
        }
        word_at = at;
    }
    /* UTF-16 is first converted, to up to three bytes a unit. */
    size_t unit_bytes = units.high ? 3 : 1, converted_bytes = units.high ? unit_bytes * units.count : 0;
    *heap_bytes = bytes + values * VALUE_BYTES + TEXT_COPIES * unit_bytes * (text_units + longest_word) +
                  converted_bytes;
    return LIMIT_CHECK(limits, max_json_depth, depth, problem) &&
           LIMIT_CHECK(limits, max_json_values, values, problem);
}
