#include "renderer/ssa/evaluate.h"
#include "tests/unit/ssa/reference.h"
#include "tests/unit/ssa/sample.h"

#include <criterion/criterion.h>
#include <math.h>

#define F(number) ssa_as_word(number)
#define HOLDS SSA_ALL_BITS

Test(ssa_operations, the_scalar_evaluator_follows_the_definitions)
{
    const struct {
        enum ssa_op op;
        uint32_t a, b, c, expected;
    } cases[] = {
        {SSA_ADD, F(1.5f), F(2), 0, F(3.5f)},
        {SSA_SUB, F(1.5f), F(2), 0, F(-0.5f)},
        {SSA_MUL, F(1e-30f), F(-1e-10f), 0, F(-0.0f)},
        {SSA_MUL, F(1e-40f), F(1e30f), 0, 0},
        {SSA_DIV, F(-1), 0, 0, F(-INFINITY)},
        {SSA_MAD, F(1 + 0x1p-12f), F(1 + 0x1p-12f), F(-1), F(0x1p-11f + 0x1p-24f)},
        {SSA_MIN, F(NAN), F(2), 0, F(2)},
        {SSA_MIN, F(2), F(NAN), 0, F(NAN)},
        {SSA_MAX, F(-3), F(2), 0, F(2)},
        {SSA_SQRT, F(6.25f), 0, 0, F(2.5f)},
        {SSA_FLOOR, F(-0.5f), 0, 0, F(-1)},
        {SSA_ROUND, F(2.5f), 0, 0, F(2)},
        {SSA_LESS, F(NAN), 0, 0, 0},
        {SSA_LESS_EQUAL, F(2), F(2), 0, HOLDS},
        {SSA_EQUAL, F(-0.0f), 0, 0, HOLDS},
        {SSA_NOT_EQUAL, F(NAN), F(NAN), 0, HOLDS},
        {SSA_INT_ADD, INT32_MAX, 1, 0, SSA_SIGN_BIT},
        {SSA_INT_SUB, 1, 3, 0, -2u},
        {SSA_INT_MUL, 0x10001, 0x10001, 0, 0x20001},
        {SSA_INT_DIV, -7u, 2, 0, -3u},
        {SSA_INT_DIV, 7, 0, 0, 0},
        {SSA_INT_DIV, SSA_SIGN_BIT, -1u, 0, SSA_SIGN_BIT},
        {SSA_UINT_DIV, -7u, 2, 0, 0x7ffffffc},
        {SSA_INT_MIN, -1u, 1, 0, -1u},
        {SSA_INT_MAX, -1u, 1, 0, 1},
        {SSA_INT_LESS, -1u, 1, 0, HOLDS},
        {SSA_INT_EQUAL, SSA_SIGN_BIT, 0, 0, 0},
        {SSA_BIT_AND, 12, 10, 0, 8},
        {SSA_BIT_OR, 12, 10, 0, 14},
        {SSA_BIT_XOR, 12, 10, 0, 6},
        {SSA_SHIFT_LEFT, 1, 33, 0, 2},
        {SSA_INT_SHIFT_RIGHT, -8u, 1, 0, -4u},
        {SSA_UINT_SHIFT_RIGHT, -8u, 28, 0, 15},
        {SSA_INT_TO_FLOAT, -3u, 0, 0, F(-3)},
        {SSA_FLOAT_TO_INT, F(-2.9f), 0, 0, -2u},
        {SSA_FLOAT_TO_INT, F(1e20f), 0, 0, INT32_MAX},
        {SSA_FLOAT_TO_INT, F(NAN), 0, 0, 0},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        cr_expect(same_word(ssa_evaluate(cases[k].op, cases[k].a, cases[k].b, cases[k].c), cases[k].expected),
                  "case %zu", k);
}

static void check_operation(enum ssa_op op, int operands, bool is_mask)
{
    const uint32_t edges[] = {0,          SSA_SIGN_BIT, 1,
                              2,          31,           33,
                              -1u,        -7u,          INT32_MAX,
                              F(1),       F(-0.3f),     F(0.5f),
                              F(2.5f),    F(-3.5f),     F(0x1p23f - 0.5f),
                              F(0x1p31f), F(-0x1p31f),  F(1e-30f),
                              F(3e38f),   F(INFINITY),  F(-INFINITY),
                              F(-1e-40f)};
    const int count = sizeof edges / sizeof *edges;
    struct sample *sample = sample_create();
    struct ssa_builder *builder = sample->fragment;
    const ssa_value *in = sample->varyings;
    ssa_value value = operands == 1   ? ssa_unary(builder, op, in[0])
                      : operands == 2 ? ssa_binary(builder, op, in[0], in[1])
                                      : ssa_mad(builder, in[0], in[1], in[2]);
    sample_link(sample, is_mask ? ssa_select(builder, value, ssa_word(builder, HOLDS), 0) : value);
    uint32_t words[3][EXECUTOR_GROUP], found[EXECUTOR_GROUP];
    for (int first = 0; first < count * count; first += EXECUTOR_GROUP) {
        for (int item = 0; item < EXECUTOR_GROUP; item++) {
            words[0][item] = edges[(first + item) % count];
            words[1][item] = edges[(first + item) / count % count];
            words[2][item] = edges[item * 7 % count];
        }
        memcpy(sample->inputs, words, sizeof words);
        for (int way = 0; way < SAMPLE_WAYS; way++) {
            sample_run(sample, way);
            memcpy(found, sample->outputs, sizeof found);
            for (int item = 0; item < EXECUTOR_GROUP; item++) {
                uint32_t expected = ssa_evaluate(op, words[0][item], words[1][item], words[2][item]);
                if (op <= SSA_ROUND ? !same_word(found[item], expected) : found[item] != expected)
                    cr_assert_fail("op %d, way %d, of %08x and %08x: %08x", op, way, words[0][item],
                                   words[1][item], found[item]);
            }
        }
    }
    sample_destroy(sample);
}

Test(ssa_operations, every_back_end_agrees_at_the_edges)
{
#define CHECK_OPERATION(name, operands, is_mask)                 \
    if (SSA_##name >= SSA_ADD && SSA_##name <= SSA_FLOAT_TO_INT) \
        check_operation(SSA_##name, operands, is_mask);
    SSA_OPS(CHECK_OPERATION)
}
