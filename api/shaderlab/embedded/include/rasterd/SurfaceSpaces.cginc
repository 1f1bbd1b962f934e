// The varyings of every surface pass, and what the members of Input are made from. The linker drops unread ones.

#define RASTERD_VARYINGS \
    float4 pos : SV_POSITION; \
    float3 world_position : TEXCOORD0; \
    float3 world_tangent : TEXCOORD1; \
    float3 world_bitangent : TEXCOORD2; \
    float3 world_normal : TEXCOORD3; \
    float4 screen_position : TEXCOORD4; \
    float3 ambient_light : TEXCOORD5; \
    float2 lightmap_uv : TEXCOORD6;

float3 rasterd_view(float3 position) { return normalize(UnityWorldSpaceViewDir(position)); }
float3 rasterd_light(float3 position)
{
#ifdef USING_DIRECTIONAL_LIGHT
    return _WorldSpaceLightPos0.xyz;
#else
    return normalize(UnityWorldSpaceLightDir(position));
#endif
}

float3 rasterd_input_normal() { return rasterd_frame[2]; }

float3 rasterd_input_direction(float3 direction)
{
    return rasterd_is_mapped ? normalize(mul(rasterd_frame, direction)) : direction;
}

// With a normal map, WorldReflectionVector does the reflecting.
float3 rasterd_input_reflection(float3 position)
{
    return rasterd_is_mapped ? -rasterd_view(position) : reflect(-rasterd_view(position), rasterd_frame[2]);
}
