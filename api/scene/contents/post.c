#include "renderer/post/post.h"
#include "api/scene/contents/post.h"

#include "api/scene/contents/blits.h"
#include "api/scene/materials/values.h"

#include <string.h>

enum { MAX_EFFECT_KINDS = 64 };

bool property_is_required(const struct property *property)
{
    return property->type == PROPERTY_KERNEL || property->type == PROPERTY_CAMERA;
}

static const struct effect *find_effect(const struct node *step)
{
    const char *names[MAX_EFFECT_KINDS + 2] = {0};
    int count = 0;
    for (; count < MAX_EFFECT_KINDS && effect_at(count); count++)
        names[count] = effect_at(count)->name;
    names[count] = BLIT_EFFECT;
    struct node name = node_member(step, "effect");
    int index = 0;
    if (!node_expect_object(step) || (!name.json && !node_fail(step, "needs the key \"effect\"")))
        return NULL;
    return node_choice(&name, names, &index) ? effect_at(index) : NULL;
}

static bool read_parameter(struct scene_reading *reading, const struct node *member,
                           const struct effect *effect, union value *values)
{
    for (int i = 0; i < effect->property_count; i++)
        if (strcmp(member->key, effect->properties[i].name) == 0)
            return value_read(reading, member, &effect->properties[i], false, &values[i]);
    struct suggestion nearest = {.wrong = member->key};
    char hint[400] = "the keys here are effect";
    for (int i = 0; i < effect->property_count; i++) {
        suggestion_offer(&nearest, effect->properties[i].name);
        list_append(hint, sizeof hint, effect->properties[i].name);
    }
    return node_fail_unknown(member, "key", &nearest, hint);
}

static bool read_step(struct scene_reading *reading, const struct node *node, struct post_step *step)
{
    struct node kind = node_member(node, "effect");
    if (node_is(&kind, BLIT_EFFECT))
        return blit_read(reading, node, step);
    const struct effect *effect = find_effect(node);
    union value *values =
        effect ? LOAD_NEW(reading->load, union value, (size_t)effect->property_count + 1) : NULL;
    if (!values)
        return false;
    *step = (struct post_step){.effect = effect, .values = values};
    for (int i = 0; i < effect->property_count; i++)
        values[i] = property_default(&effect->properties[i], reading->scene.linear);
    FOR_EACH_MEMBER(member, node)
        if (strcmp(member.key, "effect") != 0 && !read_parameter(reading, &member, effect, values))
            return false;
    for (int i = 0; i < effect->property_count; i++)
        if (property_is_required(&effect->properties[i]) && !node_has(node, effect->properties[i].name))
            return node_fail(node, "needs the key \"%s\"", effect->properties[i].name);
    return true;
}

bool post_read(struct scene_reading *reading)
{
    const struct node *list = &reading->sections.post;
    size_t count = json_array_size(list->json);
    struct post_step *steps = LOAD_NEW(reading->load, struct post_step, count + 1);
    reading->scene.post = steps;
    reading->scene.post_count = (int)count;
    for (size_t i = 0; steps && i < count; i++) {
        struct node node = node_item(list, i);
        if (!read_step(reading, &node, &steps[i]))
            return false;
    }
    return steps != NULL;
}
