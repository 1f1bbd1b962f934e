/* A key table lists the keys of one kind of JSON object. A row holds a key's type, range, default and
 * description, and the field that it fills; the reader, the schema and the reference all come from it. */
#pragma once

#include "api/json/node.h"

enum key_type {
    KEY_NUMBER,  /* float */
    KEY_INTEGER, /* int; one of `choices` if it has them */
    KEY_FLAG,    /* bool */
    KEY_TEXT,    /* const char * */
    KEY_CHOICE,  /* an enum, in the order of `choices` */
    KEY_VECTOR3, /* vec3 */
    KEY_VECTOR4, /* vec4 */
    KEY_COLOR,   /* vec4, in the working colour space */
    KEY_NODE,    /* struct node, for the caller to read; it is set even if the key is left out */
    KEY_CUSTOM,  /* whatever `read` fills */
};

struct key {
    const char *name, *summary;
    enum key_type type;
    bool required, has_initial;
    size_t offset;
    double low, high;
    const char *const *choices; /* NULL-ended */
    float initial[4];
    /* Optional: reads in the type's place. */
    bool (*read)(const struct node *node, const struct key *key, void *field);
    /* What it accepts, where the type does not say: alternatives joined by '|'. Each is a JSON type, a
     * definition of the schema or a 'word', and may end in [] for an array or {} for a map of it. */
    const char *form;
};

#define KEY_AT(owner, text, field, kind) \
    .name = (text), .type = KEY_##kind, .offset = offsetof(struct owner, field)
#define KEY(owner, field, kind) KEY_AT(owner, #field, field, kind)
#define RANGE(from, to) .low = (from), .high = (to)
#define ANY_COORDINATE RANGE(-MAX_COORDINATE, MAX_COORDINATE)
#define ANY_ANGLE RANGE(-1e6, 1e6)
#define DEFAULT(...) .has_initial = true, .initial = {__VA_ARGS__}
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

struct key_table {
    const char *name, *summary;
    const struct key *keys;
    size_t key_count;
    const struct key_table *base; /* optional: more keys, whose struct is the first field of this one's */
};

#define KEYS(table) .keys = (table), .key_count = COUNT_OF(table)

/* Fills `target` with the defaults and then the object's keys. A node that was left out is an empty object.
 * A field with no default is left alone unless its key is given. */
bool keys_read(const struct key_table *table, const struct node *object, void *target);
/* Changes only what the object gives. */
bool keys_apply(const struct key_table *table, const struct node *object, void *target);

/* Refuses an object that has both keys. */
bool keys_exclude(const struct node *object, const char *one, const char *other);
