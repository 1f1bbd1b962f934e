/* Interned spellings. Each stage hangs what a name means to it here, so that no stage searches a table. */
#pragma once

#include "api/compiler/source/compilation.h"

struct name {
    struct name *next_in_bucket, *older;
    uint32_t hash, length;
    int code;      /* of a punctuator or a keyword; else 0 */
    int parameter; /* from 1, while a macro with this parameter is being defined */
    bool is_included_once, is_namespace;
    struct macro *macro;
    const struct token *type_since; /* the token after which it names a type */
    struct symbol *symbol;          /* the newest of those in scope */
    char text[];
};

struct name *name_intern(struct compilation *compilation, const char *text, size_t length);
/* NULL if nothing is spelt so. */
struct name *name_find(const struct compilation *compilation, const char *text);

static inline struct name *name_of(struct compilation *compilation, const char *text)
{
    return name_intern(compilation, text, strlen(text));
}

static inline bool name_is(const struct name *name, const char *text)
{
    return strcmp(name->text, text) == 0;
}

/* Offers the names that `fits`, but for those of a very different length. */
void names_suggest(const struct compilation *compilation, struct suggestion *suggestion,
                   bool (*fits)(const struct name *name, const void *context), const void *context);
