// Two passes draw the far faces and then the near ones, so that they blend in order.
Shader "Examples/Transparent" {
    Properties {
        _Color ("Outside", Color) = (1, 1, 1, 0.4)
        _Inside ("Inside", Color) = (1, 1, 1, 0.6)
    }
    CGINCLUDE
    #include "Lighting.cginc"

    fixed4 _Color, _Inside;

    struct v2f {
        float4 pos : SV_POSITION;
        float3 normal : TEXCOORD0;
        float3 view : TEXCOORD1;
    };

    v2f vert(appdata_base v) {
        v2f o;
        o.pos = UnityObjectToClipPos(v.vertex);
        o.normal = UnityObjectToWorldNormal(v.normal);
        o.view = WorldSpaceViewDir(v.vertex);
        return o;
    }

    fixed4 frag(v2f i, fixed face : VFACE) : SV_Target {
        float3 normal = normalize(i.normal) * face, view = normalize(i.view), light = _WorldSpaceLightPos0.xyz;
        fixed4 color = face > 0 ? _Color : _Inside;
        float edge = pow(1 - saturate(dot(normal, view)), 3);
        float shine = pow(saturate(dot(normal, normalize(light + view))), 120);
        color.rgb *= (0.6 + 0.4 * dot(normal, light)) * _LightColor0.rgb;
        return fixed4(color.rgb + shine, saturate(color.a + 0.6 * edge + shine));
    }
    ENDCG
    SubShader {
        Tags { "Queue" = "Transparent" "RenderType" = "Transparent" }
        Blend SrcAlpha OneMinusSrcAlpha
        ZWrite Off
        Pass {
            Tags { "LightMode" = "ForwardBase" }
            Cull Front
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            ENDCG
        }
        Pass {
            Tags { "LightMode" = "ForwardBase" }
            Cull Back
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            ENDCG
        }
    }
}
