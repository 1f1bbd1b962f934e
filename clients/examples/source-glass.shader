// Grabs what is behind it, and shifts that by the surface's slope and by flutes.
Shader "Examples/Glass" {
    Properties {
        _Color ("Tint", Color) = (0.9, 0.97, 1, 1)
        _Bulge ("Bulge", Range(0, 0.2)) = 0
        _Flutes ("Flutes", Float) = 0
    }
    SubShader {
        Tags { "Queue" = "Transparent" }
        GrabPass { "_Behind" }
        Pass {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"

            sampler2D _Behind;
            fixed4 _Color;
            float _Bulge, _Flutes;

            struct v2f {
                float4 pos : SV_POSITION;
                float4 grab : TEXCOORD0;
                float3 normal : TEXCOORD1;
                float across : TEXCOORD2;
            };

            v2f vert(appdata_base v) {
                v2f o;
                o.pos = UnityObjectToClipPos(v.vertex);
                o.grab = ComputeGrabScreenPos(o.pos);
                o.normal = mul((float3x3)UNITY_MATRIX_IT_MV, v.normal);
                o.across = v.texcoord.x * _Flutes;
                return o;
            }

            fixed4 frag(v2f i) : SV_Target {
                float3 normal = normalize(i.normal);
                float flute = sin(UNITY_TWO_PI * i.across);
                float2 shift = float2(0.014 * flute, 0) - _Bulge * normal.xy * (2 - normal.z);
                float sheen = 0.3 * pow(1 - saturate(normal.z), 3) + 0.1 * pow(saturate(flute), 8) +
                              pow(saturate(dot(normal, normalize(float3(0.4, 0.6, 0.7)))), 300);
                return fixed4(tex2D(_Behind, i.grab.xy / i.grab.w + shift).rgb * _Color.rgb + sheen, 1);
            }
            ENDCG
        }
    }
}
