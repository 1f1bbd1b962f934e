/* The memory and the messages of a shader that is being read. */
#pragma once

#include "api/shaderlab/data/shader.h"

#define LAB_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

struct lab_builder {
    struct lab_shader *shader;
    const struct lab_context *context;
    struct problem *problem;
};

/* A word of a #pragma. */
struct lab_word {
    const char *text;
    struct place place;
};

/* Creates an empty shader. */
bool lab_builder_start(struct lab_builder *builder, const struct lab_context *context);

/* These live as long as the shader, and give NULL after recording a problem. */
void *lab_take(struct lab_builder *builder, size_t count, size_t item_bytes);
#define LAB_NEW(builder, type, count) ((type *)lab_take((builder), (size_t)(count), sizeof(type)))
char *lab_copy(struct lab_builder *builder, const void *text, size_t size);
char *lab_format(struct lab_builder *builder, const char *format, ...) __attribute__((format(printf, 2, 3)));

void lab_warn(struct lab_builder *builder, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For counts that real shaders stay far below, and that keep the work linear. */
bool lab_within(struct lab_builder *builder, struct place place, int count, int most, const char *what);

/* "; did you mean 'X'?", or "" if there is no name. */
struct lab_hint {
    char text[128];
};
struct lab_hint lab_hint(const char *nearest);
