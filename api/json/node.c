#include "api/json/node.h"

#include "api/json/color_names.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct node node_member(const struct node *object, const char *key)
{
    return (struct node){json_object_get(object->json, key), object, key, 0, object->context};
}

struct node node_item(const struct node *array, size_t index)
{
    return (struct node){json_array_get(array->json, index), array, NULL, index, array->context};
}

bool node_has(const struct node *object, const char *key)
{
    return json_object_get(object->json, key) != NULL;
}

bool node_is(const struct node *node, const char *word)
{
    return json_is_string(node->json) && strcasecmp(json_string_value(node->json), word) == 0;
}

bool node_next(const struct node *object, struct node *member)
{
    void *place = member->key ? json_object_iter_next(object->json, json_object_key_to_iter(member->key))
                              : json_object_iter(object->json);
    for (; place; place = json_object_iter_next(object->json, place)) {
        const char *key = json_object_iter_key(place);
        if (strcmp(key, "comment") != 0 && strcmp(key, "$schema") != 0) {
            *member = (struct node){json_object_iter_value(place), object, key, 0, object->context};
            return true;
        }
    }
    return false;
}

void node_pointer(const struct node *node, char *text, size_t size)
{
    *text = '\0';
    if (!node->parent)
        return;
    node_pointer(node->parent, text, size);
    size_t length = strlen(text);
    if (!node->key) {
        snprintf(text + length, size - length, "/%zu", node->index);
        return;
    }
    if (length + 1 < size)
        text[length++] = '/';
    for (const char *c = node->key; *c && length + 2 < size; c++) {
        bool escaped = *c == '~' || *c == '/';
        text[length++] = escaped ? '~' : *c;
        if (escaped)
            text[length++] = *c == '~' ? '0' : '1';
    }
    text[length] = '\0';
}

bool node_blame(const struct node *node)
{
    struct problem *problem = node->context->problem;
    if (!problem->has_pointer && problem->fault != FAULT_CANCELLED) {
        node_pointer(node, problem->pointer, sizeof problem->pointer);
        problem->has_pointer = true;
    }
    return false;
}

bool node_fail(const struct node *node, const char *format, ...)
{
    struct problem *problem = node->context->problem;
    char message[sizeof problem->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!node->parent)
        problem_set(problem, FAULT_BAD_SCENE, "the scene %s", message);
    else if (node->key)
        problem_set(problem, FAULT_BAD_SCENE, "\"%.100s\" %s", node->key, message);
    else
        problem_set(problem, FAULT_BAD_SCENE, "item %zu of \"%.100s\" %s", node->index,
                    node->parent->key ? node->parent->key : "the row", message);
    return node_blame(node);
}

bool node_fail_unknown(const struct node *node, const char *what, const struct suggestion *nearest,
                       const char *hint)
{
    if (nearest->best)
        problem_set(node->context->problem, FAULT_BAD_SCENE,
                    "unknown %s \"%.100s\"; did you mean \"%.100s\"?", what, nearest->wrong, nearest->best);
    else
        problem_set(node->context->problem, FAULT_BAD_SCENE, "unknown %s \"%.100s\"%s%s", what,
                    nearest->wrong, hint ? "; " : "", hint ? hint : "");
    return node_blame(node);
}

void node_warn(const struct node *node, const char *message)
{
    char pointer[WARNING_MAX_BYTES / 2];
    node_pointer(node, pointer, sizeof pointer);
    if (node->context->warnings)
        warnings_add(node->context->warnings, "%s: %s", pointer, message);
}

void node_offer_keys(const struct node *object, struct suggestion *nearest)
{
    FOR_EACH_MEMBER(member, object)
        suggestion_offer(nearest, member.key);
}

void list_append(char *list, size_t size, const char *item)
{
    size_t length = strlen(list);
    const char *separator = length && list[length - 1] != ' ' ? ", " : "";
    if ((size_t)snprintf(list + length, size - length, "%s%s", separator, item) >= size - length)
        memcpy(list + size - sizeof "...", "...", sizeof "...");
}

static bool fail_type(const struct node *node, const char *expected)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number",  [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null",
    };
    return node_fail(node, "must be %s, not %s", expected,
                     node->json ? names[json_typeof(node->json)] : "left out");
}

bool node_expect_object(const struct node *node)
{
    return !node->json || json_is_object(node->json) || fail_type(node, "an object");
}

bool node_expect_array(const struct node *node)
{
    return !node->json || json_is_array(node->json) || fail_type(node, "an array");
}

static bool check_range(const struct node *node, double low, double high)
{
    if (!json_is_number(node->json))
        return fail_type(node, "a number");
    /* A bound that was stored as a float still admits the decimal that it was written as. */
    double given = json_number_value(node->json);
    if ((given >= low || (float)given == low) && (given <= high || (float)given == high))
        return true;
    return node_fail(node, "must be from %.7g to %.7g, not %.9g", low, high, given);
}

bool node_number(const struct node *node, double low, double high, float *number)
{
    if (!check_range(node, low, high))
        return false;
    *number = (float)json_number_value(node->json);
    return true;
}

bool node_integer(const struct node *node, double low, double high, int *integer)
{
    if (!check_range(node, low, high))
        return false;
    double given = json_number_value(node->json);
    *integer = (int)fmin(given, high);
    return given == floor(given) || node_fail(node, "must be a whole number, not %.9g", given);
}

bool node_numbers(const struct node *node, size_t count, double low, double high, float *numbers)
{
    if (!json_is_array(node->json) || json_array_size(node->json) != count)
        return node_fail(node, "must be an array of %zu numbers", count);
    for (size_t i = 0; i < count; i++) {
        struct node item = node_item(node, i);
        if (!node_number(&item, low, high, &numbers[i]))
            return false;
    }
    return true;
}

bool node_flag(const struct node *node, bool *flag)
{
    *flag = json_is_true(node->json);
    return json_is_boolean(node->json) || fail_type(node, "true or false");
}

bool node_text(const struct node *node, const char **text)
{
    *text = json_is_string(node->json) ? json_string_value(node->json) : "";
    return json_is_string(node->json) || fail_type(node, "a string");
}

bool node_choose(const struct node *node, const char *word, const char *const *choices, int *index)
{
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(word, choices[i]) == 0) {
            *index = i;
            return true;
        }
    struct suggestion nearest = {.wrong = word};
    char hint[400] = "use one of ", what[64];
    for (int i = 0; choices[i]; i++) {
        suggestion_offer(&nearest, choices[i]);
        list_append(hint, sizeof hint, choices[i]);
    }
    snprintf(what, sizeof what, "%s", node->key ? node->key : "word");
    return node_fail_unknown(node, what, &nearest, hint);
}

bool node_choice(const struct node *node, const char *const *choices, int *index)
{
    const char *word;
    return node_text(node, &word) && node_choose(node, word, choices, index);
}

static bool parse_hex_color(const char *text, float channels[4])
{
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 4 && digits != 6 && digits != 8) || text[digits + 1])
        return false;
    unsigned long all = strtoul(text + 1, NULL, 16);
    unsigned bits = digits <= 4 ? 4 : 8, full = (1u << bits) - 1;
    for (size_t i = digits * 4 / bits; i-- > 0; all >>= bits)
        channels[i] = (float)(all & full) / (float)full;
    return true;
}

static bool parse_color(const char *text, float channels[4])
{
    const struct named_color *named = named_color_find(text);
    for (int i = 0; named && i < 4; i++)
        channels[i] = (float)(named->rgba >> (24 - 8 * i) & 255) / 255;
    return named || parse_hex_color(text, channels);
}

static bool refuse_color(const struct node *node)
{
    struct suggestion nearest = {.wrong = json_string_value(node->json)};
    for (int i = 0; nearest.wrong && named_color_at(i); i++)
        suggestion_offer(&nearest, named_color_at(i)->name);
    if (nearest.best)
        return node_fail(node, "must be a colour; did you mean \"%s\"?", nearest.best);
    return node_fail(node,
                     "must be a colour: \"#rgb\", \"#rrggbb\", \"#rrggbbaa\", a CSS name, or 3 or 4 numbers");
}

bool node_encoded_color(const struct node *node, vec4 *color)
{
    float channels[4] = {0, 0, 0, 1};
    size_t count = json_array_size(node->json);
    if (json_is_string(node->json) ? !parse_color(json_string_value(node->json), channels)
                                   : count != 3 && count != 4)
        return refuse_color(node);
    for (size_t i = 0; i < count; i++) {
        struct node item = node_item(node, i);
        if (json_number_value(item.json) > MAX_CHANNEL)
            return node_fail(&item, "is too large: 1 is full, not 255");
        if (!node_number(&item, 0, i < 3 ? MAX_CHANNEL : 1, &channels[i]))
            return false;
    }
    *color = (vec4){channels[0], channels[1], channels[2], channels[3]};
    return true;
}

vec4 color_decoded(vec4 encoded, bool decode)
{
    return decode ? (vec4){srgb_decode(encoded.x), srgb_decode(encoded.y), srgb_decode(encoded.z), encoded.w}
                  : encoded;
}

bool node_color(const struct node *node, vec4 *color)
{
    if (!node_encoded_color(node, color))
        return false;
    *color = color_decoded(*color, node->context->linear);
    return true;
}
