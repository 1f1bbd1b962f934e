// Helpers for physically based materials.
#ifndef UNITY_STANDARD_UTILS_INCLUDED
#define UNITY_STANDARD_UTILS_INCLUDED

#include "UnityCG.cginc"
#include "UnityStandardConfig.cginc"

// What a surface reflects as a highlight, it cannot scatter. `unreflected` is the share that is left.

float SpecularStrength(float3 specular) { return max(specular.r, max(specular.g, specular.b)); }
float OneMinusReflectivityFromMetallic(float metallic) { return unity_ColorSpaceDielectricSpec.a * (1 - metallic); }

float3 EnergyConservationBetweenDiffuseAndSpecular(float3 albedo, float3 specular, out float unreflected)
{
    unreflected = 1 - SpecularStrength(specular);
    return albedo * unreflected;
}

float3 DiffuseAndSpecularFromMetallic(float3 albedo, float metallic, out float3 specular, out float unreflected)
{
    specular = lerp(unity_ColorSpaceDielectricSpec.rgb, albedo, metallic);
    unreflected = OneMinusReflectivityFromMetallic(metallic);
    return albedo * unreflected;
}

// Glass keeps its reflections however clear it is, and they hide what is behind it.
float3 PreMultiplyAlpha(float3 diffuse, float alpha, float unreflected, out float coverage)
{
#ifdef _ALPHAPREMULTIPLY_ON
    coverage = 1 - unreflected * (1 - alpha);
    return diffuse * alpha;
#else
    coverage = alpha;
    return diffuse;
#endif
}

float LerpOneTo(float value, float weight) { return lerp(1, value, weight); }
float3 LerpWhiteTo(float3 color, float weight) { return lerp(1, color, weight); }

#define ParallaxOffset1Step ParallaxOffset
#define UnpackScaleNormal UnpackNormalWithScale
#define UnpackScaleNormalRGorAG UnpackNormalWithScale
#define UnpackScaleNormalDXT5nm UnpackNormalWithScale
float3 BlendNormals(float3 a, float3 b) { return normalize(float3(a.xy + b.xy, a.z * b.z)); }

float3x3 CreateTangentToWorldPerVertex(float3 normal, float3 tangent, float handedness)
{
    return float3x3(tangent, cross(normal, tangent) * (handedness * unity_WorldTransformParams.w), normal);
}

// Together these add the harmonics to `ambient`, which is linear in between. All the work is in the second.
float3 ShadeSHPerVertex(float3 normal, float3 ambient) { return rasterd_to_linear(ambient); }
float3 ShadeSHPerPixel(float3 normal, float3 ambient, float3 position)
{
    float4 facing = float4(normal, 1);
    return RASTERD_OPENNESS * rasterd_from_linear(max(ambient + SHEvalLinearL0L1(facing) + SHEvalLinearL2(facing), 0));
}
float3 ShadeSHPerPixel(float3 normal, float3 ambient) { return ShadeSHPerPixel(normal, ambient, 0); }

// Turns a ray toward where it leaves a box, as seen from the probe. A probe whose w is 0 has no box.
float3 BoxProjectedCubemapDirection(float3 direction, float3 position, float4 probe, float4 low, float4 high)
{
    float3 along = normalize(direction);
    float3 walls = ((along > 0 ? high.xyz : low.xyz) - position) / along;
    return probe.w > 0 ? position + along * min(walls.x, min(walls.y, walls.z)) - probe.xyz : direction;
}

#endif
