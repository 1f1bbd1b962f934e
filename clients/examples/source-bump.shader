// Turns the light and the view into tangent space, where the normal map's normals are.
Shader "Examples/Bump" {
    Properties {
        _Color ("Colour", Color) = (1, 1, 1, 1)
        _BumpMap ("Normal map", 2D) = "bump" {}
        _Gloss ("Gloss", Range(8, 256)) = 50
    }
    SubShader {
        Pass {
            Tags { "LightMode" = "ForwardBase" }
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_fwdbase
            #include "Lighting.cginc"
            #include "AutoLight.cginc"

            sampler2D _BumpMap;
            float4 _BumpMap_ST, _Color;
            float _Gloss;

            struct v2f {
                float4 pos : SV_POSITION;
                float2 uv : TEXCOORD0;
                float3 light : TEXCOORD1;
                float3 view : TEXCOORD2;
                SHADOW_COORDS(3)
            };

            v2f vert(appdata_tan v) {
                v2f o;
                TANGENT_SPACE_ROTATION;
                o.pos = UnityObjectToClipPos(v.vertex);
                o.uv = TRANSFORM_TEX(v.texcoord, _BumpMap);
                o.light = mul(rotation, ObjSpaceLightDir(v.vertex));
                o.view = mul(rotation, ObjSpaceViewDir(v.vertex));
                TRANSFER_SHADOW(o);
                return o;
            }

            fixed4 frag(v2f i) : SV_Target {
                float3 normal = UnpackNormal(tex2D(_BumpMap, i.uv)), light = normalize(i.light);
                float shine = pow(saturate(dot(normal, normalize(light + normalize(i.view)))), _Gloss);
                float3 arriving = _LightColor0.rgb * saturate(dot(normal, light)) * SHADOW_ATTENUATION(i);
                return fixed4(_Color.rgb * (UNITY_LIGHTMODEL_AMBIENT.rgb + arriving) + 0.5 * shine * arriving, 1);
            }
            ENDCG
        }
    }
    Fallback "Diffuse"
}
