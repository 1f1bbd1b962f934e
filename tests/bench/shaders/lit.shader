// The forward path as a textbook writes it: a normal-mapped base pass, and a pass for each lamp.
Shader "Speed/Lit" {
    Properties {
        _MainTex ("Albedo", 2D) = "white" {}
        _BumpMap ("Normals", 2D) = "bump" {}
        _Tiling ("Tiling", Float) = 1
    }
    CGINCLUDE
    sampler2D _MainTex, _BumpMap, _LightTexture0;
    float4x4 unity_WorldToLight;
    fixed4 _LightColor0;
    float _Tiling;
    struct appdata {
        float4 vertex : POSITION; float3 normal : NORMAL; float4 tangent : TANGENT; float2 uv : TEXCOORD0;
    };
    struct v2f {
        float4 pos : SV_POSITION; float2 uv : TEXCOORD0;
        float4 x : TEXCOORD1; float4 y : TEXCOORD2; float4 z : TEXCOORD3;
    };
    v2f vert(appdata v) {
        v2f o;
        float3 p = mul(unity_ObjectToWorld, v.vertex).xyz;
        float3 n = normalize(mul(v.normal, (float3x3)unity_WorldToObject));
        float3 t = normalize(mul((float3x3)unity_ObjectToWorld, v.tangent.xyz)), b = cross(n, t) * v.tangent.w;
        o.pos = UnityObjectToClipPos(v.vertex);
        o.uv = v.uv * _Tiling;
        o.x = float4(t.x, b.x, n.x, p.x);
        o.y = float4(t.y, b.y, n.y, p.y);
        o.z = float4(t.z, b.z, n.z, p.z);
        return o;
    }
    fixed4 frag(v2f i) : SV_Target {
        float3 p = float3(i.x.w, i.y.w, i.z.w);
        float3 dent = tex2D(_BumpMap, i.uv).xyz * 2 - 1, albedo = tex2D(_MainTex, i.uv).rgb;
        float3 n = normalize(float3(dot(i.x.xyz, dent), dot(i.y.xyz, dent), dot(i.z.xyz, dent)));
        float3 l = normalize(_WorldSpaceLightPos0.xyz - p * _WorldSpaceLightPos0.w);
        float3 h = normalize(l + normalize(_WorldSpaceCameraPos - p));
        float3 c = _LightColor0.rgb * (albedo * max(0, dot(n, l)) + 0.3 * pow(max(0, dot(n, h)), 32));
    #ifdef POINT
        float3 there = mul(unity_WorldToLight, float4(p, 1)).xyz;
        c *= tex2D(_LightTexture0, dot(there, there).xx).r;
    #else
        c += albedo * UNITY_LIGHTMODEL_AMBIENT.rgb;
    #endif
        return fixed4(c, 1);
    }
    ENDCG
    SubShader {
        Pass {
            Tags { "LightMode" = "ForwardBase" }
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_fwdbase
            ENDCG
        }
        Pass {
            Tags { "LightMode" = "ForwardAdd" }
            Blend One One
            ZWrite Off
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma multi_compile_fwdadd
            ENDCG
        }
    }
}
