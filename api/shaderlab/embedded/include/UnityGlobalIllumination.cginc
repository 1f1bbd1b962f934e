// Gathers the light that reaches a point: the pass's own, the harmonics or a lightmap, and the environment.
#ifndef UNITY_GLOBAL_ILLUMINATION_INCLUDED
#define UNITY_GLOBAL_ILLUMINATION_INCLUDED

#include "UnityImageBasedLighting.cginc"
#include "UnityStandardUtils.cginc"
#include "UnityShadowLibrary.cginc"

void ResetUnityLight(out UnityLight light)
{
    light = (UnityLight)0;
    light.dir.y = 1;
}

void ResetUnityGI(out UnityGI gi)
{
    gi = (UnityGI)0;
    ResetUnityLight(gi.light);
}

UnityGI UnityGI_Base(UnityGIInput data, float occlusion, float3 normal)
{
    UnityGI gi = (UnityGI)0;
    gi.light = data.light;
    gi.light.color *= data.atten;
#if UNITY_SHOULD_SAMPLE_SH
    gi.indirect.diffuse += occlusion * ShadeSHPerPixel(normal, data.ambient, data.worldPos);
#endif
#ifdef LIGHTMAP_ON
    gi.indirect.diffuse += occlusion * DecodeLightmap(UNITY_SAMPLE_TEX2D(unity_Lightmap, data.lightmapUV.xy));
#endif
    return gi;
}

float3 UnityGI_IndirectSpecular(UnityGIInput data, float occlusion, Unity_GlossyEnvironmentData lobe)
{
#ifdef _GLOSSYREFLECTIONS_OFF
    return occlusion * unity_IndirectSpecColor.rgb;
#else
    return RASTERD_OPENNESS * occlusion * Unity_GlossyEnvironment(UNITY_PASS_TEXCUBE(unity_SpecCube0), data.probeHDR[0], lobe);
#endif
}

float3 UnityGI_IndirectSpecular(UnityGIInput data, float occlusion, float3 normal, Unity_GlossyEnvironmentData lobe)
{
    return UnityGI_IndirectSpecular(data, occlusion, lobe);
}

UnityGI UnityGlobalIllumination(UnityGIInput data, float occlusion, float3 normal)
{
    return UnityGI_Base(data, occlusion, normal);
}

UnityGI UnityGlobalIllumination(UnityGIInput data, float occlusion, float3 normal, Unity_GlossyEnvironmentData lobe)
{
    UnityGI gi = UnityGI_Base(data, occlusion, normal);
    gi.indirect.specular = UnityGI_IndirectSpecular(data, occlusion, lobe);
    return gi;
}

UnityGI UnityGlobalIllumination(UnityGIInput data, float occlusion, float smoothness, float3 normal,
                                bool reflects = true)
{
    UnityGI gi = UnityGI_Base(data, occlusion, normal);
    if (reflects)
        gi.indirect.specular = UnityGI_IndirectSpecular(
            data, occlusion, UnityGlossyEnvironmentSetup(smoothness, data.worldViewDir, normal, 0));
    return gi;
}

#endif
