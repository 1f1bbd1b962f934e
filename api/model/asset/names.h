/* Choosing among a model's named things, such as animations and variants. */
#pragma once

#include "api/problem/problem.h"

struct names {
    const char *kind; /* for the message */
    const void *context;
    int count;
    const char *(*name_at)(const void *context, int index);
};

/* The index of the exact name, or else of one in another letter case. Failing that it gives -1, with a
 * problem that lists the names there are. */
int names_find(const struct names *names, const char *wanted, struct problem *problem);
