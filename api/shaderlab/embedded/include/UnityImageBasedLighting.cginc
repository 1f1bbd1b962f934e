// Reflections of the environment, whose mip levels are blurred for rising roughness.
#ifndef UNITY_IMAGE_BASED_LIGHTING_INCLUDED
#define UNITY_IMAGE_BASED_LIGHTING_INCLUDED

#include "UnityStandardBRDF.cginc"

struct Unity_GlossyEnvironmentData {
    float roughness; // perceptual
    float3 reflUVW;
};

Unity_GlossyEnvironmentData UnityGlossyEnvironmentSetup(float smoothness, float3 view, float3 normal, float3 specular)
{
    Unity_GlossyEnvironmentData lobe = { 1 - smoothness, reflect(-view, normal) };
    return lobe;
}

float perceptualRoughnessToMipmapLevel(float perceptual) { return perceptual * UNITY_SPECCUBE_LOD_STEPS; }
float mipmapLevelToPerceptualRoughness(float level) { return level / UNITY_SPECCUBE_LOD_STEPS; }

float3 Unity_GlossyEnvironment(UNITY_ARGS_TEXCUBE(surroundings), float4 format, Unity_GlossyEnvironmentData lobe)
{
    float level = perceptualRoughnessToMipmapLevel(lobe.roughness * (1.7 - 0.7 * lobe.roughness));
    return DecodeHDR(UNITY_SAMPLE_TEXCUBE_LOD(surroundings, lobe.reflUVW, level), format);
}

float3 Unity_GlossyEnvironment(UNITY_ARGS_TEXCUBE(surroundings), float4 format, float3 direction, float perceptual)
{
    Unity_GlossyEnvironmentData lobe = { perceptual, direction };
    return Unity_GlossyEnvironment(UNITY_PASS_TEXCUBE(surroundings), format, lobe);
}

#endif
