#include "api/shader/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_QUOTED_BYTES = 63 };

bool word_find(const char *text, size_t length, const char *const *choices, int *index,
               struct word_error *error)
{
    for (int i = 0; choices[i]; i++)
        if (strlen(choices[i]) == length && strncasecmp(text, choices[i], length) == 0) {
            *index = i;
            return true;
        }
    word_refuse(error, "%.*s", length < MAX_QUOTED_BYTES ? (int)length : MAX_QUOTED_BYTES, text);
    error->choices = choices;
    return false;
}

bool word_refuse(struct word_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    error->choices = NULL;
    return false;
}
