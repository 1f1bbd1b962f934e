// The attenuation, cookie and shadow of a forward pass's light.
#ifndef AUTOLIGHT_INCLUDED
#define AUTOLIGHT_INCLUDED

#include "UnityCG.cginc"
#include "UnityShadowLibrary.cginc"

// The renderer looks the shadow up by itself. _ShadowCoord is there for shaders that name it.
#if defined(SHADOWS_SCREEN) || (defined(SHADOWS_DEPTH) && defined(SPOT)) || defined(SHADOWS_CUBE)
#define SHADOW_COORDS(index) float4 _ShadowCoord : TEXCOORD##index;
#define SHADOW_ATTENUATION(input) rasterd_shadow()
#else
#define SHADOW_COORDS(index)
#define SHADOW_ATTENUATION(input) 1.0
#endif

#ifdef SHADOWS_SCREEN
sampler2D _ShadowMapTexture;
#define TRANSFER_SHADOW(result) result._ShadowCoord = ComputeScreenPos(result.pos);
float unitySampleShadow(float4 place) { return rasterd_shadow(); }
#else
#define TRANSFER_SHADOW(result)
#endif

#define UNITY_SHADOW_COORDS(index) SHADOW_COORDS(index)
#define UNITY_TRANSFER_SHADOW(result, lightmap_uv) TRANSFER_SHADOW(result)
#define TRANSFER_SHADOW_WPOS(result, position) TRANSFER_SHADOW(result)
#define UNITY_SHADOW_ATTENUATION(input, position) SHADOW_ATTENUATION(input)
#define READ_SHADOW_COORDS(input) 0
#define UNITY_READ_SHADOW_COORDS(input) 0
float UnityComputeForwardShadows(float2 lightmap_uv, float3 position, float4 screen) { return SHADOW_ATTENUATION(0); }

// Each kind of light has its own space, in which its range is 1.
#if defined(POINT)
sampler2D _LightTexture0;
#define RASTERD_LIGHT_COORD float3
float rasterd_attenuation(float3 place) { return tex2Dlod(_LightTexture0, float4(dot(place, place).xx, 0, 0)).r; }

#elif defined(SPOT)
sampler2D _LightTexture0, _LightTextureB0;
#define RASTERD_LIGHT_COORD float4
float UnitySpotCookie(float4 place) { return tex2D(_LightTexture0, 0.5 + place.xy / place.w).a; }
float UnitySpotAttenuate(float3 place) { return tex2Dlod(_LightTextureB0, float4(dot(place, place).xx, 0, 0)).r; }
float rasterd_attenuation(float4 place)
{
    return place.z > 0 ? UnitySpotCookie(place) * UnitySpotAttenuate(place.xyz) : 0;
}

#elif defined(POINT_COOKIE)
samplerCUBE _LightTexture0;
sampler2D _LightTextureB0;
#define RASTERD_LIGHT_COORD float3
float rasterd_attenuation(float3 place)
{
    return texCUBE(_LightTexture0, place).a * tex2Dlod(_LightTextureB0, float4(dot(place, place).xx, 0, 0)).r;
}

#elif defined(DIRECTIONAL_COOKIE)
sampler2D _LightTexture0;
#define RASTERD_LIGHT_COORD float2
float rasterd_attenuation(float2 place) { return tex2D(_LightTexture0, place).a; }
#endif

#ifdef RASTERD_LIGHT_COORD
float4x4 unity_WorldToLight;
#define DECLARE_LIGHT_COORD(input, position) \
    RASTERD_LIGHT_COORD lightCoord = (RASTERD_LIGHT_COORD)mul(unity_WorldToLight, float4((position).xyz, 1))
#define DECLARE_LIGHT_COORDS(index) RASTERD_LIGHT_COORD _LightCoord : TEXCOORD##index;
#define COMPUTE_LIGHT_COORDS(result) \
    result._LightCoord = (RASTERD_LIGHT_COORD)mul(unity_WorldToLight, mul(unity_ObjectToWorld, v.vertex));
#define LIGHT_ATTENUATION(input) (rasterd_attenuation(input._LightCoord) * SHADOW_ATTENUATION(input))
#define UNITY_LIGHT_ATTENUATION(name, input, position) \
    float name = SHADOW_ATTENUATION(input) * \
                 rasterd_attenuation((RASTERD_LIGHT_COORD)mul(unity_WorldToLight, float4((position).xyz, 1)));
#else
#define DECLARE_LIGHT_COORDS(index)
#define COMPUTE_LIGHT_COORDS(result)
#define LIGHT_ATTENUATION(input) SHADOW_ATTENUATION(input)
#define UNITY_LIGHT_ATTENUATION(name, input, position) float name = SHADOW_ATTENUATION(input);
#endif

#define LIGHTING_COORDS(light_index, shadow_index) DECLARE_LIGHT_COORDS(light_index) SHADOW_COORDS(shadow_index)
#define TRANSFER_VERTEX_TO_FRAGMENT(result) COMPUTE_LIGHT_COORDS(result) TRANSFER_SHADOW(result)
#define UNITY_LIGHTING_COORDS LIGHTING_COORDS
#define UNITY_TRANSFER_LIGHTING(result, lightmap_uv) TRANSFER_VERTEX_TO_FRAGMENT(result)

#endif
