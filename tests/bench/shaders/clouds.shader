// Straight arithmetic, integer and float: warped fractal noise.
Shader "Speed/Clouds" {
    SubShader {
        Pass {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma target 4.0
            struct v2f { float4 pos : SV_POSITION; float2 at : TEXCOORD0; };
            v2f vert(float4 p : POSITION) { v2f o = { UnityObjectToClipPos(p), p.xy }; return o; }
            float lattice(int2 cell) {
                uint h = (uint)cell.x * 374761393u + (uint)cell.y * 668265263u;
                h = (h ^ (h >> 13)) * 1274126177u;
                return (int)(h >> 8) / 16777216.0;
            }
            float smooth(float2 p) {
                int2 cell = (int2)floor(p) + 4096;
                float2 t = frac(p);
                t = t * t * (3 - 2 * t);
                return lerp(lerp(lattice(cell), lattice(cell + int2(1, 0)), t.x),
                            lerp(lattice(cell + int2(0, 1)), lattice(cell + 1), t.x), t.y);
            }
            float fractal(float2 p) {
                float sum = 0, weight = 0.5;
                for (int k = 0; k < 5; k++) {
                    sum += weight * smooth(p);
                    p = mul(float2x2(1.6, -1.2, 1.2, 1.6), p);
                    weight *= 0.5;
                }
                return sum;
            }
            fixed4 frag(v2f i) : SV_Target {
                float2 warp = float2(fractal(i.at * 2 + _Time.x), fractal(i.at * 2 + 7.3));
                float value = fractal(i.at * 2 + 3 * warp);
                float3 hue = 0.55 + 0.45 * cos(6.2832 * (value + float3(0, 0.15, 0.3)));
                return fixed4(pow(hue, 1.4) * (0.5 + warp.x), 1);
            }
            ENDCG
        }
    }
}
