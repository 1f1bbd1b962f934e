// Mesh structs, and conversions between spaces. Colours, lights and fog are in the parts that it includes.
#ifndef UNITY_CG_INCLUDED
#define UNITY_CG_INCLUDED

#include "UnityShaderVariables.cginc"
#include "UnityInstancing.cginc"

#define UNITY_PI 3.14159265359
#define UNITY_TWO_PI 6.28318530718
#define UNITY_FOUR_PI 12.56637061436
#define UNITY_HALF_PI 1.57079632679
#define UNITY_INV_PI 0.31830988618
#define UNITY_INV_TWO_PI 0.15915494309
#define UNITY_INV_FOUR_PI 0.07957747155
#define UNITY_INV_HALF_PI 0.63661977237
#define UNITY_HALF_MIN 6.103515625e-5

struct appdata_base {
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 texcoord : TEXCOORD0;
};

struct appdata_tan {
    float4 vertex : POSITION;
    float4 tangent : TANGENT;
    float3 normal : NORMAL;
    float4 texcoord : TEXCOORD0;
};

struct appdata_full {
    float4 vertex : POSITION;
    float4 tangent : TANGENT;
    float3 normal : NORMAL;
    float4 texcoord : TEXCOORD0;
    float4 texcoord1 : TEXCOORD1;
    float4 texcoord2 : TEXCOORD2;
    float4 texcoord3 : TEXCOORD3;
    float4 color : COLOR;
};

struct appdata_img {
    float4 vertex : POSITION;
    float2 texcoord : TEXCOORD0;
};

struct v2f_img {
    float4 pos : SV_POSITION;
    float2 uv : TEXCOORD0;
};

v2f_img vert_img(appdata_img corner)
{
    v2f_img result = { UnityObjectToClipPos(corner.vertex), corner.texcoord };
    return result;
}

#define TRANSFORM_TEX(uv, name) (uv.xy * name##_ST.xy + name##_ST.zw)
#define TRANSFORM_UV(index) v.texcoord.xy
float2 MultiplyUV(float4x4 transform, float2 uv) { return mul(transform, float4(uv, 0, 0)).xy; }

// Points and directions.

float4 UnityWorldToClipPos(float3 position) { return mul(unity_MatrixVP, float4(position, 1)); }
float4 UnityViewToClipPos(float3 position) { return mul(glstate_matrix_projection, float4(position, 1)); }
float3 UnityWorldToViewPos(float3 position) { return mul(unity_MatrixV, float4(position, 1)).xyz; }
float3 UnityObjectToViewPos(float3 position) { return mul(unity_MatrixMV, float4(position, 1)).xyz; }
float3 UnityObjectToViewPos(float4 position) { return UnityObjectToViewPos(position.xyz); }
float3 UnityObjectToWorldDir(float3 direction) { return normalize(mul((float3x3)unity_ObjectToWorld, direction)); }
float3 UnityWorldToObjectDir(float3 direction) { return normalize(mul((float3x3)unity_WorldToObject, direction)); }
float3 UnityObjectToWorldNormal(float3 normal) { return normalize(mul(normal, (float3x3)unity_WorldToObject)); }
float2 TransformViewToProjection(float2 offset) { return mul((float2x2)glstate_matrix_projection, offset); }
float3 TransformViewToProjection(float3 offset) { return mul((float3x3)glstate_matrix_projection, offset); }

// These lead to the camera or to the light, and are not normalized.

#if defined(USING_DIRECTIONAL_LIGHT)
#define RASTERD_LIGHT_W 0
#elif defined(USING_LIGHT_MULTI_COMPILE)
#define RASTERD_LIGHT_W 1
#else
#define RASTERD_LIGHT_W _WorldSpaceLightPos0.w
#endif

float3 UnityWorldSpaceViewDir(float3 position) { return _WorldSpaceCameraPos.xyz - position; }
float3 WorldSpaceViewDir(float4 vertex) { return UnityWorldSpaceViewDir(mul(unity_ObjectToWorld, vertex).xyz); }
float3 ObjSpaceViewDir(float4 vertex)
{
    return mul(unity_WorldToObject, float4(_WorldSpaceCameraPos.xyz, 1)).xyz - vertex.xyz;
}

float3 rasterd_toward_light(float3 light, float3 position) { return RASTERD_LIGHT_W ? light - position : light; }
float3 UnityWorldSpaceLightDir(float3 position) { return rasterd_toward_light(_WorldSpaceLightPos0.xyz, position); }
float3 WorldSpaceLightDir(float4 vertex) { return UnityWorldSpaceLightDir(mul(unity_ObjectToWorld, vertex).xyz); }
float3 ObjSpaceLightDir(float4 vertex)
{
    return rasterd_toward_light(mul(unity_WorldToObject, _WorldSpaceLightPos0).xyz, vertex.xyz);
}

#define SCALED_NORMAL v.normal
#define TANGENT_SPACE_ROTATION \
    float3 binormal = v.tangent.w * cross(normalize(v.normal), normalize(v.tangent.xyz)); \
    float3x3 rotation = float3x3(v.tangent.xyz, binormal, v.normal)

// For copies of the code that Unity generates from a surface shader.
#define UNITY_EXTRACT_TBN(input) \
    float3 _unity_tbn_0 = input.tSpace0.xyz, _unity_tbn_1 = input.tSpace1.xyz, _unity_tbn_2 = input.tSpace2.xyz

float2 ParallaxOffset(float height, float scale, float3 view)
{
    float3 along = normalize(view);
    return (height - 0.5) * scale * along.xy / (along.z + 0.42);
}

// The screen. Dividing xy by w gives 0 to 1, from the bottom left.

float4 ComputeGrabScreenPos(float4 position) { return float4(0.5 * (position.xy + position.w), position.zw); }
float4 ComputeScreenPos(float4 position)
{
    return ComputeGrabScreenPos(position * float4(1, _ProjectionParams.x, 1, 1));
}
#define ComputeNonStereoScreenPos ComputeScreenPos
#define TransformStereoScreenSpaceTex(uv, w) (uv)
#define UnityStereoTransformScreenSpaceTex(uv) (uv)
#define UnityStereoScreenSpaceUVAdjust(uv, scale_and_offset) (uv)
#define UnityStereoClamp(uv, scale_and_offset) (uv)

float4 UnityPixelSnap(float4 position)
{
    float2 pixels = 0.5 * _ScreenParams.xy;
    return float4(round(position.xy / position.w * pixels) / pixels * position.w, position.zw);
}

// Depth.

float Linear01Depth(float depth) { return 1 / (depth * _ZBufferParams.x + _ZBufferParams.y); }
float LinearEyeDepth(float depth) { return 1 / (depth * _ZBufferParams.z + _ZBufferParams.w); }
#define DECODE_EYEDEPTH(depth) LinearEyeDepth(depth)
#define COMPUTE_EYEDEPTH(result) result = -UnityObjectToViewPos(v.vertex).z
#define COMPUTE_DEPTH_01 (-UnityObjectToViewPos(v.vertex).z * _ProjectionParams.w)
#define COMPUTE_VIEW_NORMAL normalize(mul((float3x3)unity_MatrixITMV, v.normal))
#define UNITY_TRANSFER_DEPTH(result)
#define UNITY_OUTPUT_DEPTH(depth) return 0

// Shadow casters. The renderer applies the bias, and takes a point light's distance from the depth.

float4 UnityApplyLinearShadowBias(float4 position) { return position; }
float4 UnityClipSpaceShadowCasterPos(float4 vertex, float3 normal) { return UnityObjectToClipPos(vertex); }
float4 UnityClipSpaceShadowCasterPos(float3 vertex, float3 normal) { return UnityObjectToClipPos(vertex); }
float4 UnityEncodeCubeShadowDepth(float depth) { return depth; }
float UnityDecodeCubeShadowDepth(float4 texel) { return texel.r; }
#define SHADOWS_CUBE_IN_DEPTH_TEX 1
#define V2F_SHADOW_CASTER_NOPOS
#define V2F_SHADOW_CASTER_NOPOS_IS_EMPTY
#define V2F_SHADOW_CASTER float4 pos : SV_POSITION
#define TRANSFER_SHADOW_CASTER_NOPOS(result, position) position = UnityObjectToClipPos(v.vertex);
#define TRANSFER_SHADOW_CASTER_NOPOS_LEGACY TRANSFER_SHADOW_CASTER_NOPOS
#define TRANSFER_SHADOW_CASTER(result) TRANSFER_SHADOW_CASTER_NOPOS(result, result.pos)
#define TRANSFER_SHADOW_CASTER_NORMALOFFSET TRANSFER_SHADOW_CASTER
#define SHADOW_CASTER_FRAGMENT(input) return 0;

#define UNITY_OPAQUE_ALPHA(alpha) alpha = 1.0

// An object has one level of detail, so nothing fades.
#define UNITY_DITHER_CROSSFADE_COORDS
#define UNITY_DITHER_CROSSFADE_COORDS_IDX(index)
#define UNITY_TRANSFER_DITHER_CROSSFADE(result, vertex)
#define UNITY_TRANSFER_DITHER_CROSSFADE_HPOS(result, position)
#define UNITY_APPLY_DITHER_CROSSFADE(pixel)
void UnityApplyDitherCrossFade(float2 pixel) {}

#include "rasterd/Encodings.cginc"
#include "rasterd/Lights.cginc"
#include "rasterd/Fog.cginc"

#endif
