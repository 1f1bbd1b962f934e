/* Finds the known name that a wrong one was probably meant to be. */
#pragma once

#include <stddef.h>

/* Set `wrong`, offer each known name, and read `best`: NULL if none is close. */
struct suggestion {
    const char *wrong, *best;
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *known);
