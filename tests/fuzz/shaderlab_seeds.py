"""Shaders that between them use every part of ShaderLab."""

PROPERTIES = """
[HDR] _Color ("Colour", Color) = (1, 0.5, 0, 1) [Gamma] _Cut ("Cut", Range(0, 1)) = .5 _Mode ("", Int) = 2
[Toggle(WARM)] _Warm ("", Float) = 1 [ToggleOff] _Shine ("", Float) = 0 [KeywordEnum(A, B c)] _Side ("", Float) = 1
[Normal] _MainTex ("Texture", 2D) = "white" {} _Cube ("", Cube) = "" { TexGen CubeReflect }
_V ("", Vector) = (0, 1, 2, 3)
"""

PROGRAM = """CGPROGRAM
#pragma vertex vert
#pragma fragment frag
%s
float4 vert(float4 p : POSITION) : SV_POSITION { return UnityObjectToClipPos(p); }
float4 frag() : SV_Target { return 1; }
ENDCG"""

SURFACE = """CGPROGRAM
#pragma surface surf %s
struct Input { float2 uv_MainTex, uv2_Other; float3 viewDir, worldRefl; float4 tint : COLOR; float own; INTERNAL_DATA };
void lift(inout appdata_full v, out Input o) { o.own = v.vertex.y; }
%s
void surf(Input IN, inout %s o) { o.Albedo = IN.tint * IN.own; o.Normal = IN.viewDir; o.Alpha = IN.uv_MainTex.x; }
ENDCG"""

MODEL = """half4 LightingOwn(SurfaceOutput s, half3 l, half3 v, half a) { return a; }
half4 LightingOwn_PrePass(SurfaceOutput s, half4 l) { return l; }
void last(Input IN, SurfaceOutput o, inout fixed4 c) { c.r = 0; }"""

SUBSHADERS = {
    "state": """Tags { "Queue" = "Transparent-1" "RenderType" = "A" } LOD 100 GrabPass { "_G" } UsePass "A/B"
        Pass { Name "N" Cull [_Mode] ZWrite Off ZTest GEqual Offset -1, [_Cut] Blend 0 SrcAlpha One, Zero [_Mode]
        BlendOp Min, Max ColorMask RG 0 AlphaToMask On Stencil { Ref 1 CompBack Less Pass IncrSat WriteMask 3 } }""",
    "fixed": """Pass { Lighting On SeparateSpecular On ColorMaterial Emission AlphaTest Greater [_Cut]
        Material { Diffuse [_Color] Shininess 0.5 Specular (1, [_Cut], 0) } Fog { Mode Exp Density 1 Color (0, 0, 0) }
        BindChannels { Bind "texcoord1", texcoord0 }
        SetTexture [_MainTex] { matrix [_M] combine texture * primary double }
        SetTexture [_Cube] { constantColor [_V] combine one - texture lerp (constant) previous,
        texture +- previous alpha } }""",
    "pragmas": 'CGINCLUDE\n#pragma target 3.5\n#pragma multi_compile_fog\nENDCG Pass {'
    + 'Tags { "LightMode" = "ForwardAdd" } '
    + PROGRAM % ('#pragma multi_compile_fwdadd_fullshadows nolightmap\n#pragma shader_feature_local WARM\n'
                 '#pragma skip_variants SPOT\n#if 0\n#include_with_pragmas "self/a"\n#endif') + "}",
    "skipped": "Pass { " + PROGRAM % "#pragma geometry g\n#pragma only_renderers d3d11" + "} } SubShader { Pass { "
    "GLSLPROGRAM\nENDGLSL } } SubShader { Pass { " + PROGRAM % "sampler3D _Volume;" + "}",
    "standard": SURFACE % ("Standard vertex:lift alpha:premul noforwardadd", "", "SurfaceOutputStandard"),
    "own": SURFACE % ("Own finalcolor:last alphatest:_Cut addshadow exclude_path:forward", MODEL, "SurfaceOutput"),
}


def seeds():
    for name, body in SUBSHADERS.items():
        inside = f'Properties {{{PROPERTIES}}} Category {{ SubShader {{ {body} }} }} Fallback "Diffuse"'
        yield name, f'Shader "{name}" {{ {inside} }}'.encode()
    yield "wide", 'Shader "é" { SubShader { Pass { Color (1, 0, 0) } } CustomEditor "E" }'.encode("utf-16")
