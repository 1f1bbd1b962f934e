// Part of UnityCG.cginc: lights that are summed for each vertex, and spherical harmonics.

#if defined(LIGHTPROBE_SH) && !defined(UNITY_PASS_FORWARDADD) && !defined(UNITY_PASS_PREPASSBASE) && \
    !defined(UNITY_PASS_SHADOWCASTER) && !defined(RASTERD_NO_AMBIENT)
#define UNITY_SHOULD_SAMPLE_SH 1
#else
#define UNITY_SHOULD_SAMPLE_SH 0
#endif

// Each of x, y, z and falloff has one number for each light.
float3 Shade4PointLights(float4 x, float4 y, float4 z, float3 color0, float3 color1, float3 color2, float3 color3,
                         float4 falloff, float3 position, float3 normal)
{
    x -= position.x;
    y -= position.y;
    z -= position.z;
    float4 squared = max(x * x + y * y + z * z, 1e-6);
    float4 cosine = (x * normal.x + y * normal.y + z * normal.z) * rsqrt(squared);
    return mul(max(cosine, 0) / (1 + falloff * squared), float4x3(color0, color1, color2, color3));
}

// How much of a Vertex pass's light reaches a point in view space, and from where.
float rasterd_vertex_light(int index, float3 position, bool has_cone, out float3 direction, out bool is_in_range)
{
    float4 light = unity_LightPosition[index], shape = unity_LightAtten[index];
    float3 offset = light.xyz - light.w * position;
    float squared = max(dot(offset, offset), 1e-6);
    direction = offset * rsqrt(squared);
    is_in_range = light.w == 0 || squared <= shape.w;
    float cone = saturate((max(dot(direction, unity_SpotDirection[index].xyz), 0) - shape.x) * shape.y);
    return (has_cone ? cone : 1) / (1 + shape.z * squared);
}

float3 ShadeVertexLightsFull(float4 vertex, float3 normal, int count, bool has_cones)
{
    float3 position = UnityObjectToViewPos(vertex), facing = normalize(mul((float3x3)unity_MatrixITMV, normal));
    float3 sum = UNITY_LIGHTMODEL_AMBIENT.rgb;
    for (int index = 0; index < count; index++) {
        float3 direction;
        bool is_in_range;
        float strength = rasterd_vertex_light(index, position, has_cones, direction, is_in_range);
        sum += unity_LightColor[index].rgb * (strength * max(dot(facing, direction), 0));
    }
    return sum;
}
float3 ShadeVertexLights(float4 vertex, float3 normal) { return ShadeVertexLightsFull(vertex, normal, 4, false); }

struct v2f_vertex_lit {
    float2 uv : TEXCOORD0;
    float4 diff : COLOR0;
    float4 spec : COLOR1;
};

// A texture's alpha is its gloss.
float4 VertexLight(v2f_vertex_lit light, sampler2D colors)
{
    float4 texel = tex2D(colors, light.uv);
    return texel * light.diff + float4(texel.a * light.spec.rgb, 0);
}

// The harmonics are linear in either colour space. A normal's w is 1.

float3 SHEvalLinearL0L1(float4 normal) { return mul(float3x4(unity_SHAr, unity_SHAg, unity_SHAb), normal); }
float3 SHEvalLinearL2(float4 n)
{
    float4 products = float4(n.x * n.y, n.y * n.z, n.z * n.z, n.z * n.x);
    return mul(float3x4(unity_SHBr, unity_SHBg, unity_SHBb), products) + (n.x * n.x - n.y * n.y) * unity_SHC.rgb;
}

float3 rasterd_from_linear(float3 color) { return IsGammaSpace() ? LinearToGammaSpace(color) : color; }
float3 rasterd_to_linear(float3 color) { return IsGammaSpace() ? GammaToLinearSpace(color) : color; }

float3 ShadeSH9(float4 normal)
{
    return RASTERD_OPENNESS * rasterd_from_linear(SHEvalLinearL0L1(normal) + SHEvalLinearL2(normal));
}
float3 ShadeSH3Order(float4 normal) { return rasterd_from_linear(SHEvalLinearL2(normal)); }
float3 ShadeSH12Order(float4 normal) { return rasterd_from_linear(SHEvalLinearL0L1(normal)); }
