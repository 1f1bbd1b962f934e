#include "api/scene/tags.h"

#include "renderer/shader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_TAGS = 64 };

const char *const queue_names[] = {"Background", "Geometry", "AlphaTest", "Transparent", "Overlay", NULL};
const int queue_numbers[] = {QUEUE_BACKGROUND, QUEUE_GEOMETRY, QUEUE_ALPHA_TEST, QUEUE_TRANSPARENT,
                             QUEUE_OVERLAY};
const char *const light_mode_names[] = {
    "Always", "ForwardBase",  "ForwardAdd", "Deferred", "ShadowCaster", "PrepassBase", "PrepassFinal",
    "Vertex", "VertexLMRGBM", "VertexLM",   NULL};

struct node tags_member(const struct node *tags, const char *name)
{
    FOR_EACH_MEMBER(tag, tags)
        if (strcasecmp(tag.key, name) == 0)
            return tag;
    return (struct node){NULL, tags, name, 0, tags->context};
}

const char *tags_text(json_t *tags, const char *name)
{
    struct node object = {.json = tags};
    json_t *value = tags_member(&object, name).json;
    return json_is_boolean(value) ? (json_is_true(value) ? "True" : "False") : json_string_value(value);
}

/* Any name is a valid tag, so a slip in one that has a meaning can only be warned of. */
static void warn_of_slip(const struct node *tag)
{
    static const char *const meaningful[] = {"Queue", "RenderType", "LightMode", "ForceNoShadowCasting"};
    struct suggestion nearest = {.wrong = tag->key};
    for (size_t i = 0; i < COUNT_OF(meaningful); i++)
        if (strcasecmp(tag->key, meaningful[i]) == 0)
            return;
    for (size_t i = 0; i < COUNT_OF(meaningful); i++)
        suggestion_offer(&nearest, meaningful[i]);
    if (nearest.best) {
        char message[100];
        snprintf(message, sizeof message, "this tag is only a label; did you mean %s?", nearest.best);
        node_warn(tag, message);
    }
}

bool tags_check(const struct node *tags)
{
    if (!node_expect_object(tags))
        return false;
    if (json_object_size(tags->json) > MAX_TAGS)
        return node_fail(tags, "may hold at most %d tags", MAX_TAGS);
    FOR_EACH_MEMBER(tag, tags) {
        const char *text, *first = tags_member(tags, tag.key).key;
        if (first != tag.key)
            return node_fail(&tag, "repeats the tag \"%.100s\"", first);
        if (!json_is_boolean(tag.json) && strcasecmp(tag.key, "Queue") != 0 && !node_text(&tag, &text))
            return false;
        warn_of_slip(&tag);
    }
    return true;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

bool queue_read(const struct node *node, int *queue)
{
    if (json_is_number(node->json))
        return node_integer(node, 0, QUEUE_LAST, queue);
    const char *text;
    if (!node_text(node, &text))
        return false;
    text = skip_spaces(text);
    double sum = 0, sign = 1;
    bool has_number = *text >= '0' && *text <= '9';
    if (!has_number) {
        char name[64];
        int length = (int)fmin((double)strcspn(text, "+- \t0123456789"), sizeof name - 1), index;
        snprintf(name, sizeof name, "%.*s", length, text);
        if (!node_choose(node, name, queue_names, &index))
            return false;
        sum = queue_numbers[index];
        text = skip_spaces(text + length);
        has_number = *text == '+' || *text == '-';
        sign = *text == '-' ? -1 : 1;
        text = skip_spaces(text + has_number);
    }
    size_t digits = has_number ? strspn(text, "0123456789") : 0;
    if ((has_number && !digits) || *skip_spaces(text + digits))
        return node_fail(node, "must be a queue's name with an optional offset, like \"Geometry+1\"");
    sum += digits ? sign * strtod(text, NULL) : 0;
    if (sum < 0 || sum > QUEUE_LAST)
        return node_fail(node, "comes to %.9g, but queues run from 0 to %d", sum, QUEUE_LAST);
    *queue = (int)sum;
    return true;
}

bool tags_read_queue(const struct node *tags, int *queue)
{
    struct node tag = tags_member(tags, "Queue");
    return !tag.json || queue_read(&tag, queue);
}
