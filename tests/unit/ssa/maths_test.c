/* The builder folds a function of constants with the evaluator that the back ends are checked against. */
#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/maths.h"

#include <criterion/criterion.h>
#include <math.h>

static uint32_t folded(ssa_function1 *of_one, ssa_function2 *of_two, uint32_t a, uint32_t b)
{
    struct ssa_builder *builder = ssa_builder_create(1000);
    ssa_value first = ssa_word(builder, a);
    ssa_value result = of_one ? of_one(builder, first) : of_two(builder, first, ssa_word(builder, b));
    uint32_t bits;
    if (!ssa_is_constant(builder, result, &bits))
        cr_assert_fail("not folded");
    ssa_builder_destroy(builder);
    return bits;
}

static float of(ssa_function1 *function, float x)
{
    return ssa_as_float(folded(function, NULL, ssa_as_word(x), 0));
}

static float of_both(ssa_function2 *function, float a, float b)
{
    return ssa_as_float(folded(NULL, function, ssa_as_word(a), ssa_as_word(b)));
}

Test(ssa_maths, functions_are_close_to_the_c_library)
{
    /* The error is absolute up to a result of `scale`, and relative beyond. */
    const struct {
        ssa_function1 *function;
        double (*expected)(double), low, high, scale, error;
    } cases[] = {
        {ssa_sin, sin, -7, 7, 1, 2e-7},         {ssa_sin, sin, -1e-3, 1e-3, 0, 2e-7},
        {ssa_sin, sin, -1e6, 1e6, 1, 4e-7},     {ssa_cos, cos, -7, 7, 1, 2e-7},
        {ssa_cos, cos, -1e6, 1e6, 1, 4e-7},     {ssa_tan, tan, -1.5, 1.5, 1, 2e-6},
        {ssa_exp2, exp2, -125, 127, 0, 3e-7},   {ssa_log2, log2, 0.5, 2, 0, 4e-7},
        {ssa_log2, log2, 1e-30, 1e30, 0, 2e-7}, {ssa_asin, asin, -1, 1, 1, 4e-7},
        {ssa_acos, acos, -1, 1, 1, 4e-7},       {ssa_atan, atan, -20, 20, 1, 3e-7},
        {ssa_ceil, ceil, -9, 9, 1, 0},          {ssa_trunc, trunc, -9, 9, 1, 0},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        double worst = 0;
        for (int step = 0; step <= 1999; step++) {
            float x = (float)(cases[k].low + (cases[k].high - cases[k].low) * step / 1999);
            double expected = cases[k].expected(x);
            double error = fabs(of(cases[k].function, x) - expected) / fmax(fabs(expected), cases[k].scale);
            worst = isnan(error) ? INFINITY : fmax(worst, error);
        }
        cr_expect_leq(worst, cases[k].error, "case %zu: %g", k, worst);
    }
}

Test(ssa_maths, functions_of_two_are_close_to_the_c_library)
{
    for (int i = -20; i <= 20; i++)
        for (int j = -20; j <= 20; j++) {
            float a = (float)i * 0.37f, b = (float)j * 0.41f;
            cr_assert_float_eq(of_both(ssa_atan2, a, b), atan2((double)a, (double)b), 5e-7);
            if (i > 0)
                cr_assert_float_eq(of_both(ssa_pow, a, b) / pow((double)a, (double)b), 1, 4e-6);
            if (j)
                cr_assert_eq(of_both(ssa_fmod, (float)i * 7, (float)j), (float)(i * 7 % j));
        }
}

Test(ssa_maths, special_values)
{
    for (int power = -126; power < 128; power++) {
        cr_assert_eq(of(ssa_exp2, (float)power), ldexpf(1, power));
        cr_assert_eq(of(ssa_log2, ldexpf(1, power)), (float)power);
    }
    cr_expect(of(ssa_exp2, -200) == 0 && of(ssa_exp2, 200) == INFINITY && isnan(of(ssa_exp2, NAN)));
    cr_expect(of(ssa_log2, 0) == -INFINITY && of(ssa_log2, INFINITY) == INFINITY && isnan(of(ssa_log2, -1)));
    cr_expect(of_both(ssa_pow, 0, 1.5f) == 0 && of_both(ssa_pow, 0, 0) == 1 &&
              of_both(ssa_pow, 1, 7.3f) == 1);
    cr_expect(of_both(ssa_pow, -2, 3) == -8 && isnan(of_both(ssa_pow, -2, 1.5f)));
    cr_expect(of(ssa_sin, 0) == 0 && of(ssa_cos, 0) == 1 && of(ssa_asin, 0) == 0 && of(ssa_acos, 1) == 0);
    cr_expect(fabsf(of(ssa_sin, 1e20f)) <= 1 && fabsf(of(ssa_cos, -1e12f)) <= 1);
    cr_expect(of(ssa_saturate, NAN) == 0 && of(ssa_frac, -0.25f) == 0.75f && of(ssa_rsqrt, 4) == 0.5f);
}

Test(ssa_maths, unsigned_integers)
{
    cr_expect_eq(ssa_as_float(folded(ssa_uint_to_float, NULL, 0xfffffe81, 0)), (float)0xfffffe81);
    cr_expect_eq(folded(ssa_float_to_uint, NULL, ssa_as_word(3e9f), 0), 3000000000u);
    cr_expect_eq(folded(ssa_float_to_uint, NULL, ssa_as_word(1e20f), 0), UINT32_MAX);
    cr_expect_eq(folded(ssa_float_to_uint, NULL, ssa_as_word(-5), 0), 0);
    cr_expect_eq(folded(ssa_float_to_uint, NULL, ssa_as_word(NAN), 0), 0);
    cr_expect(folded(NULL, ssa_uint_less, 1, UINT32_MAX) && !folded(NULL, ssa_uint_less, UINT32_MAX, 1));
}
