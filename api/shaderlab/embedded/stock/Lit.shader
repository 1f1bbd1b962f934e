Shader "$NAME" {
    Properties {
        _Color ("Colour", Color) = (1, 1, 1, 1)
        _MainTex ("Texture", 2D) = "white" {}
?CUTOUT _Cutoff ("Cutoff", Range(0, 1)) = 0.5
?SPECULAR _SpecColor ("Highlight", Color) = (0.5, 0.5, 0.5, 1)
?SPECULAR _Shininess ("Shininess", Range(0.01, 1)) = 0.078125
?BUMPED _BumpMap ("Normals", 2D) = "bump" {}
?PARALLAX _Parallax ("Height", Range(0.005, 0.08)) = 0.02
?PARALLAX _ParallaxMap ("Heights, in alpha", 2D) = "black" {}
?REFLECTIVE _ReflectColor ("Reflection", Color) = (1, 1, 1, 0.5)
?REFLECTIVE _Cube ("Surroundings", Cube) = "" {}
?ILLUMINATED _Illum ("Glow, in alpha", 2D) = "white" {}
?ILLUMINATED _Emission ("Glow", Float) = 1
    }
    SubShader {
        $STATE
        CGPROGRAM
?SPECULAR #pragma surface describe BlinnPhong $OPTIONS
!SPECULAR #pragma surface describe Lambert $OPTIONS
        $DEFINES
        sampler2D _MainTex, _BumpMap, _ParallaxMap, _Illum;
        samplerCUBE _Cube;
        float4 _Color, _ReflectColor;
        float _Shininess, _Parallax, _Emission;

        struct Input {
            float2 uv_MainTex, uv_BumpMap, uv_Illum;
            float3 viewDir, worldRefl;
        };

        void describe(Input place, inout SurfaceOutput surface)
        {
            float2 shift = 0;
        #ifdef PARALLAX
            shift = ParallaxOffset(tex2D(_ParallaxMap, place.uv_BumpMap).a, _Parallax, place.viewDir);
        #endif
            float4 texel = tex2D(_MainTex, place.uv_MainTex + shift);
            surface.Albedo = texel.rgb * _Color.rgb;
            surface.Alpha = texel.a * _Color.a;
            surface.Gloss = texel.a;
            surface.Specular = _Shininess;
        #ifdef BUMPED
            surface.Normal = UnpackNormal(tex2D(_BumpMap, place.uv_BumpMap + shift));
        #endif
        #ifdef REFLECTIVE
            float3 surroundings = texCUBE(_Cube, WorldReflectionVector(place, surface.Normal)).rgb;
            surface.Emission = surroundings * texel.a * _ReflectColor.rgb;
        #endif
        #ifdef ILLUMINATED
            surface.Emission = surface.Albedo * tex2D(_Illum, place.uv_Illum + shift).a * _Emission;
        #endif
        }
        ENDCG
        Pass { Name "META" Tags { "LightMode" = "Meta" } }
    }
    Fallback $FALLBACK
}
