/* Text that grows as it is written. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The entry points of generated programs. */
#define GENERATED_VERTEX "rasterd_vertex"
#define GENERATED_FRAGMENT "rasterd_fragment"

/* Starts as zeros; the caller frees the text. Once memory has run out, writing does nothing. */
struct generated {
    char *text;
    size_t size, capacity;
    bool failed;
};

void emit(struct generated *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
