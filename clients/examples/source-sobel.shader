// A post effect: inks the picture where Sobel's operator finds an edge in its brightness.
Shader "Examples/Sobel" {
    Properties {
        _MainTex ("Picture", 2D) = "white" {}
        _Ink ("Ink", Color) = (0.12, 0.1, 0.2, 1)
        _Paper ("Paper", Color) = (1, 0.97, 0.9, 0.3)
    }
    SubShader {
        Cull Off ZWrite Off ZTest Always
        Pass {
            CGPROGRAM
            #pragma vertex vert_img
            #pragma fragment frag
            #include "UnityCG.cginc"

            sampler2D _MainTex;
            float4 _MainTex_TexelSize, _Ink, _Paper;

            fixed4 frag(v2f_img i) : SV_Target {
                float2 slope = 0;
                for (int y = -1; y <= 1; y++) {
                    for (int x = -1; x <= 1; x++) {
                        float3 near = tex2D(_MainTex, i.uv + float2(x, y) * _MainTex_TexelSize.xy).rgb;
                        slope += sqrt(Luminance(near)) * float2(x * (2 - abs(y)), y * (2 - abs(x)));
                    }
                }
                float3 washed = lerp(tex2D(_MainTex, i.uv).rgb, _Paper.rgb, _Paper.a);
                return fixed4(lerp(washed, _Ink.rgb, smoothstep(0.1, 0.55, length(slope))), 1);
            }
            ENDCG
        }
    }
}
