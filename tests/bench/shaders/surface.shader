// A typical surface shader, lit by the Standard model.
Shader "Speed/Surface" {
    Properties {
        _Color ("Tint", Color) = (1, 1, 1, 1)
        _MainTex ("Albedo", 2D) = "white" {}
        _Polish ("Polish", Range(0, 1)) = 0.6
        _Metal ("Metal", Range(0, 1)) = 0.1
    }
    SubShader {
        Tags { "RenderType" = "Opaque" }
        CGPROGRAM
        #pragma surface describe Standard fullforwardshadows
        #pragma target 3.0
        #define UNIQUE 1.0
        sampler2D _MainTex;
        float4 _Color;
        float _Polish, _Metal;
        struct Input { float2 uv_MainTex; };
        void describe(Input i, inout SurfaceOutputStandard o) {
            o.Albedo = tex2D(_MainTex, i.uv_MainTex).rgb * _Color.rgb * UNIQUE;
            o.Smoothness = _Polish;
            o.Metallic = _Metal;
        }
        ENDCG
    }
    Fallback "Diffuse"
}
