/* A JSON value that knows its place in the document, so that every refusal carries its pointer. Nodes live
 * on the stack and point to their parents: nothing is spent on a pointer until something fails. */
#pragma once

#include "api/json/parse.h"
#include "api/problem/suggest.h"
#include "renderer/base/linear.h"

#include <jansson.h>

/* Squares of coordinates, and sums of those, stay well inside a float. */
#define MAX_COORDINATE 1e15
/* A colour's channel may pass 1, but not so far that 0 to 255 is taken for light. */
#define MAX_CHANNEL 100

struct node_context {
    struct problem *problem;
    struct warnings *warnings; /* or NULL */
    bool linear;
};

struct node {
    json_t *json; /* NULL if the key was left out */
    const struct node *parent;
    const char *key; /* NULL in an array */
    size_t index;
    const struct node_context *context;
};

struct node node_member(const struct node *object, const char *key);
struct node node_item(const struct node *array, size_t index);
bool node_has(const struct node *object, const char *key);
/* Whether it is this string, in any letter case. */
bool node_is(const struct node *node, const char *word);

/* Steps through an object, skipping comments. Start with a zeroed `member`. */
bool node_next(const struct node *object, struct node *member);
#define FOR_EACH_MEMBER(member, object) for (struct node member = {0}; node_next((object), &(member));)

/* Writes the RFC 6901 pointer, cut short if it does not fit. */
void node_pointer(const struct node *node, char *text, size_t size);

/* These three return false. The message follows the key's name: "must be a number". */
bool node_fail(const struct node *node, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Gives the node's pointer to a failure that was recorded without one. */
bool node_blame(const struct node *node);
/* Refuses a name that is no known `what`. `hint` is said if nothing is near, and may be NULL. */
bool node_fail_unknown(const struct node *node, const char *what, const struct suggestion *nearest,
                       const char *hint);
void node_warn(const struct node *node, const char *message);
/* Offers each key of an object. */
void node_offer_keys(const struct node *object, struct suggestion *nearest);

/* These accept a node that was left out. */
bool node_expect_object(const struct node *node);
bool node_expect_array(const struct node *node);

bool node_number(const struct node *node, double low, double high, float *number);
bool node_integer(const struct node *node, double low, double high, int *integer);
/* An array of exactly `count`. */
bool node_numbers(const struct node *node, size_t count, double low, double high, float *numbers);
bool node_flag(const struct node *node, bool *flag);
bool node_text(const struct node *node, const char **text);
/* The index of a word in a NULL-ended list, in any letter case. */
bool node_choice(const struct node *node, const char *const *choices, int *index);
/* The same for a word that is part of the node's text. */
bool node_choose(const struct node *node, const char *word, const char *const *choices, int *index);
/* As written, so sRGB-encoded. */
bool node_encoded_color(const struct node *node, vec4 *color);
/* In the working colour space. */
bool node_color(const struct node *node, vec4 *color);

vec4 color_decoded(vec4 encoded, bool decode);

static inline bool vectors_equal(vec4 a, vec4 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

/* Appends to a list such as "a, b, c", which ends in "..." once it is full. */
void list_append(char *list, size_t size, const char *item);
