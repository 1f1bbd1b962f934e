// A typical hand-written lit shader: the usual include files, and base and add passes that receive shadows.
Shader "Speed/Forward" {
    Properties {
        _Color ("Tint", Color) = (1, 1, 1, 1)
        _MainTex ("Albedo", 2D) = "white" {}
        _Gloss ("Gloss", Range(1, 128)) = 32
    }
    CGINCLUDE
    #include "UnityCG.cginc"
    #include "Lighting.cginc"
    #include "AutoLight.cginc"
    #define UNIQUE 1.0
    sampler2D _MainTex;
    float4 _MainTex_ST;
    fixed4 _Color;
    float _Gloss;
    struct v2f {
        float4 pos : SV_POSITION;
        float2 uv : TEXCOORD0;
        float3 normal : TEXCOORD1;
        float3 place : TEXCOORD2;
        SHADOW_COORDS(3)
    };
    v2f vert(appdata_base v) {
        v2f o;
        o.pos = UnityObjectToClipPos(v.vertex);
        o.uv = TRANSFORM_TEX(v.texcoord, _MainTex) * UNIQUE;
        o.normal = UnityObjectToWorldNormal(v.normal);
        o.place = mul(unity_ObjectToWorld, v.vertex).xyz;
        TRANSFER_SHADOW(o);
        return o;
    }
    fixed4 shade(v2f i, float3 ambient) {
        float3 albedo = tex2D(_MainTex, i.uv).rgb * _Color.rgb * UNIQUE;
        float3 n = normalize(i.normal), l = normalize(UnityWorldSpaceLightDir(i.place));
        float3 h = normalize(l + normalize(UnityWorldSpaceViewDir(i.place)));
        UNITY_LIGHT_ATTENUATION(reach, i, i.place);
        float3 direct = albedo * saturate(dot(n, l)) + 0.3 * pow(saturate(dot(n, h)), _Gloss);
        return fixed4(albedo * ambient + _LightColor0.rgb * reach * direct, 1);
    }
    ENDCG
    SubShader {
        Tags { "RenderType" = "Opaque" }
        Pass {
            Tags { "LightMode" = "ForwardBase" }
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_fwdbase
            fixed4 frag(v2f i) : SV_Target { return shade(i, ShadeSH9(float4(normalize(i.normal), 1))); }
            ENDCG
        }
        Pass {
            Tags { "LightMode" = "ForwardAdd" }
            Blend One One
            ZWrite Off
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_fwdadd_fullshadows
            fixed4 frag(v2f i) : SV_Target { return shade(i, float3(0, 0, 0)); }
            ENDCG
        }
    }
    Fallback "Diffuse"
}
