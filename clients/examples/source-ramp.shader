// Looks the light up in a ramp, by the angle to it and the shadow.
Shader "Examples/Ramp" {
    Properties {
        _Color ("Colour", Color) = (1, 1, 1, 1)
        [NoScaleOffset] _Ramp ("Ramp", 2D) = "white" {}
        _Glint ("Size of the glint", Range(0, 0.1)) = 0.012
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

            sampler2D _Ramp;
            fixed4 _Color;
            float _Glint;

            struct v2f {
                float4 pos : SV_POSITION;
                float3 normal : TEXCOORD0;
                float3 place : TEXCOORD1;
                SHADOW_COORDS(2)
            };

            v2f vert(appdata_base v) {
                v2f o;
                o.pos = UnityObjectToClipPos(v.vertex);
                o.normal = UnityObjectToWorldNormal(v.normal);
                o.place = mul(unity_ObjectToWorld, v.vertex).xyz;
                TRANSFER_SHADOW(o);
                return o;
            }

            fixed4 frag(v2f i) : SV_Target {
                float3 normal = normalize(i.normal), light = _WorldSpaceLightPos0.xyz;
                float3 halfway = normalize(light + normalize(UnityWorldSpaceViewDir(i.place)));
                float facing = dot(normal, light), shadow = SHADOW_ATTENUATION(i);
                float along = clamp(0.5 + 0.5 * min(facing, facing * shadow), 0.01, 0.99);
                float peak = dot(normal, halfway) - 1 + _Glint;
                float glint = saturate(peak / fwidth(peak)) * shadow;
                return fixed4((tex2D(_Ramp, along.xx).rgb * _Color.rgb + 0.5 * glint) * _LightColor0.rgb, 1);
            }
            ENDCG
        }
    }
    Fallback "Diffuse"
}
