/* The maths of our include files, against values worked out here. */
#include "tests/unit/shaderlab/bench.h"

#include <math.h>

TestSuite(shaderlab_includes, .init = lab_open, .fini = lab_close);

static const float *evaluate(const char *statements)
{
    lab_parse(IN_PASS(PROGRAM("#pragma multi_compile_fwdadd_fullshadows\n#pragma multi_compile_fog\n"
                              "#include \"UnityPBSLighting.cginc\"\n#include \"AutoLight.cginc\"\n"
                              "#include \"UnityUI.cginc\"\nfloat4 frag(v2f_img i) : SV_Target { %s }")),
              statements);
    return lab_run(PASS_ALWAYS);
}

Test(shaderlab_includes, spaces)
{
    BIND("unity_ObjectToWorld", 2, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    BIND("unity_WorldToObject", 0.5f, 0, 0, -0.5f, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    BIND("_WorldSpaceCameraPos", 5, 0, -3);
    BIND("_WorldSpaceLightPos0", 3, 2, 0, 1);
    BIND("_ProjectionParams", 1, 1, 11, 1 / 11.0f);
    EXPECT_COLOR(evaluate("return UnityObjectToWorldNormal(float3(1, 1, 0)).xyzz;"), 1 / sqrt(5), 2 / sqrt(5),
                 0);
    EXPECT_COLOR(evaluate("return mul(_Object2World, float4(1, 1, 1, 1));"), 3, 1, 1, 1);
    EXPECT_COLOR(evaluate("return ObjSpaceViewDir(float4(1, 0, 0, 1)).xyzz;"), 1, 0, -3);
    EXPECT_COLOR(evaluate("return WorldSpaceLightDir(float4(1, 0, 0, 1)).xyzz;"), 0, 2, 0);
    EXPECT_COLOR(evaluate("return ComputeScreenPos(float4(-2, 1, 3, 4));"), 1, 2.5, 3, 4);
    lab.keywords.engine = KEYWORD(DIRECTIONAL);
    EXPECT_COLOR(evaluate("return UnityWorldSpaceLightDir(7).xyzz;"), 3, 2, 0);
}

Test(shaderlab_includes, depth_and_normals)
{
    /* Planes at 1 and 11, where a depth of 0.55 is 2 away. */
    BIND("_ZBufferParams", -10, 11, -10 / 11.0f, 1);
    EXPECT_COLOR(evaluate("return float4(LinearEyeDepth(0.55), Linear01Depth(0.55), 0, 0);"), 2, 2 / 11.0);
    EXPECT_COLOR(evaluate("return EncodeDepthNormal(0.3, float3(0.6, 0, 0.8));"), 0.5 + 0.3 / (1.7777 * 1.8),
                 0.5, 76 / 255.0, 0.5);
    EXPECT_COLOR(
        evaluate("float d; float3 n; DecodeDepthNormal(EncodeDepthNormal(0.3, float3(0.6, 0, 0.8)), d, n);"
                 "return float4(n, d);"),
        0.6, 0, 0.8, 0.3);
    EXPECT_COLOR(evaluate("return DecodeFloatRGBA(EncodeFloatRGBA(0.123));"), 0.123);
    EXPECT_COLOR(evaluate("return UnpackNormal(float4(0.5, 0.5, 1, 0.5)).xyzz;"), 0, 0, 1);
    EXPECT_COLOR(evaluate("return UnpackScaleNormal(float4(0.65, 0.5, 0, 0), 2).xyzz;"), 0.6, 0, 0.8);
}

Test(shaderlab_includes, colours_and_lightmaps)
{
    EXPECT_COLOR(
        evaluate("return float4(GammaToLinearSpaceExact(0.5), LinearToGammaSpaceExact(0.214041), 0, 0);"),
        0.214041, 0.5);
    cr_expect_float_eq(evaluate("return GammaToLinearSpace(0.5).r;")[0], 0.214041, 2e-3);
    BIND("unity_Lightmap_HDR", 34.49f, 2.2f);
    EXPECT_COLOR(evaluate("return DecodeLightmap(float4(0.1, 0, 0, 0.5)).r;"), 3.449 * pow(0.5, 2.2));
    BIND("unity_Lightmap_HDR", 2, 0);
    EXPECT_COLOR(evaluate("return DecodeLightmap(float4(0.1, 0, 0, 0)).r;"), 0.2);
    EXPECT_COLOR(evaluate("return DecodeHDR(float4(0.3, 0, 0, 0), unity_SpecCube0_HDR).r;"), 0.3);
}

Test(shaderlab_includes, fog)
{
    static const char code[] = "float4 c = float4(1, 1, 1, 0.5); UNITY_APPLY_FOG(float2(4, 0), c); return c;";
    BIND("unity_FogParams", 0.1f / sqrtf(logf(2)), 0.1f / logf(2), -1 / 8.0f, 10 / 8.0f);
    BIND("unity_FogColor", 0, 1, 0, 1);
    EXPECT_COLOR(evaluate(code), 1, 1, 1, 0.5);
    lab.keywords.engine = KEYWORD(FOG_LINEAR);
    EXPECT_COLOR(evaluate(code), 0.75, 1, 0.75, 0.5);
    lab.keywords.engine = KEYWORD(FOG_EXP);
    EXPECT_COLOR(evaluate(code), exp(-0.4));
    lab.keywords.engine = KEYWORD(FOG_EXP2);
    EXPECT_COLOR(evaluate(code), exp(-0.16));
}

Test(shaderlab_includes, harmonics_and_vertex_lights)
{
    BIND("unity_SHAr", 0.1f, 0, 0.2f, 0.3f);
    BIND("unity_SHBg", 0, 0, 0.5f, 0.25f);
    BIND("unity_SHC", 0, 0, 1, 0);
    EXPECT_COLOR(evaluate("return ShadeSH9(float4(0.6, 0, 0.8, 1)).rgbb;"), 0.52, 0.44, 0.36);
    lab.keywords.gamma = true;
    EXPECT_COLOR(evaluate("return ShadeSH9(float4(0.6, 0, 0.8, 1)).rgbb;"),
                 1.055 * pow(0.52, 1 / 2.4) - 0.055);
    EXPECT_COLOR(
        evaluate("return Shade4PointLights(float4(0, 3, 0, 0), 0, float4(2, 4, -1, 0), float3(1, 0, 0), "
                 "float3(0, 1, 0), 1, 1, 0.25, 0, float3(0, 0, 1)).rgbb;"),
        0.5, 0.8 / 7.25, 0);
    BIND("glstate_lightmodel_ambient", 0.05f);
    BIND("unity_LightColor", 0, 1, 0, 0, 0, 0, 1, 0);
    BIND("unity_LightPosition", 0, 0.6f, 0.8f, 0, 0, 0, 2, 1);
    BIND("unity_LightAtten", -1, 1, 0, 0, -1, 1, 0.25f, 100);
    EXPECT_COLOR(evaluate("return ShadeVertexLights(float4(0, 0, 0, 1), float3(0, 0, 1)).rgbb;"), 0.1, 0.8,
                 0.5);
}

Test(shaderlab_includes, attenuation_cookies_and_shadows)
{
    static const struct {
        unsigned engine;
        float z, wanted;
    } cases[] = {
        {KEYWORD(DIRECTIONAL), 0.4f, 1},
        {KEYWORD(DIRECTIONAL) | KEYWORD(SHADOWS_SCREEN), 0.4f, 0.1f},
        {KEYWORD(DIRECTIONAL_COOKIE), 0.4f, 0.8f},
        {KEYWORD(POINT_COOKIE), 0.4f, 0.8f * 0.25f},
        {KEYWORD(SPOT) | KEYWORD(SHADOWS_DEPTH), 0.4f, 0.8f * 0.25f * 0.1f},
        {KEYWORD(SPOT), -0.4f, 0},
        {KEYWORD(POINT) | KEYWORD(SHADOWS_CUBE), 0.4f, 0.5f * 0.1f},
    };
    lab.shadow = 0.1f;
    BIND("_LightTexture0", 0.5f, 0.5f, 0.5f, 0.8f);
    BIND("_LightTextureB0", 0.25f, 0.25f, 0.25f, 0.25f);
    for (int i = 0; i < COUNT(cases); i++) {
        lab.keywords.engine = cases[i].engine;
        BIND("_WorldSpaceCameraPos", 0.3f, 0, cases[i].z);
        EXPECT_COLOR(evaluate("UNITY_LIGHT_ATTENUATION(a, i, _WorldSpaceCameraPos) return a;"),
                     cases[i].wanted);
    }
    EXPECT_COLOR(lab.read_at, 0.25, 0.25);
}

Test(shaderlab_includes, the_standard_brdf)
{
    static const char code[] =
        "UnityLight l = { 2, 2, 2, 0.6, 0, 0.8, 0 }; UnityIndirect g = { 0, 0.1, 0, 0, 0, 1 };"
        "return BRDF1_Unity_PBS(0.5, 0.04, 0.96, 0.4, float3(0, 0, 1), float3(0, 0.6, 0.8), l, g);";
    double a = 0.36, n_l = 0.8, n_v = 0.8, length = sqrt(0.72 + 2.56), n_h = 1.6 / length,
           l_h = 1.64 / length;
    double ggx = a * a / (M_PI * pow(n_h * n_h * (a * a - 1) + 1, 2));
    double visibility = 0.5 / (2 * n_l * (n_v * (1 - a) + a)), fresnel = 0.04 + 0.96 * pow(1 - l_h, 5);
    double burley = pow(1 + (0.5 + 2 * 0.6 * l_h * l_h - 1) * pow(0.2, 5), 2),
           grazing = 0.04 + 0.4 * pow(0.2, 5);
    double direct = 2 * n_l * (0.5 * burley + M_PI * ggx * visibility * fresnel);
    EXPECT_COLOR(evaluate(code), direct, direct + 0.05, direct + grazing / (1 + a * a));
    lab.keywords.gamma = true;
    direct = 2 * n_l * (0.5 * burley + sqrt(M_PI * ggx * visibility) * fresnel);
    EXPECT_COLOR(evaluate(code), direct, direct + 0.05, direct + grazing * (1 - 0.28 * a * 0.6));
}

Test(shaderlab_includes, instanced_properties_are_uniforms_in_either_spelling)
{
    BIND("_A", 0.25f);
    lab_parse(IN_PASS(PROGRAM("UNITY_INSTANCING_BUFFER_START(P) UNITY_DEFINE_INSTANCED_PROP(float, _A) "
                              "UNITY_INSTANCING_BUFFER_END(P)\n" RETURNING(
                                  "UNITY_ACCESS_INSTANCED_PROP(P, _A) + UNITY_ACCESS_INSTANCED_PROP(_A)"))));
    EXPECT_COLOR(lab_run(PASS_ALWAYS), 0.5);
}
