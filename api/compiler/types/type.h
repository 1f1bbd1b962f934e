/* Types. A value is a row of words: a matrix row by row, an array element by element. */
#pragma once

#include "api/compiler/preprocess/token.h"

/* In order of promotion. A half is a float that only the choice of an overload tells apart. */
enum scalar { SCALAR_BOOL, SCALAR_INT, SCALAR_UINT, SCALAR_HALF, SCALAR_FLOAT, SCALAR_OBJECT };

enum type_kind {
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_VOID,
    TYPE_ARRAY,
    TYPE_STRUCT,
    /* Objects. Each is one word, which says which object it is. */
    TYPE_SAMPLER, /* a texture with its own sampler state */
    TYPE_TEXTURE,
    TYPE_SAMPLER_STATE,
    TYPE_UNSUPPORTED,
};

struct member {
    const struct token *name, *semantic;
    const struct type *type;
    unsigned modifiers;
    int offset;
};

struct type {
    enum type_kind kind;
    enum scalar scalar; /* SCALAR_OBJECT unless it is numeric */
    int rows, columns;  /* a vector has one row */
    int size;           /* in words */
    int depth;          /* of arrays and structs within each other */
    int length;
    bool is_cube, has_objects;
    const struct type *element; /* of an array, or what a texture gives */
    const char *name;           /* unless it is numeric or an array */
    const char *feature;        /* that an unsupported type belongs to */
    const struct member *members;
    int member_count;
    struct function *methods;
};

static inline bool is_numeric(const struct type *type)
{
    return type->kind <= TYPE_MATRIX;
}

/* Either kind may be read either way, since some of the engine's textures are. */
static inline bool is_texture(const struct type *type)
{
    return type->kind == TYPE_SAMPLER || type->kind == TYPE_TEXTURE;
}

static inline bool is_float(enum scalar scalar)
{
    return scalar == SCALAR_HALF || scalar == SCALAR_FLOAT;
}

const struct type *void_type(void);
const struct type *numeric_type(enum type_kind kind, enum scalar scalar, int rows, int columns);
const struct type *scalar_type(enum scalar scalar);
/* A scalar, for a count of 1. */
const struct type *vector_type(enum scalar scalar, int count);
const struct type *with_scalar(const struct type *shape, enum scalar scalar);
const struct type *array_type(struct compilation *compilation, struct site site, const struct type *element,
                              int64_t length);
/* Refuses a type that is too large or too deep. */
void check_type_size(struct compilation *compilation, struct site site, int64_t size, int depth);

/* What an array holds, through all its dimensions. */
const struct type *innermost_type(const struct type *type);
/* Writes each word's enum scalar. */
void list_scalars(const struct type *type, uint8_t *scalars);
/* With `exactly`, half is not float. */
bool same_type(const struct type *a, const struct type *b, bool exactly);
const char *type_name(struct compilation *compilation, const struct type *type);
