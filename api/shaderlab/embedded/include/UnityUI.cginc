#ifndef UNITY_UI_INCLUDED
#define UNITY_UI_INCLUDED

// 1 inside a rectangle, given as its two corners, and otherwise 0.
float UnityGet2DClipping(float2 position, float4 corners)
{
    return all(position >= corners.xy) && all(position <= corners.zw);
}

float4 UnityGetUIDiffuseColor(float2 uv, sampler2D colors, sampler2D alphas, float4 added)
{
    return float4(tex2D(colors, uv).rgb + added.rgb, tex2D(alphas, uv).r + added.a);
}

float3 UIGammaToLinear(float3 color) { return color <= 0.04045 ? color / 12.92 : pow((color + 0.055) / 1.055, 2.4); }

#endif
