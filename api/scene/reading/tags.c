#include "api/scene/reading/tags.h"

#include "renderer/scene/shader.h"

#include <stdio.h>
#include <strings.h>

enum { MAX_TAGS = 64 };

struct node tags_member(const struct node *tags, const char *name)
{
    FOR_EACH_MEMBER(tag, tags)
        if (strcasecmp(tag.key, name) == 0)
            return tag;
    return (struct node){NULL, tags, name, 0, tags->context};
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

bool node_refuse_words(const struct node *node, const struct word_error *error)
{
    int index;
    return error->choices ? node_choose(node, error->text, error->choices, &index)
                          : node_fail(node, "%s", error->text);
}

bool queue_read(const struct node *node, int *queue)
{
    if (json_is_number(node->json))
        return node_integer(node, 0, QUEUE_LAST, queue);
    const char *text;
    struct word_error error;
    return node_text(node, &text) && (queue_parse(text, queue, &error) || node_refuse_words(node, &error));
}

bool tags_read(struct load *load, const struct node *node, struct tags *tags, int *queue)
{
    if (!tags_check(node))
        return false;
    struct tag *items = node->json ? LOAD_NEW(load, struct tag, json_object_size(node->json) + 1) : NULL;
    *tags = (struct tags){items, 0};
    if (!items)
        return !node->json;
    FOR_EACH_MEMBER(tag, node)
        items[tags->count++] =
            (struct tag){tag.key, json_is_boolean(tag.json) ? (json_is_true(tag.json) ? "True" : "False")
                                                            : json_string_value(tag.json)};
    struct node given = tags_member(node, "Queue");
    return !given.json || queue_read(&given, queue);
}
