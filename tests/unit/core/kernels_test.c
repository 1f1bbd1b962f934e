#include "tests/unit/core/kernels.h"

#include "renderer/base/linear.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static void check_maths(const struct probe *p, int i)
{
    double x = p->x[i];
    cr_assert_eq(p->mad[i], fmaf(p->x[i], p->x[i + 1], p->x[i + 2]));
    cr_assert_eq(p->floor[i], floor(x));
    cr_assert_float_eq(p->log2[i], log2(fabs(x)), 2e-6);
    cr_assert_float_eq(p->exp2[i] / exp2(x), 1, 5e-6);
    cr_assert_float_eq(p->sin[i], sin(x), 5e-6);
    cr_assert_float_eq(p->atan2[i], atan2(x, p->x[i + 1]), 2e-5);
    cr_assert_float_eq(p->srgb[i], 255 * srgb_encode((float)fabs(x) / 8), 0.01);
}

Test(kernels, every_instruction_set_agrees_with_the_c_library)
{
    static struct probe probe;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(probe.x); i++)
        probe.x[i] = (float)(8 * pow(2 * erand48(seed) - 1, 3));
    /* In doubles, this multiply-add rounds to halfway between two floats, and then the wrong way. */
    memcpy(probe.x, (float[]){1 + 0x1p-12f, 1 + 0x1p-12f, 0x1p-70f}, sizeof(float[3]));
    int16_t halves[2 * PROBE_VALUES];
    memcpy(halves, probe.x, sizeof halves);
    for (enum simd_level level = SIMD_BASELINE; level <= simd_detect(); level++) {
        SIMD_PICK(level, probe_kernels)(&probe);
        for (int i = 0, kept = 0; i < PROBE_VALUES; i++) {
            check_maths(&probe, i);
            cr_assert_eq(probe.gathered[i], probe.x[PROBE_VALUES + 2 - i]);
            cr_assert_eq(probe.unpacked[i], max_float(probe.x[i], 0));
            cr_assert(probe.x[i] <= 0 || probe.packed[kept++] == probe.x[i]);
            cr_assert_eq(probe.scaled[i], (halves[i] * 9830 + 0x4000) >> 15);
        }
    }
}
