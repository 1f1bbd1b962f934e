#include "tests/unit/compiler/values.h"

#include <criterion/criterion.h>
#include <math.h>

Test(intrinsics, of_each_component)
{
    CHECK_VALUES(
        {"",
         "return float4(sin(v.y), cos(v.y), tan(v.y), atan2(v.z, -v.y));",
         {sinf(2), cosf(2), tanf(2), atan2f(-3, -2)}},
        {"",
         "return float4(asin(v.x), acos(v.x), atan(v.z), radians(v.w) + degrees(v.x));",
         {asinf(0.5f), acosf(0.5f), atanf(-3), (float)(7 * M_PI / 180 + 90 / M_PI)}},
        {"",
         "return float4(sinh(v.y), cosh(v.z), tanh(v.x), tanh(v.w * 100));",
         {sinhf(2), coshf(3), tanhf(0.5f), 1}},
        {"",
         "return float4(exp(v.z), exp2(v.x), log(v.w), log2(v.w) + log10(v.y));",
         {expf(-3), sqrtf(2), logf(7), log2f(7) + log10f(2)}},
        {"",
         "return float4(pow(v.w, v.x), sqrt(v.y), rsqrt(v.w), rcp(v.z));",
         {sqrtf(7), sqrtf(2), 1 / sqrtf(7), -1.0f / 3}},
        {"",
         "float x = v.z / 2; return float4(floor(x), ceil(x), trunc(x), round(x - 1));",
         {-2, -1, -1, -2}},
        {"",
         "return float4(frac(v.z / 4), fmod(-v.w, 2.5), abs(v.z), abs((int)v.z) / 2);",
         {0.25f, -2, 3, 1}},
        {"", "return float4(sign(v.zw), sign(v.x - 0.5), step(0.5, v.x));", {-1, 1, 0, 1}},
        {"",
         "uint big = (int)v.z; return float4(min(big, 5u), max((int)v.z, 1) / 2, clamp(v.w, 0, v.y), max(0, "
         "sqrt(v.z)));",
         {5, 0, 2, 0}},
        {"",
         "return float4(saturate(v.z), lerp(v.y, v.w, 1.5), smoothstep(0, 2, v.x), mad(v.y, v.z, v.w));",
         {0, 9.5f, 0.15625f, 1}},
        {"",
         "int whole; float e, f = modf(-v.w / 4, whole), m = frexp(v.z, e); return float4(f, whole, m, e);",
         {-0.75f, -1, -0.75f, 2}},
        {"",
         "float2 s, c; sincos(v.xy, s, c); return float4(s.y, c.x, ldexp(v.w, v.z), 0);",
         {sinf(2), cosf(0.5f), 0.875f, 0}},
        {"",
         "float3 x = float3(sqrt(v.z), 1 / (v.x - 0.5), 1); return float4(dot(isnan(x), int3(1, 2, 4)), "
         "dot(isinf(x), int3(1, 2, 4)), dot(isfinite(x), int3(1, 2, 4)), 0);",
         {1, 2, 4, 0}});
}

Test(intrinsics, of_bits)
{
    CHECK_VALUES(
        {"",
         "uint n = v.w * 12; return float4(countbits(n), firstbithigh(n), firstbitlow(n), reversebits(n) >> "
         "24);",
         {3, 6, 2, 42}},
        {"",
         "int n = v.z; return float4(firstbithigh(n), firstbithigh(n + 3), firstbitlow(n + 3), "
         "countbits(n));",
         {1, -1, -1, 31}},
        {"",
         "return float4(asfloat(asuint(v.y) + 0x00800000), asint(v.z) >> 20, D3DCOLORtoUBYTE4(v / 7).xz);",
         {4, -1020, -109, 18}},
        {"",
         "return f32tof16(float4(v.z, v.w * 1e5, v.x * 1.1920929e-7, 1 + v.x / 1024));",
         {0xc200, 0x7c00, 1, 0x3c00}},
        {"",
         "uint n = v.y; return float4(f16tof32(0xc1fe + n), f16tof32(n) * 16777216, isinf(f16tof32(0x7bfe + "
         "n)), isnan(f16tof32(0x7c00 + n)));",
         {-3, 2, 1, 1}});
}

Test(intrinsics, of_vectors)
{
    CHECK_VALUES({"", "return float4(cross(v.xyz, v.yzw), dot(v, v.xy));", {5, -9.5f, -5.5f, 4.25f}},
                 {"",
                  "return float4(length(v), distance(v.yz, v.zw), normalize(v.yz));",
                  {sqrtf(62.25f), sqrtf(125), 2 / sqrtf(13), -3 / sqrtf(13)}},
                 {"",
                  "return float4(reflect(v.yz, float2(0, 1)), faceforward(v.xy, v.yz, float2(1, 0)));",
                  {2, 3, -0.5f, -2}},
                 {"",
                  "float2 i = float2(0.6, -0.8), n = float2(0, 1); return float4(refract(i, n, v.x), "
                  "refract(i, n, v.y));",
                  {0.3f, -sqrtf(0.91f), 0, 0}},
                 {"", "return lit(v.x, v.x, v.y) + lit(v.z, 1, 1);", {2, 0.5f, 0.25f, 2}},
                 {"", "return dst(v, v.wzyx);", {1, -6, -3, 0.5f}},
                 {"", "return float4(any(v.xy > 1), all(v.xy > 1), all(v), any(v * 0));", {1, 0, 1, 0}},
                 {"",
                  "return float4(determinant(float2x2(v)), determinant(float3x3(v.xyz, 0, 1, 4, 5, 6, 0)),"
                  "determinant(float4x4(0, v.y, 0, 0, v.z, 0, 0, 0, 1, 1, v.w, 0, 1, 1, 1, 1)), 0);",
                  {9.5f, 43, 42, 0}});
}
