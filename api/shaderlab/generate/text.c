#include "api/shaderlab/generate/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void emit(struct generated *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t end = text->size + (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (!text->failed && end >= text->capacity) {
        text->capacity = 2 * end + 1024;
        char *larger = realloc(text->text, text->capacity);
        text->failed = !larger;
        text->text = larger ? larger : text->text;
    }
    if (text->failed)
        return;
    va_start(arguments, format);
    vsnprintf(text->text + text->size, text->capacity - text->size, format, arguments);
    va_end(arguments);
    text->size = end;
}
