#ifndef UNITY_GBUFFER_INCLUDED
#define UNITY_GBUFFER_INCLUDED

struct UnityStandardData {
    float3 diffuseColor;
    float occlusion;
    float3 specularColor;
    float smoothness;
    float3 normalWorld;
};

void UnityStandardDataToGbuffer(UnityStandardData data, out float4 diffuse, out float4 specular, out float4 normal)
{
    diffuse = float4(data.diffuseColor, data.occlusion);
    specular = float4(data.specularColor, data.smoothness);
    normal = float4(0.5 + 0.5 * data.normalWorld, 1);
}

UnityStandardData UnityStandardDataFromGbuffer(float4 diffuse, float4 specular, float4 normal)
{
    UnityStandardData data = { diffuse.rgb, diffuse.a, specular.rgb, specular.a, normalize(2 * normal.xyz - 1) };
    return data;
}

#endif
