Shader "$NAME" {
    Properties {
        _Color ("Colour", Color) = (1, 1, 1, 1)
        _SpecColor ("Highlight", Color) = (1, 1, 1, 1)
!ILLUMINATED _Emission ("Emission", Color) = (0, 0, 0, 0)
        _Shininess ("Shininess", Range(0.01, 1)) = 0.7
        _MainTex ("Texture", 2D) = "white" {}
?CUTOUT _Cutoff ("Cutoff", Range(0, 1)) = 0.5
?REFLECTIVE _ReflectColor ("Reflection", Color) = (1, 1, 1, 0.5)
?REFLECTIVE _Cube ("Surroundings", Cube) = "" {}
?ILLUMINATED _Illum ("Glow, in alpha", 2D) = "white" {}
    }
    CGINCLUDE
    $DEFINES
    #pragma vertex place
    #include "rasterd/FixedFunction.cginc"
    sampler2D _MainTex, _Illum;
    samplerCUBE _Cube;
    float4 _MainTex_ST, _Color = 1, _SpecColor, _Emission, _ReflectColor;
    float _Shininess, _Cutoff;

    rasterd_varyings place(appdata_full mesh)
    {
        rasterd_material material = { _Color, _Color, _Color, _SpecColor, _Emission, _Shininess };
        rasterd_varyings result = rasterd_transform_and_light(mesh, material, true, true);
        result.uv0.xy = TRANSFORM_TEX(mesh.texcoord, _MainTex);
        result.uv1 = mesh.texcoord1;
        result.uv2 = rasterd_world_reflection(mesh);
        return result;
    }

    float4 read(rasterd_varyings i)
    {
        float4 texel = tex2D(_MainTex, i.uv0.xy);
    #ifdef CUTOUT
        clip(texel.a * _Color.a - _Cutoff);
    #endif
        return texel;
    }

    float4 finish(rasterd_varyings i, float3 light, float3 highlight)
    {
        float4 texel = read(i);
        float4 color = float4(texel.rgb * light + highlight, texel.a * _Color.a);
    #ifdef REFLECTIVE
        color.rgb += texCUBE(_Cube, i.uv2.xyz).rgb * texel.a * _ReflectColor.rgb;
    #endif
    #ifdef ILLUMINATED
        color.rgb += texel.rgb * _Color.rgb * tex2D(_Illum, i.uv0.xy).a;
    #endif
    #ifndef BLENDED
        UNITY_OPAQUE_ALPHA(color.a);
    #endif
        UNITY_APPLY_FOG(i.pos_z, color);
        return color;
    }

    float4 lit(rasterd_varyings i) : SV_Target { return finish(i, 2 * i.primary.rgb, i.specular); }
    float4 baked(rasterd_varyings i) : SV_Target
    {
        return finish(i, _Color.rgb * DecodeLightmap(UNITY_SAMPLE_TEX2D(unity_Lightmap, i.uv1.xy)), 0);
    }
    float4 cast(rasterd_varyings i) : SV_Target { read(i); return 0; }
    ENDCG
    SubShader {
        $STATE
        Pass {
            Name "BASE"
            Tags { "LightMode" = "Vertex" }
            CGPROGRAM
            #pragma fragment lit
            #pragma multi_compile_fog
            ENDCG
        }
        Pass {
            Tags { "LightMode" = "VertexLM" }
            CGPROGRAM
            #pragma fragment baked
            #pragma multi_compile_fog
            ENDCG
        }
        Pass {
            Tags { "LightMode" = "VertexLMRGBM" }
            CGPROGRAM
            #pragma fragment baked
            #pragma multi_compile_fog
            ENDCG
        }
        Pass { Name "META" Tags { "LightMode" = "Meta" } }
!BLENDED Pass {
?OPAQUE     Name "ShadowCaster"
?CUTOUT     Name "Caster"
!BLENDED    Tags { "LightMode" = "ShadowCaster" }
!BLENDED    CGPROGRAM
!BLENDED    #pragma fragment cast
!BLENDED    ENDCG
!BLENDED }
    }
}
