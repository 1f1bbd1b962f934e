// The vertex lighting, generated coordinates and fog of fixed-function passes.
#include "UnityCG.cginc"

struct rasterd_material {
    float4 color, diffuse, ambient, specular, emission;
    float shininess;
};

struct rasterd_varyings {
    float4 pos : SV_POSITION;
    float4 primary : COLOR0;
    float3 specular : COLOR1;
    float pos_z : DEPTH_FOR_FOG;
    float4 uv0 : TEXCOORD0;
    float4 uv1 : TEXCOORD1;
    float4 uv2 : TEXCOORD2;
    float4 uv3 : TEXCOORD3;
    float4 uv4 : TEXCOORD4;
    float4 uv5 : TEXCOORD5;
    float4 uv6 : TEXCOORD6;
    float4 uv7 : TEXCOORD7;
};

float3 rasterd_view_normal(appdata_full mesh) { return normalize(mul((float3x3)unity_MatrixITMV, mesh.normal)); }

// Light is halved, so that a combiner's Double can reach past white.
rasterd_varyings rasterd_transform_and_light(appdata_full mesh, rasterd_material material, bool is_lit,
                                             bool has_highlights)
{
    float3 position = UnityObjectToViewPos(mesh.vertex), normal = rasterd_view_normal(mesh);
    float3 view = -normalize(position), highlight = 0;
    float3 light = material.emission.rgb + material.ambient.rgb * glstate_lightmodel_ambient.rgb;
    for (int index = 0; index < 8; index++) {
        if (!any(unity_LightColor[index].rgb))
            continue;
        float3 direction;
        bool is_in_range;
        float strength = rasterd_vertex_light(index, position, true, direction, is_in_range);
        float n_l = dot(normal, direction), n_h = max(dot(normal, normalize(direction + view)), 0);
        float3 arriving = is_in_range && n_l > 0 ? 0.5 * strength * unity_LightColor[index].rgb : 0;
        light += min(material.diffuse.rgb * arriving * n_l, 1);
        highlight += arriving * saturate(pow(n_h, 128 * material.shininess));
    }
    rasterd_varyings result = (rasterd_varyings)0;
    result.pos = UnityObjectToClipPos(mesh.vertex);
    result.pos_z = result.pos.z;
    result.primary = saturate(is_lit ? float4(light, material.diffuse.a) : material.color);
    result.specular = is_lit && has_highlights ? saturate(highlight * material.specular.rgb) : 0;
    return result;
}

float4 rasterd_world_reflection(appdata_full mesh)
{
    return float4(reflect(-WorldSpaceViewDir(mesh.vertex), UnityObjectToWorldNormal(mesh.normal)), 1);
}

float4 rasterd_sphere_map(appdata_full mesh)
{
    float3 reflection = reflect(normalize(UnityObjectToViewPos(mesh.vertex)), rasterd_view_normal(mesh));
    return float4(0.5 + 0.5 * normalize(reflection + float3(0, 0, 1)).xy, 0, 1);
}

// Modes: none, linear, exponential, and squared exponential.
#if defined(FOG_LINEAR)
#define RASTERD_SCENE_FOG 1
#elif defined(FOG_EXP)
#define RASTERD_SCENE_FOG 2
#elif defined(FOG_EXP2)
#define RASTERD_SCENE_FOG 3
#else
#define RASTERD_SCENE_FOG 0
#endif

float4 rasterd_fog(float4 color, float range, int mode, float4 fog, float density, float start, float end)
{
    float thickness = density * range;
    float left = mode == 1 ? (end - range) / (end - start) : exp(mode == 2 ? -thickness : -thickness * thickness);
    return mode == 0 ? color : float4(lerp(fog.rgb, color.rgb, saturate(left)), color.a);
}
