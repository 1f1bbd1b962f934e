// Part of UnityCG.cginc. Fog is worked out for each fragment, from clip z as Unity does on OpenGL.

#define UNITY_Z_0_FAR_FROM_CLIPSPACE(z) (z)

// How much of a colour is left at a distance, before it is clamped.
float rasterd_fog_factor(float range)
{
#if defined(FOG_LINEAR)
    return range * unity_FogParams.z + unity_FogParams.w;
#elif defined(FOG_EXP)
    return exp2(-range * unity_FogParams.y);
#elif defined(FOG_EXP2)
    float thickness = range * unity_FogParams.x;
    return exp2(-thickness * thickness);
#else
    return 0;
#endif
}

#define UNITY_CALC_FOG_FACTOR_RAW(range) float unityFogFactor = rasterd_fog_factor(range)
#define UNITY_CALC_FOG_FACTOR(z) UNITY_CALC_FOG_FACTOR_RAW(z)
#define UNITY_FOG_COORDS_PACKED(index, type) type fogCoord : TEXCOORD##index;
#define UNITY_FOG_LERP_COLOR(color, fog, factor) color.rgb = lerp((fog).rgb, (color).rgb, saturate(factor))

#if defined(FOG_LINEAR) || defined(FOG_EXP) || defined(FOG_EXP2)
#define UNITY_FOG_COORDS(index) UNITY_FOG_COORDS_PACKED(index, float1)
#define UNITY_TRANSFER_FOG(result, position) result.fogCoord.x = (position).z
#define UNITY_APPLY_FOG_COLOR(place, color, fog) UNITY_CALC_FOG_FACTOR((place).x); UNITY_FOG_LERP_COLOR(color, fog, unityFogFactor)
#define UNITY_EXTRACT_FOG(input) float _unity_fogCoord = input.fogCoord
#else
#define UNITY_FOG_COORDS(index)
#define UNITY_TRANSFER_FOG(result, position)
#define UNITY_APPLY_FOG_COLOR(place, color, fog)
#define UNITY_EXTRACT_FOG(input)
#endif

// The base pass has added the fog's own colour already.
#ifdef UNITY_PASS_FORWARDADD
#define UNITY_APPLY_FOG(place, color) UNITY_APPLY_FOG_COLOR(place, color, float4(0, 0, 0, 0))
#else
#define UNITY_APPLY_FOG(place, color) UNITY_APPLY_FOG_COLOR(place, color, unity_FogColor)
#endif
