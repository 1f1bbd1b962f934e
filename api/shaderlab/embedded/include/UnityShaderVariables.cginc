// What the engine binds by name. Those with an initializer, and those that it does not know, are constant.
#ifndef UNITY_SHADER_VARIABLES_INCLUDED
#define UNITY_SHADER_VARIABLES_INCLUDED

#include "HLSLSupport.cginc"

#if defined(DIRECTIONAL) || defined(DIRECTIONAL_COOKIE)
#define USING_DIRECTIONAL_LIGHT
#endif
#if defined(USING_DIRECTIONAL_LIGHT) || defined(POINT) || defined(POINT_COOKIE) || defined(SPOT)
#define USING_LIGHT_MULTI_COMPILE
#endif

#define RASTERD_IDENTITY float4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)

float4 _Time, _SinTime, _CosTime, unity_DeltaTime;

float3 _WorldSpaceCameraPos;
float4 _ProjectionParams, _ScreenParams, _ZBufferParams, unity_OrthoParams, unity_CameraWorldClipPlanes[6];
float4x4 unity_CameraProjection, unity_CameraInvProjection, unity_WorldToCamera, unity_CameraToWorld;
float4x4 unity_MatrixV, unity_MatrixInvV, unity_MatrixVP, glstate_matrix_projection;

float4x4 unity_ObjectToWorld, unity_WorldToObject;
float4x4 unity_MatrixMVP, unity_MatrixMV, unity_MatrixTMV, unity_MatrixITMV;
float4 unity_WorldTransformParams, unity_LODFade;

float4 _WorldSpaceLightPos0, _LightPositionRange, _LightProjectionParams, _LightShadowData;
float4 unity_4LightPosX0, unity_4LightPosY0, unity_4LightPosZ0, unity_4LightAtten0;
float4 unity_LightColor[8], unity_LightPosition[8], unity_LightAtten[8], unity_SpotDirection[8];
float4 unity_SHAr, unity_SHAg, unity_SHAb, unity_SHBr, unity_SHBg, unity_SHBb, unity_SHC;
float4 glstate_lightmodel_ambient, unity_AmbientSky, unity_AmbientEquator, unity_AmbientGround;
float4 unity_FogColor, unity_FogParams, unity_FogStart, unity_FogEnd, unity_FogDensity;

UNITY_DECLARE_TEX2D(unity_Lightmap);
float4 unity_LightmapST = float4(1, 1, 0, 0), unity_Lightmap_HDR;
UNITY_DECLARE_TEXCUBE(unity_SpecCube0);
float4 unity_SpecCube0_HDR = float4(1, 1, 0, 0);

// Parts of Unity that we do not have, with the values that say so.
float4 unity_SpecCube0_BoxMax, unity_SpecCube0_BoxMin = float4(0, 0, 0, 1), unity_SpecCube0_ProbePosition;
UNITY_DECLARE_TEXCUBE_NOSAMPLER(unity_SpecCube1);
float4 unity_SpecCube1_BoxMax, unity_SpecCube1_BoxMin, unity_SpecCube1_ProbePosition, unity_SpecCube1_HDR;
UNITY_DECLARE_TEX2D_NOSAMPLER(unity_LightmapInd);
UNITY_DECLARE_TEX2D(unity_DynamicLightmap);
float4 unity_DynamicLightmapST, unity_DynamicLightmap_HDR, unity_IndirectSpecColor, unity_ShadowColor;
float4 unity_OcclusionMaskSelector, unity_ProbesOcclusion = 1, unity_ProbeVolumeParams, unity_RenderingLayer;
float4 unity_LightShadowBias, unity_ShadowFadeCenterAndType, _LightSplitsNear, _LightSplitsFar;
float4 unity_ShadowSplitSpheres[4], unity_ShadowSplitSqRadii;
float4x4 unity_WorldToShadow[4];
int unity_StereoEyeIndex;

#define UNITY_MATRIX_M unity_ObjectToWorld
#define UNITY_MATRIX_V unity_MatrixV
#define UNITY_MATRIX_I_V unity_MatrixInvV
#define UNITY_MATRIX_P glstate_matrix_projection
#define UNITY_MATRIX_VP unity_MatrixVP
#define UNITY_MATRIX_MV unity_MatrixMV
#define UNITY_MATRIX_MVP unity_MatrixMVP
#define UNITY_MATRIX_T_MV unity_MatrixTMV
#define UNITY_MATRIX_IT_MV unity_MatrixITMV
// The share of ambient light that the scene's occlusion lets through. It is 1 in a vertex function.
#ifdef RASTERD_OCCLUSION
#define RASTERD_OPENNESS rasterd_openness()
#define UNITY_LIGHTMODEL_AMBIENT (2 * float4(RASTERD_OPENNESS.xxx, 1) * glstate_lightmodel_ambient)
#else
#define RASTERD_OPENNESS 1
#define UNITY_LIGHTMODEL_AMBIENT (2 * glstate_lightmodel_ambient)
#endif

// Older names, which Unity rewrites when it imports a shader.
#define _Object2World unity_ObjectToWorld
#define _World2Object unity_WorldToObject
#define _LightMatrix0 unity_WorldToLight
#define _CameraToWorld unity_CameraToWorld
#define unity_World2Shadow unity_WorldToShadow
#define glstate_matrix_mvp unity_MatrixMVP
#define glstate_matrix_modelview0 unity_MatrixMV
#define glstate_matrix_transpose_modelview0 unity_MatrixTMV
#define glstate_matrix_invtrans_modelview0 unity_MatrixITMV
#define UNITY_MATRIX_TEXTURE0 RASTERD_IDENTITY
#define UNITY_MATRIX_TEXTURE1 RASTERD_IDENTITY
#define UNITY_MATRIX_TEXTURE2 RASTERD_IDENTITY
#define UNITY_MATRIX_TEXTURE3 RASTERD_IDENTITY
float4 unity_Scale = 1;

#include "UnityShaderUtilities.cginc"

#endif
