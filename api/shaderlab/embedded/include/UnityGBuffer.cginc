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

// For layers that are added up in the G-buffer. The normal's alpha is no quantity.
void UnityStandardDataApplyWeightToGbuffer(inout float4 diffuse, inout float4 specular, inout float4 normal, float weight)
{
    diffuse *= weight;
    specular *= weight;
    normal.rgb *= weight;
}

#endif
