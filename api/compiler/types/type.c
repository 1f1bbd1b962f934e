#include "api/compiler/types/type.h"

#define NUMERIC(kind_, scalar_, rows_, columns_)                                      \
    {                                                                                 \
        .kind = (kind_), .scalar = (scalar_), .rows = (rows_), .columns = (columns_), \
        .size = (rows_) * (columns_)                                                  \
    }
#define WIDTHS(kind, scalar, rows)                                                                  \
    NUMERIC(kind, scalar, rows, 1), NUMERIC(kind, scalar, rows, 2), NUMERIC(kind, scalar, rows, 3), \
        NUMERIC(kind, scalar, rows, 4)
#define SHAPES(scalar)                                                              \
    [scalar] = {NUMERIC(TYPE_SCALAR, scalar, 1, 1), WIDTHS(TYPE_VECTOR, scalar, 1), \
                WIDTHS(TYPE_MATRIX, scalar, 1),     WIDTHS(TYPE_MATRIX, scalar, 2), \
                WIDTHS(TYPE_MATRIX, scalar, 3),     WIDTHS(TYPE_MATRIX, scalar, 4)}

static const struct type numeric_types[SCALAR_OBJECT][21] = {
    SHAPES(SCALAR_BOOL), SHAPES(SCALAR_INT), SHAPES(SCALAR_UINT), SHAPES(SCALAR_HALF), SHAPES(SCALAR_FLOAT)};

const struct type *void_type(void)
{
    static const struct type type = {.kind = TYPE_VOID, .scalar = SCALAR_OBJECT, .name = "void"};
    return &type;
}

const struct type *numeric_type(enum type_kind kind, enum scalar scalar, int rows, int columns)
{
    return &numeric_types[scalar][kind == TYPE_SCALAR   ? 0
                                  : kind == TYPE_VECTOR ? columns
                                                        : 4 * rows + columns];
}

const struct type *scalar_type(enum scalar scalar)
{
    return numeric_type(TYPE_SCALAR, scalar, 1, 1);
}

const struct type *vector_type(enum scalar scalar, int count)
{
    return numeric_type(count == 1 ? TYPE_SCALAR : TYPE_VECTOR, scalar, 1, count);
}

const struct type *with_scalar(const struct type *shape, enum scalar scalar)
{
    return numeric_type(shape->kind, scalar, shape->rows, shape->columns);
}

void check_type_size(struct compilation *compilation, struct site site, int64_t size, int depth)
{
    if (size > compilation->request->limits->max_shader_instructions)
        fail_over_limit(compilation, site, LIMIT_OF(max_shader_instructions));
    if (depth > compilation->request->limits->max_shader_nesting)
        fail_over_limit(compilation, site, LIMIT_OF(max_shader_nesting));
}

const struct type *array_type(struct compilation *compilation, struct site site, const struct type *element,
                              int64_t length)
{
    if (element->size == 0)
        fail_at(compilation, site, "there are no arrays of %s", type_name(compilation, element));
    check_type_size(compilation, site, length * element->size, element->depth + 1);
    struct type *type = NEW(compilation, struct type);
    *type = (struct type){.kind = TYPE_ARRAY,
                          .scalar = SCALAR_OBJECT,
                          .size = (int)length * element->size,
                          .depth = element->depth + 1,
                          .length = (int)length,
                          .has_objects = element->has_objects,
                          .element = element};
    return type;
}

const struct type *innermost_type(const struct type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

void list_scalars(const struct type *type, uint8_t *scalars)
{
    const struct type *item = innermost_type(type);
    if (item->kind != TYPE_STRUCT) {
        memset(scalars, (int)item->scalar, (size_t)type->size);
        return;
    }
    for (int i = 0; i < item->member_count; i++)
        if (item->members[i].type->size)
            list_scalars(item->members[i].type, scalars + item->members[i].offset);
    for (int word = item->size; word < type->size; word++)
        scalars[word] = scalars[word - item->size];
}

bool same_type(const struct type *a, const struct type *b, bool exactly)
{
    for (; a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY && a->length == b->length; b = b->element)
        a = a->element;
    if (a->kind != b->kind || a->kind == TYPE_STRUCT || a->kind == TYPE_ARRAY)
        return a == b;
    if (!is_numeric(a))
        return a->is_cube == b->is_cube && a->feature == b->feature;
    return a == b ||
           (!exactly && is_float(a->scalar) && is_float(b->scalar) && with_scalar(a, b->scalar) == b);
}

const char *type_name(struct compilation *compilation, const struct type *type)
{
    static const char *const scalars[] = {"bool", "int", "uint", "half", "float"};
    switch (type->kind) {
    case TYPE_SCALAR:
        return scalars[type->scalar];
    case TYPE_VECTOR:
        return compilation_format(compilation, "%s%d", scalars[type->scalar], type->columns);
    case TYPE_MATRIX:
        return compilation_format(compilation, "%s%dx%d", scalars[type->scalar], type->rows, type->columns);
    case TYPE_ARRAY: {
        const char *name = type_name(compilation, innermost_type(type));
        for (; type->kind == TYPE_ARRAY; type = type->element)
            name = compilation_format(compilation, "%s[%d]", name, type->length);
        return name;
    }
    default:
        return type->name;
    }
}
