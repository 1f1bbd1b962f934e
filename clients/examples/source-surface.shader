// A surface shader: glaze with veins of gold. Its forward, deferred and shadow passes are generated.
Shader "Examples/Veined" {
    Properties {
        _Color ("Glaze", Color) = (0.1, 0.3, 0.5, 1)
        _Vein ("Veins", Color) = (1, 0.8, 0.4, 1)
        _Scale ("Scale", Range(1, 20)) = 6
    }
    SubShader {
        Tags { "RenderType" = "Opaque" }
        CGPROGRAM
        #pragma surface surf Standard fullforwardshadows addshadow

        fixed4 _Color, _Vein;
        float _Scale;

        struct Input {
            float3 worldPos;
        };

        void surf(Input IN, inout SurfaceOutputStandard o) {
            float3 p = IN.worldPos * _Scale;
            p += 0.6 * sin(1.3 * p.yzx);
            float field = dot(sin(p), cos(p.zxy));
            float vein = saturate((0.14 - abs(field)) / fwidth(field) + 0.5);
            o.Albedo = lerp(_Color.rgb * (1 + 0.25 * field), _Vein.rgb, vein);
            o.Metallic = vein;
            o.Smoothness = lerp(0.85, 0.55, vein);
        }
        ENDCG
    }
}
