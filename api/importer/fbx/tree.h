/* An FBX file as a tree of named elements, the same from text and from binary. */
#pragma once

#include "api/importer/common/channel.h"

struct numbers {
    const double *items;
    size_t count;
};

/* A binary array as it lies in the file. */
struct packed_array {
    const uint8_t *bytes;
    uint32_t size, count;
    char type;
    bool deflated, big_endian;
};

/* An element's values are kept as two lists, of texts and of numbers. A letter counts as a number, and an
 * object's name is spelt "Class::name". */
struct element {
    const char *name;
    struct element *children, *next;
    struct content *texts;
    size_t text_count;
    int64_t ids[2];             /* its first two numbers, exactly */
    struct numbers numbers;     /* read them through element_numbers */
    struct packed_array packed; /* unpacked when it is first read, since many never are */
};

struct tree {
    struct element root;
    uint32_t version; /* such as 7400 */
    bool is_text;
};

/* Both point into the file. */
void tree_read_binary(struct tree *tree, struct content file);
void tree_read_text(struct tree *tree, struct content file);

#define FOR_EACH_CHILD(child, parent, name)                                   \
    for (struct element * (child) = element_child((parent), (name)); (child); \
         (child) = element_find((child)->next, (name)))

/* All of these take NULL as an empty element. */

/* The first with this name, from an element on through its later siblings; or NULL. */
struct element *element_find(struct element *first, const char *name);
struct element *element_child(const struct element *parent, const char *name);
/* "" if there is none. */
const char *element_text(const struct element *element, size_t index);
struct numbers element_numbers(struct element *element);
/* Frees the arrays that were unpacked anywhere in an element. They can be read again. */
void element_release(struct element *element);

static inline struct numbers child_numbers(const struct element *parent, const char *name)
{
    return element_numbers(element_child(parent, name));
}

static inline const char *child_text(const struct element *parent, const char *name)
{
    return element_text(element_child(parent, name), 0);
}

static inline double number_or(struct numbers numbers, size_t index, double otherwise)
{
    return index < numbers.count && isfinite(numbers.items[index]) ? numbers.items[index] : otherwise;
}

/* A number as an index below `count`; `count` itself if it is none. */
static inline size_t index_below(double number, size_t count)
{
    return number >= 0 && number < (double)count ? (size_t)number : count;
}

/* For the two parsers. */

enum { MAX_ELEMENT_DEPTH = 64 };

/* The values of the element that is being read. */
struct values {
    LIST(double) numbers;
    LIST(struct content) texts;
    int64_t ids[2];
};

void values_add_number(struct values *values, double number, int64_t id);
/* Makes an element of the values, and empties them. */
struct element *element_create(const char *name, struct values *values, int depth);
double *array_unpack(const struct packed_array *array);
