#include "tests/unit/ssa/denormals.h"

#include "renderer/simd/lanes.h"

void SIMD_NAME(flush_denormals)(void)
{
    denormals_flush();
}
