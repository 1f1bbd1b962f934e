// The renderer filters and biases a light's shadow by itself. There are no baked shadows, and a shadow does
// not fade with distance.
#ifndef UNITY_BUILTIN_SHADOW_LIBRARY_INCLUDED
#define UNITY_BUILTIN_SHADOW_LIBRARY_INCLUDED

#define unityShadowCoord float
#define unityShadowCoord2 float2
#define unityShadowCoord3 float3
#define unityShadowCoord4 float4
#define unityShadowCoord4x4 float4x4

float UnitySampleShadowmap(float3 offset) { return rasterd_shadow(); }
float UnitySampleShadowmap(float4 place) { return rasterd_shadow(); }
float UnitySampleShadowmap_PCF3x3(float4 place, float3 bias) { return rasterd_shadow(); }
float UnitySampleShadowmap_PCF5x5(float4 place, float3 bias) { return rasterd_shadow(); }
float UnitySampleShadowmap_PCF7x7(float4 place, float3 bias) { return rasterd_shadow(); }
float3 UnityGetReceiverPlaneDepthBias(float3 place, float scale) { return 0; }
float UnitySampleBakedOcclusion(float2 lightmap_uv, float3 position) { return 1; }
float4 UnityGetRawBakedOcclusions(float2 lightmap_uv, float3 position) { return 1; }
float UnityComputeShadowFadeDistance(float3 position, float depth) { return depth; }
float UnityComputeShadowFade(float range) { return 0; }
float UnityMixRealtimeAndBakedShadows(float live, float baked, float fade) { return min(saturate(live + fade), baked); }

#endif
