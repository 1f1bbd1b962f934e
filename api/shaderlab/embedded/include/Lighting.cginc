// The Lambert and BlinnPhong models of surface shaders.
#ifndef LIGHTING_INCLUDED
#define LIGHTING_INCLUDED

#include "UnityLightingCommon.cginc"
#include "UnityGBuffer.cginc"
#include "UnityGlobalIllumination.cginc"

struct SurfaceOutput {
    float3 Albedo, Normal, Emission;
    float Specular, Gloss, Alpha;
};

#if UNITY_SHOULD_SAMPLE_SH || defined(LIGHTMAP_ON)
#define UNITY_LIGHT_FUNCTION_APPLY_INDIRECT
#endif

float4 UnityLambertLight(SurfaceOutput surface, UnityLight light)
{
    return float4(surface.Albedo * light.color * max(dot(surface.Normal, light.dir), 0), surface.Alpha);
}

float4 UnityBlinnPhongLight(SurfaceOutput surface, float3 view, UnityLight light)
{
    float n_h = max(dot(surface.Normal, normalize(light.dir + view)), 1e-20); // 0 to the power 0 has no value
    float3 highlight = light.color * _SpecColor.rgb * (surface.Gloss * pow(n_h, 128 * surface.Specular));
    return UnityLambertLight(surface, light) + float4(highlight, 0);
}

float4 rasterd_indirect(SurfaceOutput surface, UnityGI gi)
{
#ifdef UNITY_LIGHT_FUNCTION_APPLY_INDIRECT
    return float4(surface.Albedo * gi.indirect.diffuse, 0);
#else
    return 0;
#endif
}

float4 LightingLambert(SurfaceOutput surface, UnityGI gi)
{
    return UnityLambertLight(surface, gi.light) + rasterd_indirect(surface, gi);
}

float4 LightingBlinnPhong(SurfaceOutput surface, float3 view, UnityGI gi)
{
    return UnityBlinnPhongLight(surface, view, gi.light) + rasterd_indirect(surface, gi);
}

void LightingLambert_GI(SurfaceOutput surface, UnityGIInput data, inout UnityGI gi)
{
    gi = UnityGI_Base(data, 1, surface.Normal);
}

void LightingBlinnPhong_GI(SurfaceOutput surface, UnityGIInput data, inout UnityGI gi)
{
    LightingLambert_GI(surface, data, gi);
}

float4 LightingLambert_Deferred(SurfaceOutput surface, UnityGI gi, out float4 diffuse, out float4 specular,
                                out float4 normal)
{
    UnityStandardData data = { surface.Albedo, 1, (float3)0, 0, surface.Normal };
    UnityStandardDataToGbuffer(data, diffuse, specular, normal);
    return float4(surface.Emission, 1) + rasterd_indirect(surface, gi);
}

// The G-buffer is lit by the Standard model, whose highlight is pi times as bright.
float4 LightingBlinnPhong_Deferred(SurfaceOutput surface, float3 view, UnityGI gi, out float4 diffuse,
                                   out float4 specular, out float4 normal)
{
    float4 emission = LightingLambert_Deferred(surface, gi, diffuse, specular, normal);
    specular = float4(_SpecColor.rgb * (surface.Gloss * UNITY_INV_PI), surface.Specular);
    return emission;
}

float4 LightingLambert_PrePass(SurfaceOutput surface, float4 light)
{
    return float4(surface.Albedo * light.rgb, surface.Alpha);
}

float4 LightingBlinnPhong_PrePass(SurfaceOutput surface, float4 light)
{
    return float4(light.rgb * (surface.Albedo + _SpecColor.rgb * (light.a * surface.Gloss)), surface.Alpha);
}

#endif
