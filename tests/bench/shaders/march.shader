// Divergent loops: sphere tracing with soft shadows.
Shader "Speed/March" {
    SubShader {
        Pass {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma target 4.0
            struct v2f { float4 pos : SV_POSITION; float2 at : TEXCOORD0; };
            v2f vert(float4 p : POSITION) { v2f o = { UnityObjectToClipPos(p), p.xy }; return o; }
            float field(float3 p) {
                float3 q = float3(frac(p.x * 0.5) * 2 - 1, p.y - 0.1, frac(p.z * 0.5) * 2 - 1);
                float ring = length(float2(length(q.xz) - 0.55, q.y)) - 0.14;
                float bead = length(q - float3(0, 0.25, 0)) - 0.33;
                float mix = saturate(0.5 + (bead - ring) * 2.5);
                return min(p.y + 0.3, lerp(bead, ring, mix) - 0.2 * mix * (1 - mix));
            }
            fixed4 frag(v2f i) : SV_Target {
                float3 eye = float3(0.3 + _Time.y * 0.1, 1.6, -3);
                float3 ray = normalize(float3(i.at.x, i.at.y - 0.8, 1.9));
                float3 sun = normalize(float3(0.6, 0.7, -0.3)), sky = float3(0.55, 0.7, 0.9);
                float gone = 0.5;
                for (int k = 0; k < 96; k++) {
                    float gap = field(eye + ray * gone);
                    if (gap < 0.001 * gone) break;
                    gone += gap;
                    if (gone > 25) return fixed4(sky, 1);
                }
                float3 p = eye + ray * gone;
                float2 e = float2(0.004, 0);
                float3 n = normalize(float3(field(p + e.xyy), field(p + e.yxy), field(p + e.yyx)) - field(p));
                float open = 1, along = 0.05;
                for (int s = 0; s < 32 && along < 3 && open > 0.01; s++) {
                    float room = field(p + sun * along);
                    open = min(open, 8 * room / along);
                    along += max(room, 0.03);
                }
                float glint = pow(saturate(dot(n, normalize(sun - ray))), 40);
                float light = saturate(open) * (saturate(dot(n, sun)) + glint);
                return fixed4(lerp(sky, (0.2 + light * 0.8) * (0.65 + 0.3 * n), exp(-0.006 * gone * gone)), 1);
            }
            ENDCG
        }
    }
}
