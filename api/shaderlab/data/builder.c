#include "api/shaderlab/data/builder.h"

#include <stdarg.h>
#include <stdio.h>

enum { BLOCK_BYTES = 1 << 20, SPARE_BYTES = 32 << 20, BYTES_PER_SOURCE_BYTE = 8 };

bool lab_builder_start(struct lab_builder *builder, const struct lab_context *context)
{
    size_t capacity = SPARE_BYTES + (size_t)context->limits->max_shader_kib * 1024 * BYTES_PER_SOURCE_BYTE;
    struct arena *memory = arena_create_in_blocks(capacity, BLOCK_BYTES);
    struct lab_shader *shader = memory ? ARENA_NEW(memory, struct lab_shader, 1) : NULL;
    *builder = (struct lab_builder){shader, context, context->problem};
    if (!shader) {
        arena_destroy(memory);
        return problem_out_of_memory(context->problem);
    }
    shader->memory = memory;
    return true;
}

void *lab_take(struct lab_builder *builder, size_t count, size_t item_bytes)
{
    void *memory = arena_take(builder->shader->memory, count, item_bytes);
    if (!memory && arena_starved(builder->shader->memory))
        problem_out_of_memory(builder->problem);
    else if (!memory)
        problem_set(builder->problem, FAULT_OVER_LIMIT,
                    "the shader needs more memory than the setting max_shader_kib allows for");
    return memory;
}

char *lab_copy(struct lab_builder *builder, const void *text, size_t size)
{
    char *copy = lab_take(builder, size + 1, 1);
    return copy && size ? memcpy(copy, text, size) : copy;
}

char *lab_format(struct lab_builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = lab_take(builder, size, 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void lab_warn(struct lab_builder *builder, struct place place, const char *format, ...)
{
    char text[WARNING_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    warnings_add(&builder->shader->warnings, "%s:%d:%d: %s", place.file, place.line, place.column, text);
}

bool lab_within(struct lab_builder *builder, struct place place, int count, int most, const char *what)
{
    return count <= most || shader_fault(builder->problem, place, "there are more than %d %s", most, what);
}

struct lab_hint lab_hint(const char *nearest)
{
    struct lab_hint hint = {""};
    if (nearest)
        snprintf(hint.text, sizeof hint.text, "; did you mean '%.100s'?", nearest);
    return hint;
}
