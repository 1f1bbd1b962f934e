#include "tests/unit/compiler/values.h"

#include <criterion/criterion.h>

Test(language, literals)
{
    CHECK_VALUES({"", "return float4(0x1F, 017, 3u, 2L);", {31, 15, 3, 2}},
                 {"", "return float4(.5f, 1e-1h, 2.E+1, 1f);", {0.5f, 0.1f, 20, 1}},
                 {"", "return float4('A', '\\n', '\\'', '\"');", {65, 10, 39, 34}},
                 {"", "return float4(1.xx, 0.5.r, 2..x);", {1, 1, 0.5f, 2}},
                 {"", "return float4(3000000000, 10000000000, 1.#INF > 1e38, true);", {3e9f, 1e10f, 1, 1}});
}

Test(language, operators)
{
    CHECK_VALUES(
        {"", "int n = v.w; return float4(n / 2, -n / 2, -n % 4, n / 2.0);", {3, -3, -3, 3.5f}},
        {"",
         "int n = v.w, z = v.x; return float4(n / z, n % z, v.w % 2.25, -v.w % 2.25);",
         {0, 0, 0.25f, -0.25f}},
        {"",
         "int n = v.z; uint u = n; return float4(n >> 1, u >> 29, u > 5, ~n ^ 1 | 8 & 12);",
         {-2, 7, 1, 11}},
        {"", "return v > 0.5 && v < 7 || !v.x ? v : -1;", {-1, 2, -1, -1}},
        {"",
         "int n = 0; bool b = v.x > 1 && ++n; float c = b ? n++ : n; return float4(n, b, (n, c), -true);",
         {2, 0, 2, -1}},
        {"",
         "int n = v.w; n *= 0.5; v.x += v.y++ * 2; v.zw /= 2; return float4(n, v.xyz);",
         {3, 4.5f, 3, -1.5f}},
        {"",
         "float a, b; a = b = v.y; bool2 t = v.xz > 0; return float4(a + b, t.x + t.x, t.x == t.y, t.x | "
         "t.y);",
         {4, 2, 0, 1}},
        {"", "return float4((bool)v.x, (int)-v.x, (uint)v.w, (int)(v.z - 0.9));", {1, 0, 7, -3}});
}

Test(language, vectors_and_matrices)
{
    CHECK_VALUES(
        {"",
         "float2 a = v; float b = v.wzyx; float3 c = 2; return float4(a + v.zyx, b, c.b);",
         {-2.5f, 4, 7, 2}},
        {"", "v.zx = v.xy; v.abg.y += 1; return v;", {2, 2, 1.5f, 7}},
        {"", "v.wzx[(int)v.y] = 9; return float4(v.x, v.wzy[(int)v.y - 1], v[3], v.y.x);", {9, -3, 7, 2}},
        {"", "float2x3 m = {1, 2, 3, v.xyz}; return float4(m._m01_m12, m._21, m[0][2]);", {2, -3, 0.5f, 3}},
        {"", "float2x2 m = 0; m._11_22 = v.xy; m[0].y = 4; return (float4)m;", {0.5f, 4, 0, 2}},
        {"", "float4x4 m = float4x4(v, v * 2, v * 3, v * 4); return float4((float2x2)m * 2);", {1, 4, 2, 8}},
        {"",
         "float2x3 m = {1, 2, 3, 4, 5, 6}; return float4(mul(m, v.xyz), mul(v.xy, m).yz);",
         {-4.5f, -6, 11, 13.5f}},
        {"", "float2x2 m = v; return float4(mul(m, transpose(m)));", {4.25f, 12.5f, 12.5f, 58}},
        {"",
         "float4x4 m = {v, v, v, 1, 1, 1, 1}; return float4(mul(m, v.xyz).xw, mul(v.xy, v.zw), mul(2, v).w);",
         {13.25f, -0.5f, 12.5f, 14}},
        {"typedef vector<half, 2> pair; typedef float row[2];",
         "pair p = v; matrix<int, 2, 2> m = v; row r = {p}; min16float1 o = vector<fixed, 1>(v.w); unsigned "
         "int u = 3;"
         "return float4(r[1], m._11, o.x, u);",
         {2, 0, 7, 3}},
        {"", "return float4(float3(v.y).zz, float2(v));", {2, 2, 0.5f, 2}});
}

Test(language, structs_and_arrays)
{
    CHECK_VALUES(
        {"struct A { float2 p[2]; int n; }; struct B { A a; bool b; };",
         "B b = (B)v.w; b.a.p[(int)v.y - 1].y = 0.25; B c = b; return float4(c.a.p[1], c.a.n, c.b);",
         {7, 0.25f, 7, 1}},
        {"struct A { float x; int y; }; struct B : A { float z; };",
         "B b = {v.x, {v.x, 3}}; A a = (A)b; return float4((float2)a, b.z, b.x);",
         {0.5f, 0, 3, 0.5f}},
        {"static const float table[] = {1, 2, 4, 8,};",
         "return float4(table[v.y], table[(int)v.z], table[v.w], table[(uint)(int)v.z]);",
         {4, 1, 8, 8}},
        {"static const int N = 2; const int2 M = {N + 1, 2};",
         "float a[M.x][N]; a[v.y][v.x] = 5; a[9][9] = 6; return float4(a[2][0], a[2][1], a[0][0], a.Length);",
         {5, 6, 0, 3}},
        {"static const bool flags[3] = {true, false, true}; static const float2 at[3] = {float2(1, 2), {3, "
         "4}, 5, 6};",
         "return float4(flags[v.y], flags[v.y - 1], at[v.y].yx);",
         {1, 0, 6, 5}},
        {"struct C { float n; void add(float by) { n += twice(by); } float twice(float x) { return 2 * x; } "
         "float get(); static float one() { return 1; } };"
         "float C::get() { return n; }",
         "C c = {1}; c.add(v.y); const C d = c; return float4(c.n, d.get(), C::one(), c.twice(4));",
         {5, 5, 1, 8}},
        {"struct { float a; } unnamed;",
         "struct L { float a, b; } l; l.b = v.y; float never; return float4(l.a, l.b, never, unnamed.a);",
         {0, 2, 0, 0}});
}

Test(language, functions)
{
    CHECK_VALUES(
        {"float f(float x) { return 1; } float f(float2 x) { return 2; } float f(int x) { return 3; } float "
         "f(half x) { return 4; }"
         "float f(fixed x) { return 5; }",
         "half h = v.x; return float4(f(v.x), f(v.xyz), f(2u), f(h * 2.0));",
         {1, 2, 3, 4}},
        {"float f(float x, float by = 3); float g() { return f(2); } float f(float x, float by) { return x * "
         "by; }",
         "return float4(g(), f(v.y, 4), 0, 0);",
         {6, 8, 0, 0}},
        {"void swap(inout float a, in out float b) { float t = a; a = b; b = t; } void give(out float3 o, "
         "out float unset) { o = 2.5; }",
         "swap(v.x, v.z); int n; give(n, v.w); v.y = n; return v;",
         {-3, 2, 0.5f, 0}},
        {"static float total = 1; float add(float x) { static int calls = 10; total += x; x = 0; return "
         "++calls; }",
         "add(v.y); float n = add(v.w); return float4(total, n, v.y, 0);",
         {10, 12, 2, 0}},
        {"float lerp(float a, float b, float t) { return 42; } float3 saturate(float3 x) { return "
         "saturate(x) + 1; }",
         "return float4(lerp(0, 1, v.x), lerp(v.xy, v.zw, v.xx).y, saturate(v.xyz).y, saturate(v.y));",
         {42, 4.5f, 2, 1}},
        {"float _U = 3; float _U; uniform float2 _V : register(c3) = {4, 5}; cbuffer B : register(b0) { "
         "float _W : packoffset(c0.y); };"
         "void change() { _W += 2; }",
         "change(); change(); return float4(_U, _V, _W);",
         {3, 4, 5, 4}},
        {"float sum(float a[3]) { return a[0] + a[1] + a[2]; }",
         "half a[3] = {v.xyz}; float length = length(v.y), sample = 1, point = 2, line = 3; return "
         "float4(sum(a), length, length(v.z), sample + point + line);",
         {-0.5f, 2, 3, 6}});
}

Test(language, what_unity_lets_pass)
{
    CHECK_VALUES({"class Hash { static const float gain = 2; static float of(float x) { return gain * x; } };"
                  "namespace outer { namespace inner { struct P { float x; }; float one() { return 1; } } }",
                  "outer::inner::P p = (outer::inner::P)3; return float4(Hash::of(v.y), Hash::gain, "
                  "outer::inner::one(), p.x);",
                  {4, 2, 1, 3}},
                 {"struct A { float2 a; int n; }; struct B { float x; float2 y; }; float3 f(B b) { return "
                  "float3(b.y, b.x); } int unfinished() {}",
                  "A a = {v.xyz}; return f(a).xyzz;",
                  {2, -3, 0.5f, 0.5f}},
                 {"float f(float x) { static const float k[2] = {2, 3}; static const float y = x * k[1]; "
                  "return y; } static float g = f(1);",
                  "return float4(g, f(v.y), 0, 0);",
                  {3, 6, 0, 0}});
}

Test(language, control_flow)
{
    CHECK_VALUES(
        {"",
         "float s = 0; for (int i = 0; i < v.w; i++) { if (i == 2) continue; if (i == 5) break; s += i; } "
         "return float4(s, i, 0, 0);",
         {8, 5, 0, 0}},
        {"",
         "int a = 0; for (int i = 0; i < 3; i++) a++; [loop] for (int i = 0; i < 4; i++) a++; for (int v = "
         "0; v < 2; v++) a++; return float4(a, i, v.yz);",
         {9, 4, 2, -3}},
        {"",
         "int n = 0, s = 0; do { if (++n % 2) continue; s += n; } while (n < v.w); do s++; while (false); "
         "return float4(n, s, 0, 0);",
         {7, 13, 0, 0}},
        {"",
         "int n = 0; while (n++ < v.y) ; for (;;) if ((v.x *= 2) > 9) break; return float4(n, v.xyz);",
         {3, 16, 2, -3}},
        {"static const int most = 3;",
         "int a = 0, b = 0, c = 0, d = 0; [unroll(most)] for (int i = 0; i < 9; i++) a++; "
         "[unroll(5)] while (v.x > 0) b++; [unroll(2)] do c++; while (c < v.w); "
         "[unroll(9)] for (int k = 0; k < v.y; k++) d++; return float4(a, b, c, d);",
         {3, 5, 2, 2}},
        {"",
         "int a = 0, b = 0, c = 0; [unroll(1)] do a++; while (true); [unroll(4000)] for (;;) b++; "
         "[unroll()] for (int i = 0; i < 2; i++) c++; return float4(a, b, c, 0);",
         {1, 4000, 2, 0}},
        {"float f(int k) { float r = 0; switch (k) { case 0: case 1: r += 1; case 1 + 1: float t = 2; r += "
         "t; break; default: t = 4; r += t; case 7: return r + 8; } return r; }",
         "return float4(f(v.x), f(v.y), f(v.z), f(v.w));",
         {3, 2, 12, 8}},
        {"float find(float limit, out int at) { for (at = 0; at < 100; at++) for (int j = 0; j < at; j++) if "
         "(at * j > limit) return j; return -1; }",
         "int a, b; float x = find(v.w, a), y = find(v.w * 1e6, b); return float4(x, a, y, b);",
         {2, 4, -1, 100}},
        {"",
         "[branch] if (v.x > 1) return 1; else if (v.y > 1) v.x = 3; else return 2; [flatten] if (v.z) v.w = "
         "0; return v;",
         {3, 2, -3, 0}});
}

Test(language, preprocessor)
{
    CHECK_VALUES(
        {"#define JOIN(a, b) a##b\n#define LATE(a, b) JOIN(a, b)\n#define N 2\n#define x2 4\n#define xN 5",
         "return float4(JOIN(x, N), LATE(x, N), JOIN(, 3) + JOIN(1, ), JOIN(v, .w));",
         {5, 4, 4, 7}},
        {"#define MAKE(type, ...) type(__VA_ARGS__)\n#define ALL(a, rest...) float4(a, ## rest)",
         "return MAKE(float4, 1, max(1, 2), 3, 4) + ALL(1) + ALL(0, 0, 0, 1);",
         {2, 3, 4, 6}},
        {"static float f = 2, g = 3;\n#define f (f + g)\n#define g (g * f)\n#define call(x) x(1)\n#define "
         "id(x) x\nstatic float id = 9;",
         "return float4(f, g, call(id), id);",
         {8, 15, 1, 9}},
        {"#define HAS defined(A) && !defined B\n#define A 1\n#define A 2\n#if HAS && A * 2 == 4 && (0 && 1 / "
         "0 || -1 > 0u) && !C\n#define R 1\n#elif 1 / 0\n#else\n#error no\n#endif\n#undef A\n"
         "#ifdef A\n#if don't \"/*\" read\n#endif\n#else\n#define S 2\n#endif",
         "return float4(R, S, 0, 0);",
         {1, 2, 0, 0}},
        {"#define LONG 1 + \\\r\n 2 + \\  \n 4\rstatic float ab\\\nc = LONG;\n/* a\n b */ # line 40\nstatic "
         "float line = __LINE__;",
         "return float4(abc, line, 0, 0);",
         {7, 40, 0, 0}},
        {"\xef\xbb\xbf// \xd5\x5c\nstatic\xc2\xa0"
         "float a = 1; /* \xb1\xed */ // goes on \\\n a = 2;\n",
         "return a;",
         {1, 1, 1, 1}});
}
