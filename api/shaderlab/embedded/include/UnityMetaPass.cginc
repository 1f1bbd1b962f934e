// Meta passes serve Unity's lightmapper and are never drawn. This is for shaders that include it everywhere.
#ifndef UNITY_META_PASS_INCLUDED
#define UNITY_META_PASS_INCLUDED

#include "UnityShaderVariables.cginc"

struct UnityMetaInput {
    float3 Albedo, Emission, SpecularColor;
};

float4 UnityMetaVertexPosition(float4 vertex, float2 uv, float2 dynamic_uv, float4 placement, float4 dynamic_placement)
{
    return float4(2 * (uv * placement.xy + placement.zw) - 1, 0, 1);
}

float4 UnityMetaFragment(UnityMetaInput surface) { return float4(surface.Albedo, 1); }

#endif
