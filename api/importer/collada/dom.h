/* A Collada file as a tree. Every function here takes NULL for an element that is absent. */
#pragma once

#include "api/importer/common/channel.h"

struct dom_element {
    const char *name;
    char **attributes; /* names and values in turn, and then NULL */
    struct dom_element *parent, *first_child, *last_child, *next;
    LIST(char) text;
    LIST(double) numbers; /* once they are asked for */
    void *made;           /* what a reader made of it, so that it does so once */
};

struct dom {
    struct dom_element *root;
    struct lookup by_id; /* the keys are an element's name, a space and its id; and a space and its id */
    LIST(struct dom_element *) identified;
};

/* Takes over the file. */
void dom_parse(struct dom *document, struct content file);
/* The element that "#id" or "id" names. Files repeat ids, so one with this element name comes first. */
struct dom_element *dom_find(const struct dom *document, const char *name, const char *url);
/* The element with this name that an attribute refers to, or NULL. */
struct dom_element *dom_follow(const struct dom *document, const struct dom_element *element,
                               const char *attribute, const char *name);

bool dom_is(const struct dom_element *element, const char *name);
/* The first from `element` on, among its siblings, that has the name. */
struct dom_element *dom_seek(struct dom_element *element, const char *name);
struct dom_element *dom_child(const struct dom_element *element, const char *name);
/* The first with the name at any depth below. */
struct dom_element *dom_below(const struct dom_element *element, const char *name);
/* The one after `element`, depth first, among those below `root`. */
struct dom_element *dom_walk(const struct dom_element *element, const struct dom_element *root);
/* The child with the name that has this value in an attribute. */
struct dom_element *dom_with(const struct dom_element *element, const char *name, const char *attribute,
                             const char *value);
/* "" if it is absent. */
const char *dom_attribute(const struct dom_element *element, const char *name);
size_t dom_whole(const struct dom_element *element, const char *attribute, size_t otherwise);
/* Trimmed; "" if it is absent. */
char *dom_text(const struct dom_element *element);

struct numbers {
    const double *items;
    size_t count;
};

/* Its text is then gone. */
struct numbers dom_numbers(struct dom_element *element);
double dom_number(struct dom_element *element, double otherwise);

#define FOR_EACH_CHILD(child, parent, name)                                   \
    for (struct dom_element * (child) = dom_child((parent), (name)); (child); \
         (child) = dom_seek((child)->next, (name)))
