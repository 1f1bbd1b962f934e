// Overdraw: blended, textured particles that the vertex stage turns to the camera.
Shader "Speed/Puffs" {
    Properties { _MainTex ("Puff", 2D) = "white" {} }
    SubShader {
        Tags { "Queue" = "Transparent" }
        Pass {
            Blend SrcAlpha OneMinusSrcAlpha
            ZWrite Off
            Cull Off
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            sampler2D _MainTex;
            struct v2f { float4 pos : SV_POSITION; float2 uv : TEXCOORD0; fixed4 tint : COLOR; };
            v2f vert(float4 vertex : POSITION, float2 uv : TEXCOORD0, fixed4 tint : COLOR) {
                v2f o = { UnityObjectToClipPos(vertex), uv, tint };
                float s, c;
                sincos(_Time.y + tint.r * 20, s, c);
                float2 corner = mul(float2x2(c, -s, s, c), uv - 0.5);
                o.pos.xy += corner * float2(1, _ScreenParams.x / _ScreenParams.y) * 1.1;
                return o;
            }
            fixed4 frag(v2f i) : SV_Target { return tex2D(_MainTex, i.uv) * i.tint; }
            ENDCG
        }
    }
}
