// Macros that hide the differences between platforms, of which we have one: desktop OpenGL Core.
#ifndef HLSL_SUPPORT_INCLUDED
#define HLSL_SUPPORT_INCLUDED

#define UNITY_COMPILER_HLSL 1
#define UNITY_COMPILER_HLSLCC 1
#define UNITY_SEPARATE_TEXTURE_SAMPLER 1
#define UNITY_NO_DXT5nm 1 // normal maps are plain RGB
#define UNITY_NEAR_CLIP_VALUE (-1.0)
#define UNITY_ATTEN_CHANNEL r

#define UNITY_BRANCH [branch]
#define UNITY_FLATTEN [flatten]
#define UNITY_LOOP [loop]
#define UNITY_UNROLL [unroll]
#define UNITY_UNROLLX(count) [unroll(count)]
#define UNITY_FASTOPT

#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define UNITY_INITIALIZE_OUTPUT(type, name) name = (type)0;
#define UNITY_POSITION(name) float4 name : SV_POSITION
#define UNITY_VPOS_TYPE float4
#define UNITY_PROJ_COORD(coordinates) coordinates

#define samplerRECT sampler2D
#define texRECT tex2D
#define texRECTproj tex2Dproj
#define texRECTlod tex2Dlod
#define texRECTbias tex2Dbias
#define sampler3D_float sampler3D
#define sampler3D_half sampler3D
#define Texture2D_float Texture2D
#define Texture2D_half Texture2D
#define TextureCube_float TextureCube
#define TextureCube_half TextureCube

#define UNITY_DECLARE_TEX2D_NOSAMPLER(name) Texture2D name
#define UNITY_DECLARE_TEX2D(name) Texture2D name; SamplerState sampler##name
#define UNITY_DECLARE_TEX2D_HALF(name) UNITY_DECLARE_TEX2D(name)
#define UNITY_DECLARE_TEX2D_FLOAT(name) UNITY_DECLARE_TEX2D(name)
#define UNITY_DECLARE_TEX2D_NOSAMPLER_HALF(name) Texture2D name
#define UNITY_DECLARE_TEX2D_NOSAMPLER_FLOAT(name) Texture2D name
#define UNITY_SAMPLE_TEX2D_SAMPLER(name, other, uv) name.Sample(sampler##other, uv)
#define UNITY_SAMPLE_TEX2D_SAMPLER_LOD(name, other, uv, level) name.SampleLevel(sampler##other, uv, level)
#define UNITY_SAMPLE_TEX2D(name, uv) name.Sample(sampler##name, uv)
#define UNITY_SAMPLE_TEX2D_LOD(name, uv, level) name.SampleLevel(sampler##name, uv, level)
#define UNITY_SAMPLE_1CHANNEL(name, uv) tex2D(name, uv).a
#define UNITY_ALPHA_CHANNEL a

#define UNITY_DECLARE_TEXCUBE_NOSAMPLER(name) TextureCube name
#define UNITY_DECLARE_TEXCUBE(name) TextureCube name; SamplerState sampler##name
#define UNITY_ARGS_TEXCUBE(name) TextureCube name, SamplerState sampler##name
#define UNITY_PASS_TEXCUBE(name) name, sampler##name
#define UNITY_PASS_TEXCUBE_SAMPLER(name, other) name, sampler##other
#define UNITY_SAMPLE_TEXCUBE_SAMPLER(name, other, direction) name.Sample(sampler##other, direction)
#define UNITY_SAMPLE_TEXCUBE_SAMPLER_LOD(name, other, direction, level) name.SampleLevel(sampler##other, direction, level)
#define UNITY_SAMPLE_TEXCUBE(name, direction) name.Sample(sampler##name, direction)
#define UNITY_SAMPLE_TEXCUBE_LOD(name, direction, level) name.SampleLevel(sampler##name, direction, level)

// We have no such textures, but with these the compiler can say so by name.
#define UNITY_DECLARE_TEX3D(name) Texture3D name; SamplerState sampler##name
#define UNITY_DECLARE_TEX3D_FLOAT(name) UNITY_DECLARE_TEX3D(name)
#define UNITY_DECLARE_TEX2DARRAY_NOSAMPLER(name) Texture2DArray name
#define UNITY_DECLARE_TEX2DARRAY(name) Texture2DArray name; SamplerState sampler##name
#define UNITY_DECLARE_TEXCUBEARRAY(name) TextureCubeArray name; SamplerState sampler##name
#define UNITY_DECLARE_DEPTH_TEXTURE_MS(name) Texture2DMS<float> name
#define UNITY_SAMPLE_TEX3D(name, place) name.Sample(sampler##name, place)
#define UNITY_SAMPLE_TEX3D_SAMPLER(name, other, place) name.Sample(sampler##other, place)
#define UNITY_SAMPLE_TEX3D_LOD(name, place, level) name.SampleLevel(sampler##name, place, level)
#define UNITY_SAMPLE_TEX2DARRAY(name, place) name.Sample(sampler##name, place)
#define UNITY_SAMPLE_TEX2DARRAY_SAMPLER(name, other, place) name.Sample(sampler##other, place)
#define UNITY_SAMPLE_TEX2DARRAY_LOD(name, place, level) name.SampleLevel(sampler##name, place, level)
#define UNITY_SAMPLE_TEXCUBEARRAY(name, place) name.Sample(sampler##name, place)
#define UNITY_SAMPLE_TEXCUBEARRAY_LOD(name, place, level) name.SampleLevel(sampler##name, place, level)

#define UNITY_DECLARE_SCREENSPACE_TEXTURE(name) sampler2D name;
#define UNITY_SAMPLE_SCREENSPACE_TEXTURE(name, uv) tex2D(name, uv)
#define UNITY_DECLARE_DEPTH_TEXTURE(name) sampler2D name
#define SAMPLE_RAW_DEPTH_TEXTURE(name, uv) tex2D(name, uv)
#define SAMPLE_RAW_DEPTH_TEXTURE_PROJ(name, place) tex2Dproj(name, place)
#define SAMPLE_RAW_DEPTH_TEXTURE_LOD(name, place) tex2Dlod(name, place)
#define SAMPLE_DEPTH_TEXTURE(name, uv) (tex2D(name, uv).r)
#define SAMPLE_DEPTH_TEXTURE_PROJ(name, place) (tex2Dproj(name, place).r)
#define SAMPLE_DEPTH_TEXTURE_LOD(name, place) (tex2Dlod(name, place).r)
#define SAMPLE_DEPTH_CUBE_TEXTURE(name, direction) (texCUBE(name, direction).r)
#define UNITY_SAMPLE_DEPTH(texel) (texel).r

// A depth texture of the shader's own. The lights' shadows come from AutoLight.cginc.
#define UNITY_DECLARE_SHADOWMAP(name) sampler2D name
#define UNITY_SAMPLE_SHADOW(name, place) step((place).z, tex2Dlod(name, float4((place).xy, 0, 0)).r)
#define UNITY_SAMPLE_SHADOW_PROJ(name, place) UNITY_SAMPLE_SHADOW(name, (place).xyz / (place).w)

#endif
