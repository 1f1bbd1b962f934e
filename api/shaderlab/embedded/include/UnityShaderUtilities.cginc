#ifndef UNITY_SHADER_UTILITIES_INCLUDED
#define UNITY_SHADER_UTILITIES_INCLUDED

#include "UnityShaderVariables.cginc"

// The compiler knows this product, and leaves it to the renderer's own faster path.
float4 UnityObjectToClipPos(float3 position) { return mul(unity_MatrixMVP, float4(position, 1)); }
float4 UnityObjectToClipPos(float4 position) { return UnityObjectToClipPos(position.xyz); }
#define UnityObjectToClipPosODS UnityObjectToClipPos

#endif
