/* ShaderLab's words, which match in any letter case. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Why text was refused. The reader that it came from adds the place. */
struct word_error {
    const char *const *choices; /* if not NULL, `text` is a word that is none of these */
    char text[128];             /* otherwise the complaint, such as "must be like ..." */
};

/* The index of the first `length` bytes of `text` in a NULL-ended list. */
bool word_find(const char *text, size_t length, const char *const *choices, int *index,
               struct word_error *error);
/* Returns false. */
bool word_refuse(struct word_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
