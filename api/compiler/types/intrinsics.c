#include "api/compiler/types/checker.h"

#define INTRINSIC_ROW(name, arguments, result, cost) {#name, arguments, result, cost},
static const struct {
    const char *name, *arguments;
    char result;
    int cost;
} intrinsics[] = {INTRINSICS(INTRINSIC_ROW)};

void declare_intrinsics(struct checker *checker)
{
    for (int row = 0; row < INTRINSIC_COUNT; row++)
        add_symbol(checker, name_of(checker->compilation, intrinsics[row].name), NULL, SYMBOL_INTRINSIC)
            ->row = row;
}

int intrinsic_argument_count(enum intrinsic intrinsic)
{
    return (int)strlen(intrinsics[intrinsic].arguments);
}

bool intrinsic_writes(enum intrinsic intrinsic, int argument)
{
    return intrinsics[intrinsic].arguments[argument] == 'o';
}

static enum scalar number_scalar(const struct arguments *arguments)
{
    enum scalar scalar = SCALAR_INT;
    const struct expression *widest = arguments->values[0];
    for (int i = 0; i < arguments->count; i++) {
        scalar = common_scalar(widest, arguments->values[i]);
        widest = arguments->values[i]->type->scalar == scalar ? arguments->values[i] : widest;
    }
    return scalar == SCALAR_BOOL ? SCALAR_INT : scalar;
}

/* `shape` has the scalar type that the arguments meet in. */
static const struct type *type_of_letter(char letter, const struct type *shape)
{
    enum scalar real = shape->scalar == SCALAR_HALF ? SCALAR_HALF : SCALAR_FLOAT;
    switch (letter) {
    case 'f':
    case 'o':
        return with_scalar(shape, real);
    case 'i':
        return with_scalar(shape, SCALAR_INT);
    case 'u':
        return with_scalar(shape, SCALAR_UINT);
    case 'b':
        return with_scalar(shape, SCALAR_BOOL);
    case 'F':
        return scalar_type(real);
    case 'N':
        return scalar_type(shape->scalar);
    case 'B':
        return scalar_type(SCALAR_BOOL);
    case '3':
    case '4':
        return vector_type(real, letter - '0');
    case 'v':
        return void_type();
    default:
        return shape;
    }
}

/* A vector is a row on the left and a column on the right. The longer of the two inner sizes is cut short. */
static void check_product(struct checker *checker, const struct arguments *arguments, struct expression *call)
{
    const struct type *a = arguments->values[0]->type, *b = arguments->values[1]->type;
    enum scalar scalar = number_scalar(arguments);
    if (a->kind == TYPE_SCALAR || b->kind == TYPE_SCALAR) {
        call->kind = EXPRESSION_BINARY;
        call->code = '*';
        call->type = a = b = with_scalar(a->kind == TYPE_SCALAR ? b : a, scalar);
    } else {
        int height = b->kind == TYPE_VECTOR ? b->columns : b->rows,
            inner = a->columns < height ? a->columns : height;
        call->type = a->kind == TYPE_VECTOR   ? vector_type(scalar, b->kind == TYPE_VECTOR ? 1 : b->columns)
                     : b->kind == TYPE_VECTOR ? vector_type(scalar, a->rows)
                                              : numeric_type(TYPE_MATRIX, scalar, a->rows, b->columns);
        a = numeric_type(a->kind, scalar, a->rows, inner);
        b = b->kind == TYPE_VECTOR ? numeric_type(TYPE_VECTOR, scalar, 1, inner)
                                   : numeric_type(TYPE_MATRIX, scalar, inner, b->columns);
    }
    call->operands[0] = convert_argument(checker, arguments, 0, a);
    call->operands[1] = convert_argument(checker, arguments, 1, b);
}

static void check_matrix_function(struct checker *checker, const struct arguments *arguments,
                                  struct expression *call)
{
    const struct type *type = arguments->values[0]->type;
    bool transposes = call->intrinsic == INTRINSIC_transpose;
    if (type->kind != TYPE_MATRIX || (!transposes && type->rows != type->columns))
        FAIL(checker, start_of(arguments->values[0]), "'%s' needs a %smatrix, but this is %s",
             arguments->name->name->text, transposes ? "" : "square ", NAME_OF(checker, type));
    call->operands[0] =
        convert_argument(checker, arguments, 0, transposes ? type : with_scalar(type, SCALAR_FLOAT));
    call->type = transposes ? numeric_type(TYPE_MATRIX, type->scalar, type->columns, type->rows)
                            : scalar_type(SCALAR_FLOAT);
}

static const struct type *shared_shape(struct checker *checker, const char *letters,
                                       const struct arguments *arguments)
{
    const struct type *shape = scalar_type(SCALAR_FLOAT);
    for (int i = 0; i < arguments->count; i++) {
        const struct type *type = arguments->values[i]->type, *met = common_shape(shape, type);
        if (letters[i] < 'a' || letters[i] == 'o')
            continue;
        if (!met)
            FAIL(checker, start_of(arguments->values[i]), "'%s' cannot combine %s with %s",
                 arguments->name->name->text, NAME_OF(checker, shape), NAME_OF(checker, type));
        shape = met;
    }
    return arguments->count ? with_scalar(shape, number_scalar(arguments)) : shape;
}

const struct expression *check_intrinsic(struct checker *checker, enum intrinsic intrinsic,
                                         const struct arguments *arguments)
{
    const char *name = intrinsics[intrinsic].name, *letters = intrinsics[intrinsic].arguments;
    int count = intrinsic_argument_count(intrinsic);
    if (arguments->count != count)
        FAIL(checker, arguments->name, "'%s' takes %d argument%s, but is given %d%s", name, count,
             count == 1 ? "" : "s", arguments->count,
             intrinsic == INTRINSIC_atan ? "; did you mean 'atan2'?" : "");
    for (int i = 0; i < count; i++)
        if (!is_numeric(arguments->values[i]->type))
            FAIL(checker, start_of(arguments->values[i]),
                 "argument %d of '%s' needs a number, a vector or a matrix, but this is %s", i + 1, name,
                 NAME_OF(checker, arguments->values[i]->type));

    struct expression *call = new_expression(checker, EXPRESSION_INTRINSIC, arguments->name, NULL, count);
    call->intrinsic = intrinsic;
    if (intrinsic == INTRINSIC_mul) {
        check_product(checker, arguments, call);
    } else if (letters[0] == '*') {
        check_matrix_function(checker, arguments, call);
    } else {
        const struct type *shape = shared_shape(checker, letters, arguments);
        for (int i = 0; i < count; i++)
            call->operands[i] = (letters[i] == 'o' ? output_argument : convert_argument)(
                checker, arguments, i, type_of_letter(letters[i], shape));
        call->type = intrinsic == INTRINSIC_D3DCOLORtoUBYTE4
                         ? vector_type(SCALAR_INT, 4)
                         : type_of_letter(intrinsics[intrinsic].result, shape);
    }
    checker->at.discard_count += intrinsic == INTRINSIC_clip;
    checker->at.weight += count ? intrinsics[intrinsic].cost * call->operands[0]->type->size : 0;
    return call;
}
