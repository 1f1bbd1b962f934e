/* Literals, and the values that types depend on: arrays' lengths and the labels of cases. */
#include "api/compiler/types/checker.h"

#include <math.h>
#include <stdlib.h>

static const struct expression *new_float(struct checker *checker, const struct token *token,
                                          enum scalar scalar, float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return new_constant(checker, token, scalar, bits);
}

static uint32_t character_code(const char *text)
{
    static const char letters[] = "0abtnvfr", codes[] = "\0\a\b\t\n\v\f\r";
    const char *letter = text[0] == '\\' ? strchr(letters, *++text) : NULL;
    return (unsigned char)(letter ? codes[letter - letters] : *text);
}

const struct expression *check_number(struct checker *checker, const struct token *token)
{
    const char *text = token->name->text;
    char *suffix;
    spend(checker, token, token->name->length / 8);
    if (text[0] == '\'')
        return new_constant(checker, token, SCALAR_INT, character_code(text + 1));
    unsigned long long whole = strtoull(text, &suffix, 0);
    if (!suffix[strspn(suffix, "uUlL")]) {
        bool is_unsigned = strpbrk(suffix, "uU") || whole > INT32_MAX;
        if (whole > UINT32_MAX && text[0] != '0' && !*suffix)
            return new_float(checker, token, SCALAR_FLOAT, strtof(text, NULL));
        return new_constant(checker, token, is_unsigned ? SCALAR_UINT : SCALAR_INT, (uint32_t)whole);
    }
    float number = strtof(text, &suffix);
    if (strcmp(suffix, "#INF") == 0)
        return new_float(checker, token, SCALAR_FLOAT, INFINITY);
    if (*suffix && (suffix[1] || !strchr("fFhHlL", *suffix)) && strcmp(suffix, "lf") != 0)
        FAIL(checker, token, "'%.64s' is not a number", text);
    return new_float(checker, token, (*suffix | 32) == 'h' ? SCALAR_HALF : SCALAR_FLOAT, number);
}

/* What a variable of this type would hold. */
static double as_scalar(double value, enum scalar scalar)
{
    if (scalar == SCALAR_BOOL)
        return value != 0;
    if (is_float(scalar))
        return (float)value;
    uint32_t bits = fabs(value) < 0x1p63 ? (uint32_t)(int64_t)value : 0;
    return scalar == SCALAR_INT ? (double)(int32_t)bits : (double)bits;
}

static double apply(int code, double a, double b, enum scalar scalar)
{
    uint32_t x = (uint32_t)as_scalar(a, SCALAR_UINT), y = (uint32_t)as_scalar(b, SCALAR_UINT);
    switch (code) {
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return is_float(scalar) ? a * b : x * y;
    case '/':
        return b != 0 ? a / b : 0;
    case '%':
        return b != 0 ? fmod(a, b) : 0;
    case '&':
        return x & y;
    case '|':
        return x | y;
    case '^':
        return x ^ y;
    case CODE_SHIFT_LEFT:
        return x << y % 32;
    case CODE_SHIFT_RIGHT:
        return floor(ldexp(a, -(int)(y % 32)));
    case '<':
        return a < b;
    case '>':
        return a > b;
    case CODE_LESS_EQUAL:
        return a <= b;
    case CODE_GREATER_EQUAL:
        return a >= b;
    case CODE_EQUAL:
        return a == b;
    case CODE_NOT_EQUAL:
        return a != b;
    case CODE_AND:
        return x && y;
    default:
        return x || y;
    }
}

static double apply_intrinsic(enum intrinsic intrinsic, const double *x)
{
    switch (intrinsic) {
    case INTRINSIC_abs:
        return fabs(x[0]);
    case INTRINSIC_ceil:
        return ceil(x[0]);
    case INTRINSIC_clamp:
        return fmin(fmax(x[0], x[1]), x[2]);
    case INTRINSIC_exp2:
        return exp2(x[0]);
    case INTRINSIC_floor:
        return floor(x[0]);
    case INTRINSIC_log2:
        return log2(x[0]);
    case INTRINSIC_max:
        return fmax(x[0], x[1]);
    case INTRINSIC_min:
        return fmin(x[0], x[1]);
    case INTRINSIC_pow:
        return pow(x[0], x[1]);
    case INTRINSIC_round:
        return rint(x[0]);
    case INTRINSIC_sqrt:
        return sqrt(x[0]);
    default:
        return NAN;
    }
}

static double word_of(struct checker *checker, const struct expression *expression, int word);

static double operate(struct checker *checker, const struct expression *expression, int word)
{
    double x[INTRINSIC_MAX_ARGUMENTS] = {0};
    for (int i = 0; i < expression->count; i++) {
        const struct expression *operand = expression->operands[i];
        x[i] = word < operand->type->size || operand->type->size == 1
                   ? word_of(checker, operand, operand->type->size == 1 ? 0 : word)
                   : NAN;
        if (isnan(x[i]))
            return NAN;
    }
    switch (expression->kind) {
    case EXPRESSION_UNARY:
        return expression->code == '-' ? -x[0] : expression->code == '!' ? x[0] == 0 : -1 - x[0];
    case EXPRESSION_BINARY:
        return apply(expression->code, x[0], x[1], expression->operands[0]->type->scalar);
    case EXPRESSION_CONDITIONAL:
        return x[0] != 0 ? x[1] : x[2];
    case EXPRESSION_INTRINSIC:
        return apply_intrinsic(expression->intrinsic, x);
    default:
        return expression->type->kind == TYPE_MATRIX ? NAN : x[0];
    }
}

static double find_word(struct checker *checker, const struct expression *expression, int word)
{
    const struct expression *const *operands = expression->operands;
    switch (expression->kind) {
    case EXPRESSION_CONSTANT: {
        float number;
        memcpy(&number, &expression->bits, sizeof number);
        return is_float(expression->type->scalar) ? (double)number : (double)expression->bits;
    }
    case EXPRESSION_VARIABLE: {
        const struct variable *variable = expression->variable;
        bool is_fixed = variable->is_const && variable->initializer && variable->storage != STORAGE_UNIFORM;
        return is_fixed ? word_of(checker, variable->initializer, word) : NAN;
    }
    case EXPRESSION_MEMBER:
        return word_of(checker, operands[0], expression->offset + word);
    case EXPRESSION_SWIZZLE:
        return word_of(checker, operands[0], expression->words[word]);
    case EXPRESSION_INDEX: {
        double first = word_of(checker, operands[1], 0) * expression->type->size;
        return first >= 0 && first < operands[0]->type->size
                   ? word_of(checker, operands[0], (int)first + word)
                   : NAN;
    }
    case EXPRESSION_CONSTRUCT:
        spend(checker, expression->token, expression->count);
        for (; word >= (*operands)->type->size; operands++)
            word -= (*operands)->type->size;
        return word_of(checker, *operands, word);
    case EXPRESSION_CONVERT:
    case EXPRESSION_UNARY:
    case EXPRESSION_BINARY:
    case EXPRESSION_CONDITIONAL:
    case EXPRESSION_INTRINSIC:
        return operate(checker, expression, word);
    default:
        return NAN;
    }
}

/* NaN if it is not known. */
static double word_of(struct checker *checker, const struct expression *expression, int word)
{
    compilation_check_stack(checker->compilation, expression->token->site);
    spend(checker, expression->token, 1);
    double value = find_word(checker, expression, word);
    return isnan(value) || !is_numeric(expression->type) ? value : as_scalar(value, expression->type->scalar);
}

bool evaluate_constant(struct checker *checker, const struct expression *expression, double *value)
{
    *value =
        is_numeric(expression->type) && expression->type->size == 1 ? word_of(checker, expression, 0) : NAN;
    return fabs(*value) < 0x1p40;
}

int64_t check_constant_integer(struct checker *checker, const struct node *node, const char *role)
{
    double value;
    if (!evaluate_constant(checker, check_expression(checker, node), &value))
        FAIL(checker, node->token, "%s must be a constant: a number, a macro or a static const", role);
    return (int64_t)value;
}
