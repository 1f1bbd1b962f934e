/* The named colours of CSS Color 4. */
#pragma once

#include <stdint.h>

struct named_color {
    const char *name;
    uint32_t rgba; /* sRGB-encoded, with red in the highest byte */
};

/* The index-th by name, or NULL past the last. */
const struct named_color *named_color_at(int index);
/* In any letter case; NULL if there is none. */
const struct named_color *named_color_find(const char *name);
