/* The coefficients are minimax fits. MIN and MAX take their limit first, so that a NaN passes through, and no
 * result other than a NaN depends on which NaN an argument is. */
#include "renderer/ssa/maths.h"

#include "renderer/ssa/evaluate.h"

#include <float.h>
#include <math.h>

/* Adding this to a small number leaves the nearest whole number in the sum's low bits. */
#define WHOLE_BITS 0x1.8p23f
#define PI_HIGH 3.14159274f
#define PI_LOW (-8.74227766e-8f)

enum { MAX_MULTIPLIED_POWER = 128 };

static ssa_value with_float(struct ssa_builder *builder, enum ssa_op op, ssa_value x, float number)
{
    return ssa_binary(builder, op, x, ssa_float(builder, number));
}

static ssa_value float_with(struct ssa_builder *builder, enum ssa_op op, float number, ssa_value x)
{
    return ssa_binary(builder, op, ssa_float(builder, number), x);
}

static ssa_value with_word(struct ssa_builder *builder, enum ssa_op op, ssa_value x, uint32_t bits)
{
    return ssa_binary(builder, op, x, ssa_word(builder, bits));
}

static ssa_value clamp(struct ssa_builder *builder, ssa_value x, float low, float high)
{
    return float_with(builder, SSA_MIN, high, float_with(builder, SSA_MAX, low, x));
}

/* `x`, negated if `sign` is negative. */
static ssa_value times_sign(struct ssa_builder *builder, ssa_value x, ssa_value sign)
{
    return ssa_binary(builder, SSA_BIT_XOR, x, with_word(builder, SSA_BIT_AND, sign, SSA_SIGN_BIT));
}

static ssa_value horner(struct ssa_builder *builder, ssa_value x, const float *coefficients, size_t count)
{
    ssa_value sum = ssa_float(builder, coefficients[--count]);
    while (count--)
        sum = ssa_mad(builder, sum, x, ssa_float(builder, coefficients[count]));
    return sum;
}

/* From the constant term upwards. */
#define POLYNOMIAL(builder, x, ...) \
    horner(builder, x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

ssa_value ssa_negate(struct ssa_builder *builder, ssa_value x)
{
    return with_word(builder, SSA_BIT_XOR, x, SSA_SIGN_BIT);
}

ssa_value ssa_abs(struct ssa_builder *builder, ssa_value x)
{
    return with_word(builder, SSA_BIT_AND, x, ~SSA_SIGN_BIT);
}

/* 0 for NaN, as on a GPU. */
ssa_value ssa_saturate(struct ssa_builder *builder, ssa_value x)
{
    return with_float(builder, SSA_MIN, with_float(builder, SSA_MAX, x, 0), 1);
}

ssa_value ssa_ceil(struct ssa_builder *builder, ssa_value x)
{
    return ssa_negate(builder, ssa_unary(builder, SSA_FLOOR, ssa_negate(builder, x)));
}

ssa_value ssa_trunc(struct ssa_builder *builder, ssa_value x)
{
    return times_sign(builder, ssa_unary(builder, SSA_FLOOR, ssa_abs(builder, x)), x);
}

ssa_value ssa_frac(struct ssa_builder *builder, ssa_value x)
{
    return ssa_binary(builder, SSA_SUB, x, ssa_unary(builder, SSA_FLOOR, x));
}

ssa_value ssa_rsqrt(struct ssa_builder *builder, ssa_value x)
{
    return float_with(builder, SSA_DIV, 1, ssa_unary(builder, SSA_SQRT, x));
}

/* Exact for whole numbers. Where the quotient rounds up to a whole number, as in fmod(1, 0.1), it is 0. */
ssa_value ssa_fmod(struct ssa_builder *builder, ssa_value a, ssa_value b)
{
    ssa_value dividend = ssa_abs(builder, a), divisor = ssa_abs(builder, b);
    ssa_value whole = ssa_unary(builder, SSA_FLOOR, ssa_binary(builder, SSA_DIV, dividend, divisor));
    ssa_value rest = ssa_mad(builder, whole, ssa_negate(builder, divisor), dividend);
    return times_sign(builder, float_with(builder, SSA_MAX, 0, rest), a);
}

ssa_value ssa_exp2(struct ssa_builder *builder, ssa_value x)
{
    x = clamp(builder, x, -127, 128); /* whose exponent fields are those of 0 and of infinity */
    ssa_value whole = ssa_unary(builder, SSA_FLOOR, x), part = ssa_binary(builder, SSA_SUB, x, whole);
    ssa_value scale =
        with_word(builder, SSA_SHIFT_LEFT, with_float(builder, SSA_ADD, whole, WHOLE_BITS + 127), 23);
    ssa_value power = POLYNOMIAL(builder, part, 1, 0.693151295f, 0.240164444f, 0.0557999238f, 0.00901701767f,
                                 0.00186713575f);
    return ssa_binary(builder, SSA_MUL, power, scale);
}

ssa_value ssa_log2(struct ssa_builder *builder, ssa_value x)
{
    /* The mantissa is taken between √½ and √2. */
    const uint32_t root_of_half = 0x3f3504f3;
    ssa_value offset = with_word(builder, SSA_INT_SUB, x, root_of_half);
    ssa_value exponent =
        ssa_unary(builder, SSA_INT_TO_FLOAT, with_word(builder, SSA_INT_SHIFT_RIGHT, offset, 23));
    ssa_value mantissa =
        with_word(builder, SSA_INT_ADD, with_word(builder, SSA_BIT_AND, offset, 0x7fffff), root_of_half);
    ssa_value below = with_float(builder, SSA_SUB, mantissa, 1);
    ssa_value t = ssa_binary(builder, SSA_DIV, below, with_float(builder, SSA_ADD, mantissa, 1));
    ssa_value series =
        POLYNOMIAL(builder, ssa_binary(builder, SSA_MUL, t, t), 2.88539052f, 0.961588323f, 0.595782638f);
    ssa_value result = ssa_mad(builder, t, series, exponent);
    /* Only infinity is raised by this. */
    result = ssa_binary(builder, SSA_MAX, result, with_float(builder, SSA_SUB, x, FLT_MAX));
    ssa_value is_zero = with_float(builder, SSA_EQUAL, x, 0), minus_infinity = ssa_float(builder, -INFINITY);
    ssa_value undefined = ssa_select(builder, is_zero, minus_infinity, ssa_word(builder, SSA_NAN_BITS));
    return ssa_select(builder, float_with(builder, SSA_LESS, 0, x), result, undefined);
}

static ssa_value whole_power(struct ssa_builder *builder, ssa_value base, int exponent)
{
    ssa_value product = ssa_float(builder, 1);
    for (int rest = exponent < 0 ? -exponent : exponent; rest; rest >>= 1) {
        if (rest & 1)
            product = ssa_binary(builder, SSA_MUL, product, base);
        if (rest > 1)
            base = ssa_binary(builder, SSA_MUL, base, base);
    }
    return exponent < 0 ? float_with(builder, SSA_DIV, 1, product) : product;
}

/* A negative base gives NaN, as OpenGL's drivers do, unless the exponent is a small whole constant. */
ssa_value ssa_pow(struct ssa_builder *builder, ssa_value a, ssa_value b)
{
    uint32_t bits;
    if (ssa_is_constant(builder, b, &bits)) {
        float exponent = ssa_as_float(bits);
        if (fabsf(exponent) <= MAX_MULTIPLIED_POWER && exponent == floorf(exponent))
            return whole_power(builder, a, (int)exponent);
        if (exponent == 0.5f)
            return ssa_unary(builder, SSA_SQRT, a);
    }
    ssa_value power = ssa_exp2(builder, ssa_binary(builder, SSA_MUL, b, ssa_log2(builder, a)));
    ssa_value is_zero = with_float(builder, SSA_EQUAL, b, 0);
    return ssa_select(builder, is_zero, ssa_float(builder, 1), power);
}

/* An angle less its nearest multiple of π, which the sine and the cosine share. */
struct reduced_angle {
    ssa_value rest, square;
    ssa_value sign; /* the sign bit, for an odd multiple */
};

/* π has 48 bits here, so the result is as good at a million as at 1: hashes made of sines rely on that. */
static struct reduced_angle reduce_angle(struct ssa_builder *builder, ssa_value x)
{
    ssa_value inverse = ssa_float(builder, 0.318309873f);
    ssa_value shifted = ssa_mad(builder, x, inverse, ssa_float(builder, WHOLE_BITS));
    ssa_value multiple = with_float(builder, SSA_SUB, shifted, WHOLE_BITS);
    ssa_value rest = ssa_mad(builder, multiple, ssa_float(builder, -PI_HIGH), x);
    rest = ssa_mad(builder, multiple, ssa_float(builder, -PI_LOW), rest);
    ssa_value square = ssa_binary(builder, SSA_MUL, rest, rest);
    return (struct reduced_angle){rest, square, with_word(builder, SSA_SHIFT_LEFT, shifted, 31)};
}

static ssa_value sine_near_zero(struct ssa_builder *builder, struct reduced_angle angle)
{
    ssa_value series =
        POLYNOMIAL(builder, angle.square, -0.166666597f, 0.00833305623f, -0.00019808847f, 2.60402226e-6f);
    ssa_value cube = ssa_binary(builder, SSA_MUL, angle.square, angle.rest);
    return clamp(builder, ssa_mad(builder, cube, series, angle.rest), -1, 1);
}

static ssa_value cosine_near_zero(struct ssa_builder *builder, struct reduced_angle angle)
{
    return float_with(builder, SSA_MAX, -1,
                      POLYNOMIAL(builder, angle.square, 1, -0.5f, 0.0416666381f, -0.00138883863f,
                                 2.47609642e-5f, -2.60601439e-7f));
}

ssa_value ssa_sin(struct ssa_builder *builder, ssa_value x)
{
    struct reduced_angle angle = reduce_angle(builder, x);
    return ssa_binary(builder, SSA_BIT_XOR, sine_near_zero(builder, angle), angle.sign);
}

ssa_value ssa_cos(struct ssa_builder *builder, ssa_value x)
{
    struct reduced_angle angle = reduce_angle(builder, x);
    return ssa_binary(builder, SSA_BIT_XOR, cosine_near_zero(builder, angle), angle.sign);
}

ssa_value ssa_tan(struct ssa_builder *builder, ssa_value x)
{
    struct reduced_angle angle = reduce_angle(builder, x);
    ssa_value sine = sine_near_zero(builder, angle);
    return ssa_binary(builder, SSA_DIV, sine, cosine_near_zero(builder, angle));
}

static ssa_value acos_of_size(struct ssa_builder *builder, ssa_value x)
{
    ssa_value size = ssa_abs(builder, x);
    ssa_value root = ssa_unary(builder, SSA_SQRT, float_with(builder, SSA_SUB, 1, size));
    return ssa_binary(builder, SSA_MUL, root,
                      POLYNOMIAL(builder, size, PI_HIGH / 2, -0.214600474f, 0.0890066922f, -0.0503531955f,
                                 0.031446293f, -0.0179696102f, 0.00736281043f, -0.00147550262f));
}

/* `limit` - angle where the mask holds. */
static ssa_value mirror(struct ssa_builder *builder, ssa_value mask, float limit, ssa_value angle)
{
    return ssa_select(builder, mask, float_with(builder, SSA_SUB, limit, angle), angle);
}

ssa_value ssa_acos(struct ssa_builder *builder, ssa_value x)
{
    ssa_value angle = acos_of_size(builder, x);
    return mirror(builder, with_float(builder, SSA_LESS, x, 0), PI_HIGH, angle);
}

ssa_value ssa_asin(struct ssa_builder *builder, ssa_value x)
{
    return times_sign(builder, float_with(builder, SSA_SUB, PI_HIGH / 2, acos_of_size(builder, x)), x);
}

/* Of a = y and b = x. 0 at the origin. */
ssa_value ssa_atan2(struct ssa_builder *builder, ssa_value a, ssa_value b)
{
    ssa_value rise = ssa_abs(builder, a), run = ssa_abs(builder, b);
    ssa_value steep = ssa_binary(builder, SSA_LESS, run, rise);
    ssa_value smaller = ssa_select(builder, steep, run, rise), larger = ssa_select(builder, steep, rise, run);
    ssa_value t = ssa_binary(builder, SSA_DIV, smaller, float_with(builder, SSA_MAX, FLT_MIN, larger));
    ssa_value square = ssa_binary(builder, SSA_MUL, t, t);
    ssa_value series = POLYNOMIAL(builder, square, -0.333316594f, 0.199627027f, -0.13976571f, 0.097942017f,
                                  -0.0577731058f, 0.0230397787f, -0.00435530161f);
    ssa_value angle = ssa_mad(builder, ssa_binary(builder, SSA_MUL, square, t), series, t);
    angle = mirror(builder, steep, PI_HIGH / 2, angle);
    angle = mirror(builder, with_float(builder, SSA_LESS, b, 0), PI_HIGH, angle);
    return mirror(builder, with_float(builder, SSA_LESS, a, 0), 0, angle);
}

ssa_value ssa_atan(struct ssa_builder *builder, ssa_value x)
{
    return ssa_atan2(builder, x, ssa_float(builder, 1));
}

static bool lacks_sign_bit(const struct ssa_builder *builder, ssa_value x)
{
    const struct ssa_instruction *made = &ssa_builder_code(builder).instructions[x];
    uint32_t bits;
    return (made->op == SSA_UINT_SHIFT_RIGHT || made->op == SSA_BIT_AND) &&
           ssa_is_constant(builder, made->operands[1], &bits) &&
           (made->op == SSA_BIT_AND ? !(bits & SSA_SIGN_BIT) : (bits & 31) != 0);
}

ssa_value ssa_uint_to_float(struct ssa_builder *builder, ssa_value x)
{
    if (lacks_sign_bit(builder, x))
        return ssa_unary(builder, SSA_INT_TO_FLOAT, x);
    ssa_value high = ssa_unary(builder, SSA_INT_TO_FLOAT, with_word(builder, SSA_UINT_SHIFT_RIGHT, x, 16));
    ssa_value low = ssa_unary(builder, SSA_INT_TO_FLOAT, with_word(builder, SSA_BIT_AND, x, 0xffff));
    return ssa_mad(builder, high, ssa_float(builder, 65536), low);
}

ssa_value ssa_float_to_uint(struct ssa_builder *builder, ssa_value x)
{
    ssa_value small = ssa_unary(builder, SSA_FLOAT_TO_INT, with_float(builder, SSA_MAX, x, 0));
    ssa_value large = ssa_unary(builder, SSA_FLOAT_TO_INT, with_float(builder, SSA_SUB, x, 0x1p31f));
    large = with_word(builder, SSA_BIT_OR, large, SSA_SIGN_BIT);
    return ssa_select(builder, float_with(builder, SSA_LESS_EQUAL, 0x1p31f, x), large, small);
}

ssa_value ssa_uint_less(struct ssa_builder *builder, ssa_value a, ssa_value b)
{
    a = with_word(builder, SSA_BIT_XOR, a, SSA_SIGN_BIT);
    return ssa_binary(builder, SSA_INT_LESS, a, with_word(builder, SSA_BIT_XOR, b, SSA_SIGN_BIT));
}

/* Whether the bits are certain: made as an integer, or read from memory. Bit operations may only have changed
 * a float's sign, so they are as certain as their operands, of which a few levels are followed. */
static bool has_certain_bits(struct ssa_code code, ssa_value x, int levels)
{
    const struct ssa_instruction *made = &code.instructions[x];
    switch (made->op) {
    case SSA_BIT_AND:
    case SSA_BIT_OR:
    case SSA_BIT_XOR:
    case SSA_SELECT:
    case SSA_MERGE: {
        const ssa_value *words = made->operands + (made->op == SSA_SELECT || made->op == SSA_MERGE);
        return levels && has_certain_bits(code, words[0], levels - 1) &&
               has_certain_bits(code, words[1], levels - 1);
    }
    default:
        return made->op <= SSA_ELEMENT || (made->op >= SSA_INT_ADD && made->op <= SSA_FLOAT_TO_INT);
    }
}

ssa_value ssa_float_bits(struct ssa_builder *builder, ssa_value x)
{
    if (has_certain_bits(ssa_builder_code(builder), x, 6))
        return x;
    ssa_value is_number = ssa_binary(builder, SSA_EQUAL, x, x);
    return ssa_select(builder, is_number, x, ssa_word(builder, SSA_NAN_BITS));
}
