#include "api/json/keys.h"

#include <stdlib.h>
#include <string.h>

static bool read_listed_integer(const struct node *node, const struct key *key, int *integer)
{
    char list[64] = "";
    for (const char *const *choice = key->choices; *choice; choice++) {
        *integer = (int)strtol(*choice, NULL, 10);
        if (json_is_number(node->json) && json_number_value(node->json) == *integer)
            return true;
        list_append(list, sizeof list, *choice);
    }
    return node_fail(node, "must be one of the numbers %s", list);
}

static bool read_key(const struct node *node, const struct key *key, void *field)
{
    if (key->read)
        return key->read(node, key, field);
    switch (key->type) {
    case KEY_NUMBER:
        return node_number(node, key->low, key->high, field);
    case KEY_INTEGER:
        return key->choices ? read_listed_integer(node, key, field)
                            : node_integer(node, key->low, key->high, field);
    case KEY_FLAG:
        return node_flag(node, field);
    case KEY_TEXT:
        return node_text(node, field);
    case KEY_CHOICE:
        return node_choice(node, key->choices, field);
    case KEY_VECTOR3:
    case KEY_VECTOR4:
        return node_numbers(node, key->type == KEY_VECTOR3 ? 3 : 4, key->low, key->high, field);
    case KEY_COLOR:
        return node_color(node, field);
    default:
        *(struct node *)field = *node;
        return true;
    }
}

static void set_default(const struct key *key, bool linear, void *field)
{
    const float *initial = key->initial;
    switch (key->type) {
    case KEY_NUMBER:
        *(float *)field = initial[0];
        break;
    case KEY_INTEGER:
    case KEY_CHOICE:
        *(int *)field = (int)initial[0];
        break;
    case KEY_FLAG:
        *(bool *)field = initial[0] != 0;
        break;
    case KEY_VECTOR3:
        *(vec3 *)field = (vec3){initial[0], initial[1], initial[2]};
        break;
    case KEY_VECTOR4:
    case KEY_COLOR:
        *(vec4 *)field = color_decoded((vec4){initial[0], initial[1], initial[2], initial[3]},
                                       linear && key->type == KEY_COLOR);
        break;
    default:
        break;
    }
}

static const struct key *find_key(const struct key_table *table, const char *name)
{
    for (; table; table = table->base)
        for (const struct key *key = table->keys; key < table->keys + table->key_count; key++)
            if (*key->name == *name && strcmp(key->name, name) == 0)
                return key;
    return NULL;
}

static bool refuse_key(const struct key_table *table, const struct node *member)
{
    struct suggestion nearest = {.wrong = member->key};
    char hint[500] = "the keys here are ";
    for (; table; table = table->base)
        for (size_t i = 0; i < table->key_count; i++) {
            suggestion_offer(&nearest, table->keys[i].name);
            list_append(hint, sizeof hint, table->keys[i].name);
        }
    return node_fail_unknown(member, "key", &nearest, hint);
}

bool keys_apply(const struct key_table *table, const struct node *object, void *target)
{
    if (!node_expect_object(object))
        return false;
    FOR_EACH_MEMBER(member, object) {
        const struct key *key = find_key(table, member.key);
        if (!(key ? read_key(&member, key, (char *)target + key->offset) : refuse_key(table, &member)))
            return false;
    }
    return true;
}

bool keys_read(const struct key_table *table, const struct node *object, void *target)
{
    const struct key *missing = NULL;
    for (const struct key_table *part = table; part; part = part->base)
        for (const struct key *key = part->keys; key < part->keys + part->key_count; key++) {
            void *field = (char *)target + key->offset;
            if (key->type == KEY_NODE)
                *(struct node *)field = (struct node){NULL, object, key->name, 0, object->context};
            else if (key->has_initial)
                set_default(key, object->context->linear, field);
            if (key->required && !node_has(object, key->name))
                missing = key;
        }
    /* A misspelt key explains a missing one, so it is reported first. */
    return keys_apply(table, object, target) &&
           (!missing || node_fail(object, "needs the key \"%s\"", missing->name));
}

bool keys_exclude(const struct node *object, const char *one, const char *other)
{
    struct node second = node_member(object, other);
    return !second.json || !node_has(object, one) || node_fail(&second, "cannot be used with \"%s\"", one);
}
