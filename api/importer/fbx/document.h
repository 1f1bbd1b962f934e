/* An FBX file's objects, with their properties and connections, alike for all versions. */
#pragma once

#include "api/importer/fbx/tree.h"

struct object_property {
    const char *name, *text;
    struct numbers numbers;
    size_t order; /* the last of a name counts */
};

struct connection {
    struct fbx_object *source;
    const char *property; /* of the object that it leads to, or "" */
};

struct fbx_object {
    struct element *element;
    const char *class, *name, *kind; /* such as "Deformer", "arm" and "Cluster" */
    LIST(struct object_property) properties;
    const struct fbx_object *defaults; /* its class's template, or NULL */
    LIST(struct connection) sources;
    struct fbx_object *parent; /* of a model */

    /* What the reader has made of it. */
    struct node *node;
    struct motion *motions; /* in the animation that is being sent */
    struct curve *curve;
    bool animated, image_sent;
    int image;
    LIST(struct node *) instances;
};

/* Some values mean what their exporter takes them to. */
enum exporter { EXPORTER_OTHER, EXPORTER_MAYA, EXPORTER_OLD_BLENDER, EXPORTER_BLENDER /* from 2.80 */ };

struct document {
    struct tree tree;
    LIST(struct fbx_object *) objects;
    struct lookup by_key; /* an id or, before version 7, "Class::name" */
    struct fbx_object *root, *settings;
    enum exporter exporter;
    double ticks_per_second;
};

void document_read(struct document *document, struct content file);
/* For versions before 6, which have no list of objects. */
void document_read_legacy(struct document *document);

/* `full_name` is "Class::name". Only an object with a key can be found. */
struct fbx_object *document_add(struct document *document, struct element *element, const char *class,
                                const char *full_name, const char *kind);
void document_set_key(struct document *document, const void *key, size_t key_bytes);
struct fbx_object *document_find(const struct document *document, const char *full_name);
/* Either may be NULL, and then nothing is connected. */
void object_connect(struct fbx_object *source, struct fbx_object *target, const char *property);
void object_add_property(struct fbx_object *object, const char *name, struct numbers numbers,
                         const char *text);
/* Call it after adding properties. */
void object_sort_properties(struct fbx_object *object);

static inline bool object_is(const struct fbx_object *object, const char *class, const char *kind)
{
    return strcmp(object->class, class) == 0 && (!kind || strcmp(object->kind, kind) == 0);
}

/* The next of the object's sources of a class and, unless it is NULL, a kind; or NULL. */
struct fbx_object *next_source(const struct fbx_object *object, size_t *place, const char *class,
                               const char *kind);

static inline struct fbx_object *first_source(const struct fbx_object *object, const char *class,
                                              const char *kind)
{
    return next_source(object, &(size_t){0}, class, kind);
}

#define FOR_EACH_SOURCE(source, object, class, kind)                             \
    for (struct fbx_object * (source), **once_ = &(source); once_; once_ = NULL) \
        for (size_t place_ = 0; ((source) = next_source((object), &place_, (class), (kind)));)

/* The object's own, not its template's; or NULL. */
const struct object_property *own_property(const struct fbx_object *object, const char *name);
/* These fall back on the template. A number that is not finite counts as missing. */
struct numbers property_numbers(const struct fbx_object *object, const char *name);
double property_number(const struct fbx_object *object, const char *name, double otherwise);
void property_vector(const struct fbx_object *object, const char *name, double otherwise, double vector[3]);
const char *property_text(const struct fbx_object *object, const char *name);
