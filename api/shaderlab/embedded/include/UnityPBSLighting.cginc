// The Standard and StandardSpecular models of surface shaders. The first is turned into the second's terms.
#ifndef UNITY_PBS_LIGHTING_INCLUDED
#define UNITY_PBS_LIGHTING_INCLUDED

#include "UnityLightingCommon.cginc"
#include "UnityGBuffer.cginc"
#include "UnityGlobalIllumination.cginc"

#ifndef UNITY_BRDF_PBS
#define UNITY_BRDF_PBS BRDF1_Unity_PBS
#endif

#define UNITY_GLOSSY_ENV_FROM_SURFACE(name, surface, data) \
    Unity_GlossyEnvironmentData name = UnityGlossyEnvironmentSetup(surface.Smoothness, data.worldViewDir, surface.Normal, 0)
#define UNITY_GI(result, surface, data) \
    result = UnityGlobalIllumination(data, surface.Occlusion, surface.Smoothness, surface.Normal)

struct SurfaceOutputStandard {
    float3 Albedo, Normal, Emission;
    float Metallic, Smoothness, Occlusion, Alpha;
};

struct SurfaceOutputStandardSpecular {
    float3 Albedo, Specular, Normal, Emission;
    float Smoothness, Occlusion, Alpha;
};

struct rasterd_physical {
    UnityStandardData data;
    float unreflected;
};

rasterd_physical rasterd_describe(SurfaceOutputStandard surface)
{
    rasterd_physical it = { (float3)0, surface.Occlusion, (float3)0, surface.Smoothness, surface.Normal, 0 };
    it.data.diffuseColor =
        DiffuseAndSpecularFromMetallic(surface.Albedo, surface.Metallic, it.data.specularColor, it.unreflected);
    return it;
}

rasterd_physical rasterd_describe(SurfaceOutputStandardSpecular surface)
{
    rasterd_physical it = { (float3)0, surface.Occlusion, surface.Specular, surface.Smoothness, surface.Normal, 0 };
    it.data.diffuseColor = EnergyConservationBetweenDiffuseAndSpecular(surface.Albedo, surface.Specular, it.unreflected);
    return it;
}

float4 rasterd_shade(rasterd_physical it, float alpha, float3 view, UnityGI gi)
{
    float coverage;
    float3 diffuse = PreMultiplyAlpha(it.data.diffuseColor, alpha, it.unreflected, coverage);
    float4 color = UNITY_BRDF_PBS(diffuse, it.data.specularColor, it.unreflected, it.data.smoothness,
                                  normalize(it.data.normalWorld), view, gi.light, gi.indirect);
    return float4(color.rgb, coverage);
}

#define RASTERD_PHYSICAL_MODEL(model, output) \
    float4 Lighting##model(output surface, float3 view, UnityGI gi) \
    { \
        return rasterd_shade(rasterd_describe(surface), surface.Alpha, view, gi); \
    } \
    void Lighting##model##_GI(output surface, UnityGIInput data, inout UnityGI gi) \
    { \
        UNITY_GI(gi, surface, data); \
    } \
    float4 Lighting##model##_Deferred(output surface, float3 view, UnityGI gi, out float4 diffuse, \
                                      out float4 specular, out float4 normal) \
    { \
        rasterd_physical it = rasterd_describe(surface); \
        UnityStandardDataToGbuffer(it.data, diffuse, specular, normal); \
        return float4(surface.Emission + rasterd_shade(it, 1, view, gi).rgb, 1); \
    }

RASTERD_PHYSICAL_MODEL(Standard, SurfaceOutputStandard)
RASTERD_PHYSICAL_MODEL(StandardSpecular, SurfaceOutputStandardSpecular)

#endif
