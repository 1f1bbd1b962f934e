Shader "$NAME" {
    Properties {
        _Color ("Colour", Color) = (1, 1, 1, 1)
        _MainTex ("Texture", 2D) = "white" {}
        _Cutoff ("Cutoff", Range(0, 1)) = 0.5
        _Glossiness ("Smoothness", Range(0, 1)) = 0.5
        _GlossMapScale ("Smoothness of the map", Range(0, 1)) = 1
!SPECULAR [Gamma] _Metallic ("Metallic", Range(0, 1)) = 0
!SPECULAR _MetallicGlossMap ("Metallic and smoothness", 2D) = "white" {}
?SPECULAR _SpecColor ("Specular", Color) = (0.2, 0.2, 0.2, 1)
?SPECULAR _SpecGlossMap ("Specular and smoothness", 2D) = "white" {}
        _BumpScale ("Strength of the normals", Float) = 1
        _BumpMap ("Normals", 2D) = "bump" {}
        _OcclusionStrength ("Strength of the occlusion", Range(0, 1)) = 1
        _OcclusionMap ("Occlusion", 2D) = "white" {}
        _EmissionColor ("Emission", Color) = (0, 0, 0, 1)
        _EmissionMap ("Emission map", 2D) = "white" {}
    }
    SubShader {
        $STATE
        CGPROGRAM
!SPECULAR #pragma surface describe Standard fullforwardshadows addshadow
?SPECULAR #pragma surface describe StandardSpecular fullforwardshadows addshadow
!SPECULAR #pragma shader_feature _METALLICGLOSSMAP
?SPECULAR #pragma shader_feature _SPECGLOSSMAP
        #pragma shader_feature _NORMALMAP
        #pragma shader_feature _EMISSION
        #pragma shader_feature _ALPHATEST_ON
        #pragma target 3.0
        sampler2D _MainTex, _MetallicGlossMap, _SpecGlossMap, _BumpMap, _OcclusionMap, _EmissionMap;
        float4 _Color, _EmissionColor;
        float _Cutoff, _Glossiness, _GlossMapScale, _Metallic, _BumpScale, _OcclusionStrength;

        struct Input { float2 uv_MainTex; };

!SPECULAR void describe(Input place, inout SurfaceOutputStandard surface)
?SPECULAR void describe(Input place, inout SurfaceOutputStandardSpecular surface)
        {
            float2 uv = place.uv_MainTex;
            float4 color = tex2D(_MainTex, uv) * _Color;
            float4 finish = float4(_SpecColor.rgb, _Glossiness);
!SPECULAR   finish.r = _Metallic;
        #ifdef _ALPHATEST_ON
            clip(color.a - _Cutoff);
        #endif
        #if defined(_METALLICGLOSSMAP)
            finish = tex2D(_MetallicGlossMap, uv) * float4(1, 1, 1, _GlossMapScale);
        #elif defined(_SPECGLOSSMAP)
            finish = tex2D(_SpecGlossMap, uv) * float4(1, 1, 1, _GlossMapScale);
        #endif
            surface.Albedo = color.rgb;
            surface.Alpha = color.a;
!SPECULAR   surface.Metallic = finish.r;
?SPECULAR   surface.Specular = finish.rgb;
            surface.Smoothness = finish.a;
            surface.Occlusion = lerp(1, tex2D(_OcclusionMap, uv).g, _OcclusionStrength);
        #ifdef _NORMALMAP
            surface.Normal = UnpackScaleNormal(tex2D(_BumpMap, uv), _BumpScale);
        #endif
        #ifdef _EMISSION
            surface.Emission = tex2D(_EmissionMap, uv).rgb * _EmissionColor.rgb;
        #endif
        }
        ENDCG
        Pass { Name "META" Tags { "LightMode" = "Meta" } }
    }
}
