#include "api/compiler/lower/lowering.h"
#include "api/compiler/lower/spelling.h"

#include <math.h>

/* A call with its arguments worked out. */
struct operation {
    struct lowering *lowering;
    enum intrinsic intrinsic;
    enum scalar scalar; /* and size, of the first argument */
    int size;
    const ssa_value *x[INTRINSIC_MAX_ARGUMENTS];
};

ssa_value lower_derivative(struct lowering *lowering, ssa_value value, enum ssa_axis axis)
{
    return lowering->is_fragment ? ssa_derivative(lowering->builder, value, axis)
                                 : ssa_word(lowering->builder, 0);
}

static ssa_value natural_exp(struct ssa_builder *builder, ssa_value x)
{
    return ssa_exp2(builder, OP(MUL, x, NUMBER((float)M_LOG2E)));
}

static ssa_value hyperbolic_tangent(struct ssa_builder *builder, ssa_value x)
{
    ssa_value power = natural_exp(builder, OP(MIN, NUMBER(40), OP(ADD, x, x)));
    return OP(DIV, OP(SUB, power, NUMBER(1)), OP(ADD, power, NUMBER(1)));
}

/* A GPU passes over a NaN. The instruction gives its second operand, so a constant goes there. */
static ssa_value extreme(const struct operation *operation, bool is_least, ssa_value a, ssa_value b)
{
    struct ssa_builder *builder = operation->lowering->builder;
    if (operation->scalar == SCALAR_UINT)
        return SELECT(ssa_uint_less(builder, a, b), is_least ? a : b, is_least ? b : a);
    if (operation->scalar == SCALAR_INT)
        return is_least ? OP(INT_MIN, a, b) : OP(INT_MAX, a, b);
    uint32_t bits;
    bool swaps = ssa_is_constant(builder, a, &bits) && (bits & 0x7fffffff) <= 0x7f800000;
    return ssa_binary(builder, is_least ? SSA_MIN : SSA_MAX, swaps ? b : a, swaps ? a : b);
}

static ssa_value multiply_add(const struct operation *operation, ssa_value a, ssa_value b, ssa_value c)
{
    struct ssa_builder *builder = operation->lowering->builder;
    return is_float(operation->scalar) ? MAD(a, b, c) : OP(INT_ADD, OP(INT_MUL, a, b), c);
}

static ssa_value dot(const struct operation *operation, const ssa_value *a, const ssa_value *b, int count)
{
    struct ssa_builder *builder = operation->lowering->builder;
    if (is_float(operation->scalar))
        return ssa_dot(builder, a, b, count);
    ssa_value sum = WORD(0);
    for (int i = 0; i < count; i++)
        sum = multiply_add(operation, a[i], b[i], sum);
    return sum;
}

static ssa_value sign_of(const struct operation *operation, ssa_value x)
{
    struct lowering *lowering = operation->lowering;
    struct ssa_builder *builder = lowering->builder;
    ssa_value otherwise =
        SELECT(apply_binary(lowering, '<', operation->scalar, x, WORD(0)), WORD(UINT32_MAX), WORD(0));
    return SELECT(apply_binary(lowering, '>', operation->scalar, x, WORD(0)), WORD(1), otherwise);
}

static ssa_value smooth_step(struct ssa_builder *builder, ssa_value from, ssa_value to, ssa_value x)
{
    ssa_value t = ssa_saturate(builder, OP(DIV, OP(SUB, x, from), OP(SUB, to, from)));
    return OP(MUL, OP(MUL, t, t), MAD(t, NUMBER(-2), NUMBER(3)));
}

/* Of those that treat each word alike. */
static ssa_value apply_to_word(const struct operation *operation, ssa_value a, ssa_value b, ssa_value c)
{
    static ssa_function1 *const simple[INTRINSIC_COUNT] = {[INTRINSIC_acos] = ssa_acos,
                                                           [INTRINSIC_asin] = ssa_asin,
                                                           [INTRINSIC_atan] = ssa_atan,
                                                           [INTRINSIC_ceil] = ssa_ceil,
                                                           [INTRINSIC_cos] = ssa_cos,
                                                           [INTRINSIC_countbits] = count_bits,
                                                           [INTRINSIC_exp] = natural_exp,
                                                           [INTRINSIC_exp2] = ssa_exp2,
                                                           [INTRINSIC_f16tof32] = half_to_float,
                                                           [INTRINSIC_f32tof16] = float_to_half,
                                                           [INTRINSIC_firstbitlow] = lowest_bit,
                                                           [INTRINSIC_frac] = ssa_frac,
                                                           [INTRINSIC_log2] = ssa_log2,
                                                           [INTRINSIC_reversebits] = reverse_bits,
                                                           [INTRINSIC_rsqrt] = ssa_rsqrt,
                                                           [INTRINSIC_saturate] = ssa_saturate,
                                                           [INTRINSIC_sin] = ssa_sin,
                                                           [INTRINSIC_sincos] = ssa_sin,
                                                           [INTRINSIC_tan] = ssa_tan,
                                                           [INTRINSIC_tanh] = hyperbolic_tangent,
                                                           [INTRINSIC_trunc] = ssa_trunc};
    struct lowering *lowering = operation->lowering;
    struct ssa_builder *builder = lowering->builder;
    enum scalar scalar = operation->scalar;
    switch (operation->intrinsic) {
    case INTRINSIC_abs:
        return is_float(scalar)        ? ssa_abs(builder, a)
               : scalar == SCALAR_UINT ? a
                                       : OP(INT_MAX, a, OP(INT_SUB, WORD(0), a));
    case INTRINSIC_asfloat:
        return a;
    case INTRINSIC_asint:
    case INTRINSIC_asuint:
        return is_float(scalar) ? ssa_float_bits(builder, a) : a;
    case INTRINSIC_atan2:
        return ssa_atan2(builder, a, b);
    case INTRINSIC_clamp:
        return extreme(operation, true, extreme(operation, false, a, b), c);
    case INTRINSIC_cosh:
        return OP(MUL, OP(ADD, natural_exp(builder, a), natural_exp(builder, ssa_negate(builder, a))),
                  NUMBER(0.5f));
    case INTRINSIC_sinh:
        return OP(MUL, OP(SUB, natural_exp(builder, a), natural_exp(builder, ssa_negate(builder, a))),
                  NUMBER(0.5f));
    case INTRINSIC_ddx:
    case INTRINSIC_ddx_coarse:
    case INTRINSIC_ddx_fine:
        return lower_derivative(lowering, a, SSA_AXIS_X);
    case INTRINSIC_ddy:
    case INTRINSIC_ddy_coarse:
    case INTRINSIC_ddy_fine:
        return lower_derivative(lowering, a, SSA_AXIS_Y);
    case INTRINSIC_fwidth:
        return OP(ADD, ssa_abs(builder, lower_derivative(lowering, a, SSA_AXIS_X)),
                  ssa_abs(builder, lower_derivative(lowering, a, SSA_AXIS_Y)));
    case INTRINSIC_degrees:
        return OP(MUL, a, NUMBER((float)(180 / M_PI)));
    case INTRINSIC_radians:
        return OP(MUL, a, NUMBER((float)(M_PI / 180)));
    case INTRINSIC_firstbithigh:
        return highest_bit(builder,
                           scalar == SCALAR_INT ? OP(BIT_XOR, a, OP(INT_SHIFT_RIGHT, a, WORD(31))) : a);
    case INTRINSIC_floor:
        return ssa_unary(builder, SSA_FLOOR, a);
    case INTRINSIC_fma:
    case INTRINSIC_mad:
        return multiply_add(operation, a, b, c);
    case INTRINSIC_fmod:
        return ssa_fmod(builder, a, b);
    case INTRINSIC_frexp:
        return SELECT(OP(EQUAL, a, WORD(0)), WORD(0),
                      OP(BIT_OR, OP(BIT_AND, a, WORD(0x807fffff)), NUMBER(0.5f)));
    case INTRINSIC_isfinite:
        return OP(LESS, ssa_abs(builder, a), NUMBER(INFINITY));
    case INTRINSIC_isinf:
        return OP(EQUAL, ssa_abs(builder, a), NUMBER(INFINITY));
    case INTRINSIC_isnan:
        return OP(NOT_EQUAL, a, a);
    case INTRINSIC_ldexp:
        return OP(MUL, a, ssa_exp2(builder, b));
    case INTRINSIC_lerp:
        return MAD(c, OP(SUB, b, a), a);
    case INTRINSIC_log:
        return OP(MUL, ssa_log2(builder, a), NUMBER((float)M_LN2));
    case INTRINSIC_log10:
        return OP(MUL, ssa_log2(builder, a), NUMBER((float)(M_LN2 / M_LN10)));
    case INTRINSIC_max:
        return extreme(operation, false, a, b);
    case INTRINSIC_min:
        return extreme(operation, true, a, b);
    case INTRINSIC_modf:
        return OP(SUB, a, ssa_trunc(builder, a));
    case INTRINSIC_pow:
        return ssa_pow(builder, a, b);
    case INTRINSIC_rcp:
        return OP(DIV, NUMBER(1), a);
    case INTRINSIC_round:
        return ssa_unary(builder, SSA_ROUND, a);
    case INTRINSIC_sign:
        return sign_of(operation, a);
    case INTRINSIC_smoothstep:
        return smooth_step(builder, a, b, c);
    case INTRINSIC_sqrt:
        return ssa_unary(builder, SSA_SQRT, a);
    case INTRINSIC_step:
        return SELECT(OP(LESS_EQUAL, a, b), NUMBER(1), WORD(0));
    default:
        return simple[operation->intrinsic](builder, a);
    }
}

/* What sincos, modf or frexp writes to an argument. */
static ssa_value output_word(const struct operation *operation, int argument, ssa_value a)
{
    struct ssa_builder *builder = operation->lowering->builder;
    if (operation->intrinsic == INTRINSIC_sincos)
        return argument == 1 ? ssa_sin(builder, a) : ssa_cos(builder, a);
    if (operation->intrinsic == INTRINSIC_modf)
        return ssa_trunc(builder, a);
    ssa_value exponent = OP(INT_SUB, OP(UINT_SHIFT_RIGHT, ssa_abs(builder, a), WORD(23)), WORD(126));
    return SELECT(OP(EQUAL, a, WORD(0)), WORD(0), ssa_unary(builder, SSA_INT_TO_FLOAT, exponent));
}

static void multiply(const struct operation *operation, const struct expression *call, ssa_value *result)
{
    int inner = call->operands[0]->type->columns, columns = call->operands[1]->type->size / inner;
    for (int i = 0; i < call->type->size; i++) {
        ssa_value column[4];
        for (int k = 0; k < inner; k++)
            column[k] = operation->x[1][k * columns + i % columns];
        result[i] = dot(operation, operation->x[0] + i / columns * inner, column, inner);
    }
}

/* Of the rows from `row` on, and the columns that are not `used`. */
static ssa_value minor_of(struct ssa_builder *builder, const ssa_value *matrix, int size, int row,
                          unsigned used)
{
    ssa_value sum = row == size ? NUMBER(1) : WORD(0);
    for (int column = 0, term = 0; row < size && column < size; column++) {
        if (used >> column & 1)
            continue;
        ssa_value product = OP(MUL, matrix[row * size + column],
                               minor_of(builder, matrix, size, row + 1, used | 1U << column));
        sum = term++ % 2 ? OP(SUB, sum, product) : OP(ADD, sum, product);
    }
    return sum;
}

static void refract(const struct operation *operation, ssa_value *result)
{
    struct ssa_builder *builder = operation->lowering->builder;
    const ssa_value *ray = operation->x[0], *normal = operation->x[1];
    ssa_value ratio = operation->x[2][0], cosine = dot(operation, normal, ray, operation->size);
    ssa_value square = MAD(OP(MUL, ratio, ratio), MAD(cosine, cosine, NUMBER(-1)), NUMBER(1));
    ssa_value along = ssa_negate(builder, MAD(ratio, cosine, ssa_unary(builder, SSA_SQRT, square)));
    for (int i = 0; i < operation->size; i++)
        result[i] = SELECT(OP(LESS, square, WORD(0)), WORD(0), MAD(along, normal[i], OP(MUL, ratio, ray[i])));
}

static ssa_value length_of(const struct operation *operation, const ssa_value *a)
{
    struct ssa_builder *builder = operation->lowering->builder;
    return operation->size == 1 ? ssa_abs(builder, *a)
                                : ssa_unary(builder, SSA_SQRT, dot(operation, a, a, operation->size));
}

/* False if the intrinsic treats each word alike. `result` has room for an argument too. */
static bool apply_to_whole(const struct operation *operation, const struct expression *call,
                           ssa_value *result)
{
    struct lowering *lowering = operation->lowering;
    struct ssa_builder *builder = lowering->builder;
    const ssa_value *a = operation->x[0], *b = operation->x[1], *c = operation->x[2];
    int size = operation->size;
    ssa_value shared;
    switch (operation->intrinsic) {
    case INTRINSIC_all:
    case INTRINSIC_any:
        *result = a[0];
        for (int i = 1; i < size; i++)
            *result = operation->intrinsic == INTRINSIC_all ? OP(AND, *result, a[i]) : OP(OR, *result, a[i]);
        return true;
    case INTRINSIC_clip:
        lowering->site = call->token->site;
        for (int i = 0; i < size; i++)
            discard_lanes(lowering, OP(LESS, a[i], WORD(0)));
        return true;
    case INTRINSIC_cross:
        for (int i = 0; i < 3; i++)
            result[i] =
                OP(SUB, OP(MUL, a[(i + 1) % 3], b[(i + 2) % 3]), OP(MUL, a[(i + 2) % 3], b[(i + 1) % 3]));
        return true;
    case INTRINSIC_D3DCOLORtoUBYTE4:
        for (int i = 0; i < 4; i++)
            result[i] =
                ssa_unary(builder, SSA_FLOAT_TO_INT, OP(MUL, a[i % 2 ? i : 2 - i], NUMBER(255.001953f)));
        return true;
    case INTRINSIC_determinant:
        *result = minor_of(builder, a, call->operands[0]->type->rows, 0, 0);
        return true;
    case INTRINSIC_distance:
        for (int i = 0; i < size; i++)
            result[i] = OP(SUB, a[i], b[i]);
        *result = length_of(operation, result);
        return true;
    case INTRINSIC_dot:
        *result = dot(operation, a, b, size);
        return true;
    case INTRINSIC_dst:
        memcpy(result, (ssa_value[]){NUMBER(1), OP(MUL, a[1], b[1]), a[2], b[3]}, 4 * sizeof *result);
        return true;
    case INTRINSIC_faceforward:
        shared = OP(LESS, dot(operation, b, c, size), WORD(0));
        for (int i = 0; i < size; i++)
            result[i] = SELECT(shared, a[i], ssa_negate(builder, a[i]));
        return true;
    case INTRINSIC_length:
        *result = length_of(operation, a);
        return true;
    case INTRINSIC_lit:
        result[0] = result[3] = NUMBER(1);
        result[1] = OP(MAX, *a, WORD(0));
        result[2] =
            SELECT(OP(OR, OP(LESS, *a, WORD(0)), OP(LESS, *b, WORD(0))), WORD(0), ssa_pow(builder, *b, *c));
        return true;
    case INTRINSIC_mul:
        multiply(operation, call, result);
        return true;
    case INTRINSIC_normalize:
        shared = ssa_rsqrt(builder, dot(operation, a, a, size));
        for (int i = 0; i < size; i++)
            result[i] = OP(MUL, a[i], shared);
        return true;
    case INTRINSIC_rasterd_openness:
        *result = lowering->is_fragment ? ssa_input(builder, SSA_IN_OPENNESS) : NUMBER(1);
        return true;
    case INTRINSIC_rasterd_shadow:
        *result = lowering->is_fragment ? ssa_input(builder, SSA_IN_SHADOW) : NUMBER(1);
        return true;
    case INTRINSIC_reflect:
        shared = OP(MUL, dot(operation, a, b, size), NUMBER(-2));
        for (int i = 0; i < size; i++)
            result[i] = MAD(shared, b[i], a[i]);
        return true;
    case INTRINSIC_refract:
        refract(operation, result);
        return true;
    case INTRINSIC_transpose:
        for (int i = 0; i < size; i++)
            result[i] = a[i % call->type->columns * call->type->rows + i / call->type->columns];
        return true;
    default:
        return false;
    }
}

const ssa_value *lower_intrinsic(struct lowering *lowering, const struct expression *call)
{
    static const ssa_value unused[16];
    const struct type *type = call->count ? call->operands[0]->type : call->type;
    struct operation operation = {
        lowering, call->intrinsic, type->scalar, type->size, {unused, unused, unused}};
    for (int k = 0; k < call->count; k++)
        if (!intrinsic_writes(call->intrinsic, k))
            operation.x[k] = lower_expression(lowering, call->operands[k]);
    ssa_value *result = SCRATCH(lowering, ssa_value, type->size + call->type->size);
    if (apply_to_whole(&operation, call, result))
        return result;
    spend(lowering, 4 * (int64_t)type->size);
    for (int i = 0; i < type->size; i++)
        result[i] = apply_to_word(&operation, operation.x[0][i], operation.x[1][i], operation.x[2][i]);

    for (int k = 1; k < call->count; k++) {
        if (!intrinsic_writes(call->intrinsic, k))
            continue;
        struct reference target = lower_reference(lowering, call->operands[k]);
        ssa_value *output = SCRATCH(lowering, ssa_value, type->size);
        for (int i = 0; i < type->size; i++)
            output[i] = output_word(&operation, k, operation.x[0][i]);
        store(lowering, &target, convert_value(lowering, output, type, target.type));
    }
    return result;
}
