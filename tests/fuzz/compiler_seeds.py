"""Cg programs: the unit tests' cases, and a few with stages, textures and includes of their own."""
import ast
import re
from pathlib import Path
from typing import Iterator

TESTS = Path(__file__).resolve().parents[1] / "unit/compiler"
STRINGS = r'((?:"(?:[^"\\]|\\.)*"\s*)+)'
VERTEX = b"float4 vert(float4 p : POSITION, out float4 v : TEXCOORD0) : SV_POSITION { v = p; return p; }\n"

STAGES = b"""#include "ours"
#pragma once
sampler2D a; samplerCUBE b; Texture2D<half3> c; SamplerState s; StructuredBuffer<float> unused;
struct light { float3 at; sampler2D cookie; }; light lights[2]; float4x4 unity_MatrixMVP; bool on[3];
struct v2f { float4 p : SV_POSITION; float2 uv[2] : TEXCOORD0; nointerpolation int n : N; float3x3 m : M; };
v2f vert(float4 p : POSITION, uint id : SV_VertexID, uniform float k = 2) {
    v2f o = (v2f)k; o.p = mul(unity_MatrixMVP, p); o.uv[id] = tex2Dlod(a, p); o.n = id; o.m[1] = p; return o;
}
float4 frag(v2f i, fixed face : VFACE, out float z : SV_Depth) : SV_Target {
    uint w, h; c.GetDimensions(w, h); z = ddx(i.p.z * face) + fwidth(i.uv[1].x); clip(i.m[1] - w);
    float4 sum = texCUBEbias(b, i.p) + tex2Dproj(a, i.p) + c.Gather(s, i.uv[0], 1) + c[i.n].x + c.SampleCmp(s, z, z);
    [unroll(2)] for (int k = 0; k < 2; k++) { if (on[i.n]) discard; sum += twice(lights[k].cookie, lights[i.n].at); }
    while (sum.x < h) { sum += c.SampleGrad(s, sum, ddy(sum), 0).rgbb; if (sum.y > 9) return rasterd_shadow(); }
    return sum;
}
\f#ifndef OURS
#define OURS(x) #x
inline half4 twice(sampler2D t, float2 uv) { return 2 * tex2D(t, uv); }
#endif
"""


def unquote(literals: str) -> bytes:
    return b"".join(ast.literal_eval("b" + part) for part in re.findall(r'"(?:[^"\\]|\\.)*"', literals))


def seeds() -> Iterator[tuple[str, bytes]]:
    yield "stages", STAGES
    for name in ("language_test", "intrinsics_test"):
        cases = re.findall(r"\{" + STRINGS + r",\s*" + STRINGS + r",\s*\{", (TESTS / f"{name}.c").read_text())
        for index, (before, body) in enumerate(cases):
            fragment = b"float4 frag(float4 v : TEXCOORD0) : SV_Target {\n" + unquote(body) + b"\n}\n"
            yield f"{name}-{index}", unquote(before) + b"\n" + VERTEX + fragment
