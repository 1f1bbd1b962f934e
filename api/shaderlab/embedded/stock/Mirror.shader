Shader "$NAME" {
    Properties {
        _ReflectColor ("Reflection", Color) = (1, 1, 1, 0.5)
        _MainTex ("Strength, in alpha", 2D) = "white" {}
        _BumpMap ("Normals", 2D) = "bump" {}
        _Cube ("Surroundings", Cube) = "" {}
    }
    SubShader {
        $STATE
        Pass {
            Name "BASE"
            CGPROGRAM
            #pragma vertex place
            #pragma fragment shade
            #pragma multi_compile_fog
            #include "UnityStandardUtils.cginc"
            sampler2D _MainTex, _BumpMap;
            samplerCUBE _Cube;
            float4 _MainTex_ST, _BumpMap_ST, _ReflectColor;

            struct varyings {
                float4 pos : SV_POSITION;
                float4 uv : TEXCOORD0;
                float4 view_and_z : TEXCOORD1;
                float3x3 frame : TEXCOORD2;
            };

            varyings place(appdata_tan mesh)
            {
                varyings result;
                result.pos = UnityObjectToClipPos(mesh.vertex);
                result.uv = float4(TRANSFORM_TEX(mesh.texcoord, _MainTex), TRANSFORM_TEX(mesh.texcoord, _BumpMap));
                result.view_and_z = float4(WorldSpaceViewDir(mesh.vertex), result.pos.z);
                result.frame = CreateTangentToWorldPerVertex(UnityObjectToWorldNormal(mesh.normal),
                                                             UnityObjectToWorldDir(mesh.tangent.xyz), mesh.tangent.w);
                return result;
            }

            float4 shade(varyings i) : SV_Target
            {
                float3 normal = normalize(mul(UnpackNormal(tex2D(_BumpMap, i.uv.zw)), i.frame));
                float4 texel = tex2D(_MainTex, i.uv.xy);
                float4 mirrored = texCUBE(_Cube, reflect(-i.view_and_z.xyz, normal)) * _ReflectColor * texel.a;
                float4 color = float4(UNITY_LIGHTMODEL_AMBIENT.rgb * texel.rgb + mirrored.rgb, 1);
                UNITY_APPLY_FOG(i.view_and_z.w, color);
                return color;
            }
            ENDCG
        }
    }
    Fallback $FALLBACK
}
