#include "tests/unit/core/kernels.h"

#include "renderer/output/encode.h"

void SIMD_NAME(probe_kernels)(struct probe *probe)
{
    float *packed = probe->packed;
    for (int i = 0; i < PROBE_VALUES; i += LANES) {
        vfloat x = vload(probe->x + i), row[4];
        vstore(probe->floor + i, vfloor(x));
        vstore(probe->log2 + i, vlog2(vabs(x)));
        vstore(probe->exp2 + i, vexp2(x));
        vstore(probe->sin + i, vsin(x));
        vstore(probe->atan2 + i, vatan2(x, vload(probe->x + i + 1)));
        vstore(probe->srgb + i, srgb_steps(vabs(x) / 8.0f));
        vstore(probe->mad + i, mad(x, vload(probe->x + i + 1), vload(probe->x + i + 2)));
        gather4(probe->x, PROBE_VALUES - 1 - i - lane_numbers(), sizeof(float), row);
        vstore(probe->gathered + i, row[3]);
        vstore(probe->scaled + 2 * i, (vfloat)vscale_q15((vshort)x, (vshort){0} + 9830));
        unsigned lanes = mask_bits(greater(x, 0.0f));
        pack_lanes(packed, lanes, (vint)x);
        vstore(probe->unpacked + i, pick(mask_from_bits(lanes), unpack_lanes(packed, lanes), 0.0f));
        packed += __builtin_popcount(lanes);
    }
}
