/* SETTINGS and LIMITS as data. */
#pragma once

#include "server/settings/settings.h"

struct setting {
    const char *name;
    size_t offset; /* in struct settings */
    bool is_text;
    const char *initial_text, *value_name;
    int64_t initial, least, greatest;
    const char *summary;
};

/* Ends with a row of zeros. */
extern const struct setting setting_table[];

/* Names match in any letter case, with dashes or underscores. */
const struct setting *setting_find(const char *name);
/* The setting that an unknown name was probably meant to be, or NULL. */
const struct setting *setting_nearest(const char *name);

struct setting_name {
    char text[64];
};
/* In lower case, with `separator` for every dash and underscore. */
struct setting_name setting_spell(const char *name, char separator);
