#include "renderer/simd/level.h"

enum simd_level simd_detect(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return SIMD_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return SIMD_AVX512;
    return SIMD_AVX2;
#else
    return SIMD_BASELINE;
#endif
}

const char *simd_name(enum simd_level level)
{
    static const char *const names[SIMD_LEVELS] = {"baseline", "avx2", "avx512"};
    return names[level];
}
