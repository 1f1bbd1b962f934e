/* The sets of keywords that a program's pragmas declare. A variant has one keyword of each. */
#pragma once

#include "api/problem/suggest.h"
#include "api/shaderlab/data/builder.h"

struct keyword {
    const char *name; /* NULL for none */
    unsigned engine;  /* its KEYWORD() bit, if the engine sets it */
};

struct keyword_set {
    struct keyword *keywords;
    int count;
    bool is_dynamic;  /* those that are off are 0, not undefined */
    bool is_shortcut; /* its keywords go together only as the engine sets them */
    struct keyword_set *next;
};

struct keyword_sets {
    struct keyword_set *first, *last;
    int count;
};

/* "_", or more underscores. */
bool lab_is_no_keyword(const char *word);
/* Whether this pragma stands for sets of Unity's. */
bool lab_is_shortcut(const char *pragma);
void lab_offer_shortcuts(struct suggestion *suggestion);
/* The keyword of a shortcut that a material may turn on, or NULL. */
const char *lab_shortcut_material_keyword(const char *pragma);

/* `may_be_off` adds the choice of no keyword, first. */
bool lab_keywords_add(struct lab_builder *builder, struct keyword_sets *sets, const struct lab_word *words,
                      int count, bool may_be_off);
/* The words are the pragma and its options. */
bool lab_keywords_add_shortcut(struct lab_builder *builder, struct keyword_sets *sets,
                               const struct lab_word *words, int count);
/* No variant has this keyword any more. */
void lab_keywords_skip(struct keyword_sets *sets, const char *name);
