// The base pass draws the main light, and the added pass runs once for each other light.
Shader "Examples/Attenuation" {
    Properties {
        _Color ("Colour", Color) = (1, 1, 1, 1)
        _Gloss ("Gloss", Range(8, 256)) = 70
    }
    CGINCLUDE
    #include "Lighting.cginc"
    #include "AutoLight.cginc"

    fixed4 _Color;
    float _Gloss;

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

    fixed4 lit(v2f i) : SV_Target {
        float3 normal = normalize(i.normal), light = normalize(UnityWorldSpaceLightDir(i.place));
        float3 halfway = normalize(light + normalize(UnityWorldSpaceViewDir(i.place)));
        UNITY_LIGHT_ATTENUATION(attenuation, i, i.place);
        float3 surface = _Color.rgb + pow(saturate(dot(normal, halfway)), _Gloss);
        return fixed4(surface * saturate(dot(normal, light)) * _LightColor0.rgb * attenuation, 1);
    }
    ENDCG
    SubShader {
        Pass {
            Tags { "LightMode" = "ForwardBase" }
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_fwdbase
            fixed4 frag(v2f i) : SV_Target {
                return lit(i) + fixed4(UNITY_LIGHTMODEL_AMBIENT.rgb * _Color.rgb, 0);
            }
            ENDCG
        }
        Pass {
            Tags { "LightMode" = "ForwardAdd" }
            Blend One One
            ZWrite Off
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment lit
            #pragma multi_compile_fwdadd_fullshadows
            ENDCG
        }
    }
    Fallback "Diffuse"
}
