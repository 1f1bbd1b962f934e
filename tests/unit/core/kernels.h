/* Runs the vector back ends and the shading maths for tests, on one instruction set. */
#pragma once

#include "renderer/simd/level.h"

#include <stdint.h>

enum { PROBE_VALUES = 1024 };

struct probe {
    float x[PROBE_VALUES + 3]; /* the input */
    float floor[PROBE_VALUES], log2[PROBE_VALUES], exp2[PROBE_VALUES], sin[PROBE_VALUES], atan2[PROBE_VALUES];
    float srgb[PROBE_VALUES];     /* of |x| / 8 */
    float mad[PROBE_VALUES];      /* x[i] x[i + 1] + x[i + 2] */
    float gathered[PROBE_VALUES]; /* the fourth of four values from x[PROBE_VALUES - 1 - i] */
    float packed[PROBE_VALUES + 16],
        unpacked[PROBE_VALUES];       /* the positive values, and those back in place */
    int16_t scaled[2 * PROBE_VALUES]; /* x's bytes as halves, times 0.3 in Q15 */
};

typedef void prober(struct probe *probe);
SIMD_DECLARE(prober, probe_kernels);
