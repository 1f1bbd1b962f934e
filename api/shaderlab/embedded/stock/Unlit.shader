Shader "$NAME" {
    Properties {
?TINTED _Color ("Colour", Color) = (1, 1, 1, 1)
?PARTICLE _TintColor ("Half the tint", Color) = (0.5, 0.5, 0.5, 0.5)
?TEXTURED _MainTex ("Texture", 2D) = "white" {}
?CUTOUT _Cutoff ("Cutoff", Range(0, 1)) = 0.5
    }
    SubShader {
        $STATE
        Pass {
            CGPROGRAM
            #pragma vertex place
            #pragma fragment shade
            #pragma multi_compile_fog
            #include "UnityCG.cginc"
            sampler2D _MainTex;
            float4 _MainTex_ST, _Color, _TintColor;
            float _Cutoff;

            struct varyings { float4 pos : SV_POSITION; float4 color : COLOR; float3 uv_and_z : TEXCOORD0; };

            varyings place(appdata_full mesh)
            {
                float4 pos = UnityObjectToClipPos(mesh.vertex);
                varyings result = { pos, mesh.color, float3(TRANSFORM_TEX(mesh.texcoord, _MainTex), pos.z) };
                return result;
            }

            float4 shade(varyings i) : SV_Target
            {
                float4 color = 1;
?TEXTURED       color *= tex2D(_MainTex, i.uv_and_z.xy);
?TINTED         color *= _Color;
?PARTICLE       color *= 2 * _TintColor * i.color;
?CUTOUT         clip(color.a - _Cutoff);
!ADDITIVE       UNITY_APPLY_FOG(i.uv_and_z.z, color);
?ADDITIVE       UNITY_APPLY_FOG_COLOR(i.uv_and_z.z, color, (float4)0);
                return color;
            }
            ENDCG
        }
    }
    Fallback $FALLBACK
}
