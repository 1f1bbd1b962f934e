// Part of UnityCG.cginc: colour spaces, and what is packed in textures.

#ifdef UNITY_COLORSPACE_GAMMA
#define unity_ColorSpaceGrey float4(0.5, 0.5, 0.5, 0.5)
#define unity_ColorSpaceDouble float4(2, 2, 2, 2)
#define unity_ColorSpaceDielectricSpec float4(0.2209163, 0.2209163, 0.2209163, 0.7790837)
#define unity_ColorSpaceLuminance float4(0.22, 0.707, 0.071, 0)
bool IsGammaSpace() { return true; }
#else
#define unity_ColorSpaceGrey float4(0.21404114, 0.21404114, 0.21404114, 0.5)
#define unity_ColorSpaceDouble float4(4.5947938, 4.5947938, 4.5947938, 2)
#define unity_ColorSpaceDielectricSpec float4(0.04, 0.04, 0.04, 0.96)
// The weights of gamma space decoded as if they were a colour, so they do not sum to 1.
#define unity_ColorSpaceLuminance float4(0.03968192, 0.45802179, 0.00609654, 1)
bool IsGammaSpace() { return false; }
#endif

float Luminance(float3 color) { return dot(color, unity_ColorSpaceLuminance.rgb); }
float LinearRgbToLuminance(float3 color) { return dot(color, float3(0.2126729, 0.7151522, 0.0721750)); }

// sRGB, continued above 1 by a plain power.
float GammaToLinearSpaceExact(float value)
{
    return value <= 0.04045 ? value / 12.92 : value < 1 ? pow((value + 0.055) / 1.055, 2.4) : pow(value, 2.2);
}

float LinearToGammaSpaceExact(float value)
{
    if (value <= 0.0031308)
        return 12.92 * max(value, 0);
    return value < 1 ? 1.055 * pow(value, 1 / 2.4) - 0.055 : pow(value, 1 / 2.2);
}

// Ian Taylor's approximations of sRGB.
float3 GammaToLinearSpace(float3 color) { return ((0.305306011 * color + 0.682171111) * color + 0.012522878) * color; }
float3 LinearToGammaSpace(float3 color) { return max(1.055 * pow(max(color, 0), 1 / 2.4) - 0.055, 0); }

// `format` holds a multiplier, alpha's exponent, nothing, and whether alpha counts.
float3 DecodeHDR(float4 texel, float4 format)
{
    float alpha = lerp(1, texel.a, format.w);
    return texel.rgb * format.x * (IsGammaSpace() || format.y == 1 ? alpha : pow(alpha, format.y));
}

float3 DecodeLightmap(float4 texel, float4 format)
{
    return texel.rgb * format.x * (format.y == 0 ? 1 : pow(texel.a, format.y));
}
float3 DecodeLightmap(float4 texel) { return DecodeLightmap(texel, unity_Lightmap_HDR); }
float3 DecodeLightmapRGBM(float4 texel, float4 format) { return DecodeLightmap(texel, format); }
float3 DecodeLightmapDoubleLDR(float4 texel, float4 format) { return texel.rgb * format.x; }
float3 DecodeLightmapDoubleLDR(float4 texel) { return texel.rgb * unity_ColorSpaceDouble.rgb; }
float3 DecodeRealtimeLightmap(float4 texel) { return DecodeLightmap(texel, unity_DynamicLightmap_HDR); }
float3 DecodeDirectionalLightmap(float3 color, float4 direction, float3 normal)
{
    return color * (0.5 + dot(normal, direction.xyz - 0.5)) / max(direction.w, 1e-4);
}

float4 UnityEncodeRGBM(float3 color, float range)
{
    float3 scaled = color / range;
    float multiplier = ceil(255 * max(max(scaled.r, scaled.g), max(scaled.b, 0.02))) / 255;
    return float4(scaled / multiplier, multiplier);
}

// A number from 0 up to 1, as digits in base 255.

float4 EncodeFloatRGBA(float value)
{
    float4 digits = frac(value * float4(1, 255, 65025, 16581375));
    return digits - digits.yzww / 255;
}
float DecodeFloatRGBA(float4 digits) { return dot(digits, 1 / float4(1, 255, 65025, 16581375)); }

float2 EncodeFloatRG(float value)
{
    float2 digits = frac(value * float2(1, 255));
    return float2(digits.x - digits.y / 255, digits.y);
}
float DecodeFloatRG(float2 digits) { return digits.x + digits.y / 255; }

// A normal in view space, by stereographic projection.

float2 EncodeViewNormalStereo(float3 normal) { return 0.5 + 0.5 * normal.xy / (1.7777 * (normal.z + 1)); }
float3 DecodeViewNormalStereo(float4 texel)
{
    float2 projected = 1.7777 * (2 * texel.xy - 1);
    float scale = 2 / (1 + dot(projected, projected));
    return float3(scale * projected, scale - 1);
}

float4 EncodeDepthNormal(float depth, float3 normal)
{
    return float4(EncodeViewNormalStereo(normal), EncodeFloatRG(depth));
}

void DecodeDepthNormal(float4 texel, out float depth, out float3 normal)
{
    normal = DecodeViewNormalStereo(texel);
    depth = DecodeFloatRG(texel.ba);
}

// Normal maps arrive as they were saved, so x is always in red, whatever a function's name says.

float3 UnpackNormalWithScale(float4 texel, float scale)
{
    float2 tilt = scale * (2 * texel.rg - 1);
    return float3(tilt, sqrt(1 - saturate(dot(tilt, tilt))));
}
float3 UnpackNormal(float4 texel) { return UnpackNormalWithScale(texel, 1); }
#define UnpackNormalDXT5nm UnpackNormal
#define UnpackNormalmapRGorAG UnpackNormal

float UnpackHeightmap(float4 texel) { return texel.r; }
float4 PackHeightmap(float height) { return height; }
