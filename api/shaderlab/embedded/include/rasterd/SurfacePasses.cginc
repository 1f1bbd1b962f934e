// The passes of a surface shader. generate/surface_code.c writes the RASTERD_ macros and the functions that fit
// the user's structs. The user's functions are called only where all names in scope start with rasterd_.

#if defined(UNITY_PASS_DEFERRED) || RASTERD_TAKES_GI
#define RASTERD_GATHERS
#endif

rasterd_varyings rasterd_vertex(RASTERD_MESH source)
{
    rasterd_varyings o = (rasterd_varyings)0;
    appdata_full mesh = rasterd_modify(source, o);
    o.pos = UnityObjectToClipPos(mesh.vertex);
    o.screen_position = ComputeScreenPos(o.pos);
    o.world_position = mul(unity_ObjectToWorld, float4(mesh.vertex.xyz, 1)).xyz;
    o.world_normal = UnityObjectToWorldNormal(mesh.normal);
    o.world_tangent = UnityObjectToWorldDir(mesh.tangent.xyz);
    o.world_bitangent = cross(o.world_normal, o.world_tangent) * (mesh.tangent.w * unity_WorldTransformParams.w);
    o.lightmap_uv = mesh.texcoord1.xy * unity_LightmapST.xy + unity_LightmapST.zw;
#if defined(VERTEXLIGHT_ON) && !defined(LIGHTMAP_ON)
    o.ambient_light = Shade4PointLights(unity_4LightPosX0, unity_4LightPosY0, unity_4LightPosZ0,
                                        unity_LightColor[0].rgb, unity_LightColor[1].rgb, unity_LightColor[2].rgb,
                                        unity_LightColor[3].rgb, unity_4LightAtten0, o.world_position, o.world_normal);
#endif
#if UNITY_SHOULD_SAMPLE_SH && defined(RASTERD_GATHERS)
    o.ambient_light = ShadeSHPerVertex(o.world_normal, o.ambient_light);
#elif UNITY_SHOULD_SAMPLE_SH
    o.ambient_light += ShadeSH9(float4(o.world_normal, 1));
#endif
    return o;
}

float rasterd_alpha(RASTERD_OUTPUT surface)
{
#ifdef RASTERD_HAS_Alpha
    return (float)surface.Alpha;
#else
    return 1;
#endif
}

// Gives the surface with its normal in world space.
RASTERD_OUTPUT rasterd_surface(rasterd_varyings rasterd_i, float rasterd_face, out RASTERD_INPUT rasterd_in)
{
    RASTERD_OUTPUT rasterd_out = (RASTERD_OUTPUT)0;
    rasterd_frame = float3x3(rasterd_i.world_tangent, rasterd_i.world_bitangent, rasterd_i.world_normal);
#ifdef RASTERD_NORMAL_MAPPED
    rasterd_is_mapped = true;
    rasterd_out.Normal.xyz = float3(0, 0, 1);
#else
    rasterd_is_mapped = false;
    rasterd_out.Normal.xyz = rasterd_i.world_normal;
#endif
#ifdef RASTERD_HAS_Occlusion
    rasterd_out.Occlusion = 1;
#endif
    rasterd_in = rasterd_input(rasterd_i, rasterd_face);
    RASTERD_SURFACE(rasterd_in, rasterd_out);
#ifdef RASTERD_CUTOFF
    clip(rasterd_alpha(rasterd_out) - RASTERD_CUTOFF);
#endif
#ifdef RASTERD_NORMAL_MAPPED
    rasterd_out.Normal.xyz = normalize(rasterd_world_normal(rasterd_out.Normal.xyz));
#endif
    return rasterd_out;
}

// The light for a function that does not gather its own.
float3 rasterd_ambient(rasterd_varyings i)
{
#ifdef LIGHTMAP_ON
    return DecodeLightmap(UNITY_SAMPLE_TEX2D(unity_Lightmap, i.lightmap_uv));
#else
    return RASTERD_OPENNESS * i.ambient_light;
#endif
}

#ifdef RASTERD_GATHERS
UnityGI rasterd_gather(rasterd_varyings i, inout RASTERD_OUTPUT surface, UnityLight light, float attenuation)
{
    UnityGI gi = (UnityGI)0;
    gi.light = light;
#ifdef UNITY_PASS_FORWARDADD
    gi.light.color *= attenuation;
#else
    UnityGIInput data = (UnityGIInput)0;
    data.light = light;
    data.worldPos = i.world_position;
    data.worldViewDir = rasterd_view(i.world_position);
    data.atten = attenuation;
    data.ambient = i.ambient_light;
    data.lightmapUV.xy = i.lightmap_uv;
    data.probeHDR[0] = unity_SpecCube0_HDR;
    data.boxMin[0] = unity_SpecCube0_BoxMin;
#ifdef RASTERD_GI
    RASTERD_GI(surface, data, gi);
#else
    gi = UnityGI_Base(data, 1, surface.Normal.xyz);
#endif
#endif
    return gi;
}
#endif

#if RASTERD_TAKES_VIEW
#define RASTERD_VIEW_ARGUMENT view,
#else
#define RASTERD_VIEW_ARGUMENT
#endif

#if defined(UNITY_PASS_FORWARDBASE) || defined(UNITY_PASS_FORWARDADD)

float4 rasterd_lit(rasterd_varyings i, inout RASTERD_OUTPUT surface)
{
    UNITY_LIGHT_ATTENUATION(attenuation, i, i.world_position)
    float3 direction = rasterd_light(i.world_position), view = rasterd_view(i.world_position);
#if RASTERD_TAKES_GI
    UnityLight light = { _LightColor0.rgb, direction, saturate(dot(surface.Normal.xyz, direction)) };
    UnityGI gi = rasterd_gather(i, surface, light, attenuation);
    return RASTERD_LIGHTING(surface, RASTERD_VIEW_ARGUMENT gi);
#elif defined(LIGHTMAP_ON)
    return float4(surface.Albedo.rgb * rasterd_ambient(i) * attenuation, rasterd_alpha(surface));
#else
#ifdef RASTERD_HALF_AS_VIEW
    view = normalize(view + direction);
#endif
    float4 ambient = float4(surface.Albedo.rgb * rasterd_ambient(i), 0);
    return ambient + RASTERD_LIGHTING(surface, direction, RASTERD_VIEW_ARGUMENT attenuation);
#endif
}

#elif defined(UNITY_PASS_PREPASSFINAL)

sampler2D _LightBuffer;

float4 rasterd_lit(rasterd_varyings i, inout RASTERD_OUTPUT surface)
{
    float4 light = tex2Dlod(_LightBuffer, float4(i.screen_position.xy / i.screen_position.w, 0, 0));
    light.rgb += rasterd_ambient(i);
    return RASTERD_LIGHTING(surface, light);
}

#endif

#if defined(UNITY_PASS_SHADOWCASTER)

float4 rasterd_fragment(rasterd_varyings i, float face : VFACE) : SV_Target
{
    RASTERD_INPUT input;
    rasterd_surface(i, face, input);
    return 0;
}

#elif defined(UNITY_PASS_PREPASSBASE)

float4 rasterd_fragment(rasterd_varyings rasterd_i, float rasterd_face : VFACE) : SV_Target
{
    RASTERD_INPUT rasterd_in;
    RASTERD_OUTPUT rasterd_out = rasterd_surface(rasterd_i, rasterd_face, rasterd_in);
    float4 rasterd_result = float4(0.5 + 0.5 * rasterd_out.Normal.xyz, 0);
#ifdef RASTERD_HAS_Specular
    rasterd_result.a = (float)rasterd_out.Specular;
#endif
#ifdef RASTERD_FINAL
    RASTERD_FINAL(rasterd_in, rasterd_out, rasterd_result);
#endif
    return rasterd_result;
}

#elif defined(UNITY_PASS_DEFERRED)

struct rasterd_targets {
    float4 diffuse : SV_Target0;
    float4 specular : SV_Target1;
    float4 normal : SV_Target2;
    float4 emission : SV_Target3;
};

rasterd_targets rasterd_lit(rasterd_varyings i, inout RASTERD_OUTPUT surface)
{
    UnityLight none;
    ResetUnityLight(none);
    UnityGI gi = rasterd_gather(i, surface, none, 1);
    float3 view = rasterd_view(i.world_position);
    rasterd_targets targets;
    targets.emission = RASTERD_LIGHTING(surface, RASTERD_VIEW_ARGUMENT gi, targets.diffuse, targets.specular, targets.normal);
    return targets;
}

rasterd_targets rasterd_fragment(rasterd_varyings rasterd_i, float rasterd_face : VFACE)
{
    RASTERD_INPUT rasterd_in;
    RASTERD_OUTPUT rasterd_out = rasterd_surface(rasterd_i, rasterd_face, rasterd_in);
    rasterd_targets rasterd_result = rasterd_lit(rasterd_i, rasterd_out);
#ifdef RASTERD_FINAL
    RASTERD_FINAL(rasterd_in, rasterd_out, rasterd_result.diffuse, rasterd_result.specular, rasterd_result.normal,
                  rasterd_result.emission);
#endif
    return rasterd_result;
}

#else

float4 rasterd_fragment(rasterd_varyings rasterd_i, float rasterd_face : VFACE) : SV_Target
{
    RASTERD_INPUT rasterd_in;
    RASTERD_OUTPUT rasterd_out = rasterd_surface(rasterd_i, rasterd_face, rasterd_in);
    float4 rasterd_result = rasterd_lit(rasterd_i, rasterd_out);
#if defined(RASTERD_HAS_Emission) && !defined(UNITY_PASS_FORWARDADD)
    rasterd_result.rgb += (float3)rasterd_out.Emission;
#endif
#ifdef RASTERD_FINAL
    RASTERD_FINAL(rasterd_in, rasterd_out, rasterd_result);
#endif
#if defined(RASTERD_ADDITIVE) && !defined(RASTERD_NO_FOG)
    UNITY_APPLY_FOG_COLOR(rasterd_i.screen_position.z, rasterd_result, float4(0, 0, 0, 0));
#elif !defined(RASTERD_NO_FOG)
    UNITY_APPLY_FOG(rasterd_i.screen_position.z, rasterd_result);
#endif
#ifndef RASTERD_KEEP_ALPHA
    UNITY_OPAQUE_ALPHA(rasterd_result.a);
#endif
    return rasterd_result;
}

#endif
