// Reflects a cubemap, and refracts it with a different ratio for each colour.
Shader "Examples/Cubemap" {
    Properties {
        _Color ("Tint", Color) = (1, 1, 1, 1)
        [NoScaleOffset] _Cube ("Surroundings", Cube) = "" {}
        _Mirror ("Reflection, face on", Range(0, 1)) = 0.05
        _Ratio ("Ratio of refraction", Range(0.3, 1)) = 0.7
    }
    SubShader {
        Pass {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"

            samplerCUBE _Cube;
            fixed4 _Color;
            float _Mirror, _Ratio;

            struct v2f {
                float4 pos : SV_POSITION;
                float3 normal : TEXCOORD0;
                float3 ray : TEXCOORD1;
            };

            v2f vert(appdata_base v) {
                v2f o;
                o.pos = UnityObjectToClipPos(v.vertex);
                o.normal = UnityObjectToWorldNormal(v.normal);
                o.ray = -WorldSpaceViewDir(v.vertex);
                return o;
            }

            fixed4 frag(v2f i) : SV_Target {
                float3 normal = normalize(i.normal), ray = normalize(i.ray), through;
                for (int k = 0; k < 3; k++)
                    through[k] = texCUBE(_Cube, refract(ray, normal, _Ratio - 0.012 * k))[k];
                float fresnel = lerp(_Mirror, 1, pow(1 - saturate(dot(normal, -ray)), 5));
                return fixed4(lerp(through, texCUBE(_Cube, reflect(ray, normal)).rgb, fresnel) * _Color.rgb, 1);
            }
            ENDCG
        }
    }
}
