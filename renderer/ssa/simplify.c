#include "renderer/ssa/simplify.h"

#include "renderer/ssa/evaluate.h"

#include <math.h>

enum { IMPLICATION_DEPTH = 3 };

/* An operand, as it was when the rule began: adding instructions moves the code. */
struct term {
    ssa_value value;
    enum ssa_op op;
    ssa_value first, second, third;
    bool is_mask, known, second_known;
    uint32_t bits, second_bits;
};

static struct term term_of(const struct ssa_builder *builder, ssa_value value)
{
    if (value == SSA_NONE)
        return (struct term){.value = SSA_NONE, .op = SSA_OP_COUNT};
    const struct ssa_instruction *made = &ssa_builder_code(builder).instructions[value];
    struct term term = {.value = value,
                        .op = made->op,
                        .first = made->operands[0],
                        .second = made->operands[1],
                        .third = made->operands[2],
                        .is_mask = made->is_mask};
    term.known = ssa_is_constant(builder, value, &term.bits);
    term.second_known = term.second != SSA_NONE && ssa_is_constant(builder, term.second, &term.second_bits);
    return term;
}

static bool is_word(const struct term *term, uint32_t bits)
{
    return term->known && term->bits == bits;
}

static bool is_float(const struct term *term, float number)
{
    return is_word(term, ssa_as_word(number));
}

static bool is_zero(const struct term *term)
{
    return term->known && !(term->bits & ~SSA_SIGN_BIT);
}

static bool has_constant(const struct term *term, enum ssa_op op)
{
    return term->op == op && term->second_known;
}

static bool is_negation(const struct term *term)
{
    return has_constant(term, SSA_BIT_XOR) && term->second_bits == SSA_SIGN_BIT;
}

static bool is_whole(const struct term *term)
{
    return term->op == SSA_FLOOR || term->op == SSA_ROUND || term->op == SSA_INT_TO_FLOAT;
}

static ssa_value with_word(struct ssa_builder *builder, enum ssa_op op, ssa_value a, uint32_t bits)
{
    return ssa_binary(builder, op, a, ssa_word(builder, bits));
}

static bool is_power_of_two(uint32_t bits, float limit)
{
    float size = fabsf(ssa_as_float(bits));
    return !(bits & 0x7fffff) && size >= 1 / limit && size <= limit;
}

/* Such a product is exact, so a sum rounds the same if it is fused with it. */
static bool is_scaling(const struct term *term)
{
    return has_constant(term, SSA_MUL) && is_power_of_two(term->second_bits, 0x1p32f);
}

static ssa_value simplify_sum(struct ssa_builder *builder, enum ssa_op op, const struct term *a,
                              const struct term *b)
{
    uint32_t sign = op == SSA_SUB ? SSA_SIGN_BIT : 0;
    if (is_zero(b))
        return a->value;
    if (is_negation(b))
        return ssa_binary(builder, sign ? SSA_ADD : SSA_SUB, a->value, b->first);
    if (sign && b->known)
        return with_word(builder, SSA_ADD, a->value, b->bits ^ sign);
    if (is_scaling(b) && !(sign && is_scaling(a)))
        return ssa_mad(builder, b->first, ssa_word(builder, b->second_bits ^ sign), a->value);
    if (is_scaling(a))
        return ssa_mad(builder, a->first, a->second, with_word(builder, SSA_BIT_XOR, b->value, sign));
    return !sign && is_negation(a) ? ssa_binary(builder, SSA_SUB, b->value, a->first) : SSA_NONE;
}

static ssa_value simplify_product(struct ssa_builder *builder, const struct term *a, const struct term *b)
{
    /* As on a GPU, a product with a literal 0 is 0, whatever the other factor. */
    if (is_zero(b))
        return ssa_word(builder, 0);
    if (is_float(b, 1))
        return a->value;
    if (is_float(b, -1))
        return with_word(builder, SSA_BIT_XOR, a->value, SSA_SIGN_BIT);
    if (is_negation(a) && (b->known || is_negation(b)))
        return ssa_binary(builder, SSA_MUL, a->first,
                          with_word(builder, SSA_BIT_XOR, b->value, SSA_SIGN_BIT));
    return SSA_NONE;
}

static ssa_value simplify_float(struct ssa_builder *builder, enum ssa_op op, const struct term *a,
                                const struct term *b, const struct term *c)
{
    switch (op) {
    case SSA_ADD:
    case SSA_SUB:
        return simplify_sum(builder, op, a, b);
    case SSA_MUL:
        return simplify_product(builder, a, b);
    case SSA_DIV:
        if (b->known && is_power_of_two(b->bits, 0x1p126f))
            return ssa_binary(builder, SSA_MUL, a->value, ssa_float(builder, 1 / ssa_as_float(b->bits)));
        return SSA_NONE;
    case SSA_MAD:
        if (is_zero(a) || is_zero(b))
            return c->value;
        if (is_zero(c))
            return ssa_binary(builder, SSA_MUL, a->value, b->value);
        if (is_float(b, 1) || is_float(b, -1))
            return ssa_binary(builder, is_float(b, 1) ? SSA_ADD : SSA_SUB, c->value, a->value);
        if (is_float(a, 1))
            return ssa_binary(builder, SSA_ADD, c->value, b->value);
        if (is_negation(a) && b->known)
            return ssa_mad(builder, a->first, ssa_word(builder, b->bits ^ SSA_SIGN_BIT), c->value);
        return SSA_NONE;
    case SSA_MIN:
    case SSA_MAX:
        return a->value == b->value || (a->op == op && a->second == b->value) ? a->value : SSA_NONE;
    case SSA_FLOOR:
    case SSA_ROUND:
        return is_whole(a) ? a->value : SSA_NONE;
    default:
        return SSA_NONE;
    }
}

/* A bool that was kept as one of two numbers, and is compared with a third. */
static ssa_value simplify_comparison(struct ssa_builder *builder, enum ssa_op op, const struct term *a,
                                     const struct term *b)
{
    const struct term *choice = a->known ? b : a;
    uint32_t otherwise;
    if (!(a->known || b->known) || !has_constant(choice, SSA_SELECT) ||
        !ssa_is_constant(builder, choice->third, &otherwise))
        return SSA_NONE;
    uint32_t chosen = choice->second_bits;
    bool if_so = ssa_evaluate(op, a->known ? a->bits : chosen, a->known ? chosen : b->bits, 0);
    bool if_not = ssa_evaluate(op, a->known ? a->bits : otherwise, a->known ? otherwise : b->bits, 0);
    if (if_so == if_not)
        return ssa_truth(builder, if_so);
    return if_so ? choice->first : ssa_unary(builder, SSA_NOT, choice->first);
}

/* Constants move to the outside of sums, so that the hashes of neighbouring cells share their products. */
static ssa_value simplify_int_sum(struct ssa_builder *builder, const struct term *a, const struct term *b)
{
    if (is_word(b, 0))
        return a->value;
    if (has_constant(a, SSA_INT_ADD) && b->known)
        return with_word(builder, SSA_INT_ADD, a->first, a->second_bits + b->bits);
    const struct term *sum = has_constant(a, SSA_INT_ADD) ? a : b, *other = sum == a ? b : a;
    if (!has_constant(sum, SSA_INT_ADD))
        return SSA_NONE;
    return ssa_binary(builder, SSA_INT_ADD, ssa_binary(builder, SSA_INT_ADD, sum->first, other->value),
                      sum->second);
}

static ssa_value simplify_integer(struct ssa_builder *builder, enum ssa_op op, const struct term *a,
                                  const struct term *b)
{
    bool same = a->value == b->value, power_of_two = b->known && __builtin_popcount(b->bits) == 1;
    switch (op) {
    case SSA_INT_ADD:
        return simplify_int_sum(builder, a, b);
    case SSA_INT_SUB:
        if (same)
            return ssa_word(builder, 0);
        return b->known ? with_word(builder, SSA_INT_ADD, a->value, -b->bits) : SSA_NONE;
    case SSA_INT_MUL:
        if (is_word(b, 0))
            return b->value;
        if (b->known && has_constant(a, SSA_INT_ADD))
            return with_word(builder, SSA_INT_ADD, ssa_binary(builder, op, a->first, b->value),
                             a->second_bits * b->bits);
        return power_of_two ? with_word(builder, SSA_SHIFT_LEFT, a->value, __builtin_ctz(b->bits)) : SSA_NONE;
    case SSA_UINT_DIV:
        if (power_of_two)
            return with_word(builder, SSA_UINT_SHIFT_RIGHT, a->value, __builtin_ctz(b->bits));
        return is_word(b, 0) ? b->value : SSA_NONE;
    case SSA_INT_DIV:
        return is_word(b, 0) ? b->value : is_word(b, 1) ? a->value : SSA_NONE;
    case SSA_INT_MIN:
    case SSA_INT_MAX:
        return same ? a->value : SSA_NONE;
    case SSA_BIT_AND:
    case SSA_BIT_OR:
    case SSA_BIT_XOR:
        if (same)
            return op == SSA_BIT_XOR ? ssa_word(builder, 0) : a->value;
        if (is_word(b, op == SSA_BIT_AND ? SSA_ALL_BITS : 0))
            return a->value;
        if (op != SSA_BIT_XOR && is_word(b, op == SSA_BIT_AND ? 0 : SSA_ALL_BITS))
            return b->value;
        if (b->known && has_constant(a, op))
            return with_word(builder, op, a->first, ssa_evaluate(op, a->second_bits, b->bits, 0));
        return SSA_NONE;
    default: /* shifts */
        return b->known && !(b->bits & 31) ? a->value : SSA_NONE;
    }
}

static ssa_value simplify_logic(struct ssa_builder *builder, enum ssa_op op, const struct term *a,
                                const struct term *b)
{
    bool neutral = op == SSA_AND;
    if (b->known)
        return (b->bits != 0) == neutral ? a->value : b->value;
    if (a->value == b->value)
        return a->value;
    for (int turn = 0; turn < 2; turn++) {
        const struct term *outer = turn ? a : b, *inner = turn ? b : a;
        if (outer->op == SSA_NOT && outer->first == inner->value)
            return ssa_truth(builder, !neutral);
        if ((outer->op == SSA_AND || outer->op == SSA_OR) &&
            (outer->first == inner->value || outer->second == inner->value))
            return outer->op == op ? outer->value : inner->value;
        /* a | (b & !a) is a | b. */
        for (int k = 0; k < 2 && op == SSA_OR && outer->op == SSA_AND; k++) {
            struct term part = term_of(builder, k ? outer->first : outer->second);
            if (part.op == SSA_NOT && part.first == inner->value)
                return ssa_binary(builder, op, inner->value, k ? outer->second : outer->first);
        }
    }
    return SSA_NONE;
}

/* Whether `mask` is plainly within `wider`, as the lanes that take a jump are within those of its branch. */
static bool implies(const struct ssa_builder *builder, ssa_value mask, ssa_value wider, int depth)
{
    const struct ssa_instruction *made = &ssa_builder_code(builder).instructions[mask];
    return mask == wider || (depth > 0 && made->op == SSA_AND &&
                             (implies(builder, made->operands[0], wider, depth - 1) ||
                              implies(builder, made->operands[1], wider, depth - 1)));
}

/* Whether `a` differs from `b` only within the mask. */
static bool differs_within(const struct ssa_builder *builder, ssa_value mask, const struct term *a,
                           ssa_value b)
{
    if (a->op == SSA_OR && (a->first == b || a->second == b))
        return implies(builder, a->first == b ? a->second : a->first, mask, IMPLICATION_DEPTH);
    return a->op == SSA_SELECT && a->third == b && implies(builder, a->first, mask, IMPLICATION_DEPTH);
}

static ssa_value simplify_select(struct ssa_builder *builder, const struct term *mask, const struct term *a,
                                 const struct term *b)
{
    if (mask->known)
        return mask->bits ? a->value : b->value;
    if (a->value == b->value || differs_within(builder, mask->value, a, b->value))
        return a->value;
    if (b->op == SSA_SELECT && b->second == a->value &&
        implies(builder, mask->value, b->first, IMPLICATION_DEPTH))
        return b->value;
    /* Nested assignments to one variable need only the innermost mask. */
    if (a->op == SSA_SELECT && a->third == b->value)
        return ssa_select(builder, ssa_binary(builder, SSA_AND, mask->value, a->first), a->second, b->value);
    if (a->op == SSA_OR && (a->first == b->value || a->second == b->value)) {
        ssa_value added =
            ssa_binary(builder, SSA_AND, mask->value, a->first == b->value ? a->second : a->first);
        return ssa_binary(builder, SSA_OR, added, b->value);
    }
    if (a->is_mask) {
        ssa_value opposite = ssa_unary(builder, SSA_NOT, mask->value);
        if (is_word(a, 1) || is_word(b, 1))
            return is_word(a, 1) ? ssa_binary(builder, SSA_OR, mask->value, b->value)
                                 : ssa_binary(builder, SSA_OR, opposite, a->value);
        ssa_value if_so = ssa_binary(builder, SSA_AND, mask->value, a->value);
        return ssa_binary(builder, SSA_OR, if_so, ssa_binary(builder, SSA_AND, opposite, b->value));
    }
    if (mask->op == SSA_NOT)
        return ssa_select(builder, mask->first, b->value, a->value);
    if (a->op == SSA_SELECT && a->first == mask->value)
        return ssa_select(builder, mask->value, a->second, b->value);
    if (b->op == SSA_SELECT && b->first == mask->value)
        return ssa_select(builder, mask->value, a->value, b->third);
    return SSA_NONE;
}

ssa_value ssa_simplify(struct ssa_builder *builder, enum ssa_op op, ssa_value a, ssa_value b, ssa_value c)
{
    struct term x = term_of(builder, a), y = term_of(builder, b), z = term_of(builder, c);
    switch (op) {
    case SSA_INT_LESS:
    case SSA_INT_EQUAL:
        return a == b ? ssa_truth(builder, op == SSA_INT_EQUAL) : simplify_comparison(builder, op, &x, &y);
    case SSA_LESS:
    case SSA_LESS_EQUAL:
    case SSA_EQUAL:
    case SSA_NOT_EQUAL:
        return simplify_comparison(builder, op, &x, &y);
    case SSA_AND:
    case SSA_OR:
        return simplify_logic(builder, op, &x, &y);
    case SSA_NOT:
        if (x.op == SSA_EQUAL || x.op == SSA_NOT_EQUAL)
            return ssa_binary(builder, x.op == SSA_EQUAL ? SSA_NOT_EQUAL : SSA_EQUAL, x.first, x.second);
        return x.op == SSA_NOT ? x.first : SSA_NONE;
    case SSA_SELECT:
        return simplify_select(builder, &x, &y, &z);
    default:
        if (op >= SSA_INT_ADD && op <= SSA_UINT_SHIFT_RIGHT)
            return simplify_integer(builder, op, &x, &y);
        return simplify_float(builder, op, &x, &y, &z);
    }
}
