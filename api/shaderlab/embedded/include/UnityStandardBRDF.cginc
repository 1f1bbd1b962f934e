// The Standard model: Burley's diffuse term, and a GGX highlight with Smith's visibility and Schlick's Fresnel.
// A perceptual roughness is 1 - smoothness, and a roughness is its square.
#ifndef UNITY_STANDARD_BRDF_INCLUDED
#define UNITY_STANDARD_BRDF_INCLUDED

#include "UnityCG.cginc"
#include "UnityStandardConfig.cginc"
#include "UnityLightingCommon.cginc"

float SmoothnessToPerceptualRoughness(float smoothness) { return 1 - smoothness; }
float PerceptualRoughnessToRoughness(float perceptual) { return perceptual * perceptual; }
float RoughnessToPerceptualRoughness(float roughness) { return sqrt(roughness); }
float SmoothnessToRoughness(float smoothness) { return PerceptualRoughnessToRoughness(1 - smoothness); }

#define RASTERD_POWERS(type) \
    type Pow4(type x) { return (x * x) * (x * x); } \
    type Pow5(type x) { return (x * x) * (x * x) * x; }
RASTERD_POWERS(float)
RASTERD_POWERS(float2)
RASTERD_POWERS(float3)
RASTERD_POWERS(float4)

float DotClamped(float3 a, float3 b) { return saturate(dot(a, b)); }
float LambertTerm(float3 normal, float3 light) { return DotClamped(normal, light); }
float BlinnTerm(float3 normal, float3 halfway) { return DotClamped(normal, halfway); }
float3 Unity_SafeNormalize(float3 direction) { return direction * rsqrt(max(dot(direction, direction), 0.001)); }

float3 FresnelLerp(float3 facing, float3 grazing, float cosine) { return lerp(facing, grazing, Pow5(1 - cosine)); }
float3 FresnelLerpFast(float3 facing, float3 grazing, float cosine) { return lerp(facing, grazing, Pow4(1 - cosine)); }
float3 FresnelTerm(float3 facing, float cosine) { return FresnelLerp(facing, 1, cosine); }

float DisneyDiffuse(float n_v, float n_l, float l_h, float perceptual)
{
    float rim = 2 * perceptual * l_h * l_h - 0.5;
    return (1 + rim * Pow5(1 - n_l)) * (1 + rim * Pow5(1 - n_v));
}

float SmithVisibilityTerm(float n_l, float n_v, float k) { return 1 / (lerp(n_l, 1, k) * lerp(n_v, 1, k) + 1e-5); }
float SmithBeckmannVisibilityTerm(float n_l, float n_v, float roughness)
{
    return 0.25 * SmithVisibilityTerm(n_l, n_v, roughness * sqrt(2 / UNITY_PI));
}
float SmithJointGGXVisibilityTerm(float n_l, float n_v, float roughness)
{
    return 0.5 / (n_l * lerp(n_v, 1, roughness) + n_v * lerp(n_l, 1, roughness) + 1e-5);
}

float GGXTerm(float n_h, float roughness)
{
    float squared = roughness * roughness, spread = 1 + n_h * (n_h * squared - n_h);
    return squared * UNITY_INV_PI / (spread * spread + 1e-7);
}

float PerceptualRoughnessToSpecPower(float perceptual) { return max(2 / max(Pow4(perceptual), 1e-4) - 2, 1e-4); }
float RoughnessToSpecPower(float perceptual) { return PerceptualRoughnessToSpecPower(perceptual); }
float NDFBlinnPhongNormalizedTerm(float n_h, float power) { return pow(n_h, power) * (power + 2) * UNITY_INV_TWO_PI; }

// Lights are pi times as bright as the physics asks, so the diffuse term is not divided by it.
float4 BRDF1_Unity_PBS(float3 diffuse, float3 specular, float unreflected, float smoothness, float3 normal,
                       float3 view, UnityLight light, UnityIndirect indirect)
{
    float perceptual = 1 - smoothness, roughness = max(perceptual * perceptual, 0.002);
    float3 halfway = Unity_SafeNormalize(light.dir + view);
    float n_v = abs(dot(normal, view)), n_l = DotClamped(normal, light.dir);
    float n_h = DotClamped(normal, halfway), l_h = DotClamped(light.dir, halfway);

    float highlight = UNITY_PI * GGXTerm(n_h, roughness) * SmithJointGGXVisibilityTerm(n_l, n_v, roughness);
#ifdef UNITY_COLORSPACE_GAMMA
    highlight = sqrt(max(highlight, 1e-4));
    float dulling = 1 - 0.28 * roughness * perceptual;
#else
    float dulling = 1 / (1 + roughness * roughness);
#endif
    highlight = any(specular) ? max(highlight, 0) : 0;

    float3 direct = diffuse * DisneyDiffuse(n_v, n_l, l_h, perceptual) + highlight * FresnelTerm(specular, l_h);
    float3 mirrored = dulling * FresnelLerp(specular, saturate(smoothness + 1 - unreflected), n_v);
    return float4(light.color * n_l * direct + indirect.diffuse * diffuse + indirect.specular * mirrored, 1);
}

// Unity's cheaper forms are for phones.
#define BRDF2_Unity_PBS BRDF1_Unity_PBS
#define BRDF3_Unity_PBS BRDF1_Unity_PBS

#endif
