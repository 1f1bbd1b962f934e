// Work in the vertex stage: eight Gerstner waves.
Shader "Speed/Waves" {
    SubShader {
        Pass {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            struct v2f { float4 pos : SV_POSITION; float3 normal : TEXCOORD0; float3 place : TEXCOORD1; };
            v2f vert(float4 vertex : POSITION) {
                float3 rest = mul(unity_ObjectToWorld, vertex).xyz, p = rest, n = float3(0, 1, 0);
                float2 heading = float2(0.8, 0.6);
                float number = 0.7;
                for (int k = 0; k < 8; k++) {
                    float s, c;
                    sincos(number * dot(heading, rest.xz) - sqrt(9.8 * number) * _Time.y, s, c);
                    p += 0.1 / number * float3(heading.x * c, s, heading.y * c);
                    n -= 0.1 * float3(heading.x * c, s, heading.y * c);
                    heading = mul(float2x2(0.28, -0.96, 0.96, 0.28), heading);
                    number *= 1.45;
                }
                v2f o = { mul(UNITY_MATRIX_VP, float4(p, 1)), n, p };
                return o;
            }
            fixed4 frag(v2f i) : SV_Target {
                float3 n = normalize(i.normal), v = normalize(_WorldSpaceCameraPos - i.place);
                float glint = pow(saturate(dot(reflect(-v, n), normalize(float3(0.2, 0.5, 0.8)))), 60);
                float fresnel = pow(1 - saturate(dot(n, v)), 3);
                return fixed4(lerp(float3(0.02, 0.2, 0.3), float3(0.7, 0.85, 1), fresnel) + glint, 1);
            }
            ENDCG
        }
    }
}
