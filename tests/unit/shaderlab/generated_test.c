/* Surface shaders and fixed-function passes. */
#include "tests/unit/shaderlab/bench.h"

#include <math.h>

/* The eye is straight before the vertex, and a light of colour (1, 0.5, 0) is at a cosine of 0.8. */
static void set_stage(void)
{
    lab_open();
    lab.keywords.engine = KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTPROBE_SH) | KEYWORD(SHADOWS_SCREEN);
    BIND("_WorldSpaceCameraPos", 0, 0, -2);
    BIND("_WorldSpaceLightPos0", 0.6f, 0, -0.8f, 0);
    BIND("_LightColor0", 1, 0.5f, 0, 1);
    BIND("unity_SHAb", 0, 0, 0, 0.2f);
    BIND("unity_WorldTransformParams", 0, 0, 0, 1);
}

TestSuite(shaderlab_generated, .init = set_stage, .fini = lab_close);

static void surface(const char *pragma, const char *members, const char *body, const char *more)
{
    lab_parse(IN_SUBSHADER("CGPROGRAM\n#pragma surface surf %s\nstruct Input { %s };\n%s\n"
                           "void surf(Input IN, inout SurfaceOutput%s o) { %s }\nENDCG"),
              pragma, members, more, strstr(pragma, "Standard") ? "Standard" : "", body);
}

/* What an expression of Input comes to, with and without a normal map. */
static const float *input_value(const char *members, const char *statements)
{
    surface("Lambert", members, statements, "");
    return lab_run(PASS_FORWARD_BASE);
}

Test(shaderlab_generated, lambert_in_every_path)
{
    surface("Lambert addshadow", "float2 uv_A;",
            "o.Albedo = 0.5; o.Emission = float3(0.1, 0, 0); o.Specular = 0.3;", "");
    lab.shadow = 0.5f;
    EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0.3, 0.1, 0.1, 1);
    EXPECT_COLOR(lab_run(PASS_FORWARD_ADD), 0.4, 0.2, 0, 1);
    EXPECT_COLOR(lab_run(PASS_PREPASS_BASE), 0.5, 0.5, 0, 0.3);
    BIND("_LightBuffer", 0.2f, 0.4f, 0, 1);
    EXPECT_COLOR(lab_run(PASS_PREPASS_FINAL), 0.2, 0.2, 0.1, 1);
    EXPECT_COLOR(lab_run(PASS_DEFERRED), 0.5, 0.5, 0.5, 1);
    EXPECT_COLOR(lab.outputs[2], 0.5, 0.5, 0);
    EXPECT_COLOR(lab.outputs[3], 0.1, 0, 0.1);
    lab.keywords.engine = KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTMAP_ON);
    BIND("unity_Lightmap", 0, 0, 0.3f, 1);
    BIND("unity_Lightmap_HDR", 2, 0);
    EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0.5, 0.2, 0.3);
    EXPECT_COLOR(lab.read_at, 0.75, 0.125);
    cr_expect_eq(lab.shader->subshaders->pass_count, 6);
}

Test(shaderlab_generated, blinn_phong_and_standard)
{
    BIND("_SpecColor", 0.5f, 0.5f, 0.5f, 1);
    surface("BlinnPhong", "float a;", "o.Specular = 0.125; o.Gloss = 0.5;", "");
    EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0.25 * pow(0.9, 8));
    surface("Standard", "float a;", "o.Albedo = 0.5; o.Metallic = 0.5; o.Smoothness = 0.25;", "");
    BIND("unity_SpecCube0", 0, 0, 0, 0);
    EXPECT_COLOR(lab_run(PASS_DEFERRED), 0.24, 0.24, 0.24, 1);
    EXPECT_COLOR(lab.outputs[1], 0.27, 0.27, 0.27, 0.25);
    EXPECT_COLOR(lab.outputs[3], 0, 0, 0.24 * 0.2);
    cr_expect_null(lab_pass(PASS_PREPASS_BASE));
}

Test(shaderlab_generated, every_form_of_lighting_function)
{
    static const char *const forms[] = {
        "half4 LightingX(SurfaceOutput s, half3 l, half a) { return half4(l.x, a, 0, 1); }",
        "half4 LightingX(SurfaceOutput s, half3 l, half3 v, half a) { return half4(l.x, -a * v.z, 0, 1); }",
        "half4 LightingX(SurfaceOutput s, UnityGI g) { return half4(g.light.dir.x, g.light.color.r, 0, 1); }",
        "half4 LightingX(inout SurfaceOutput s, half3 v, UnityGI g) { return half4(0.6, -s.Gloss * v.z, 0, "
        "1); }\n"
        "void LightingX_GI(inout SurfaceOutput s, UnityGIInput d, inout UnityGI g) { s.Gloss = d.atten; }",
    };
    lab.shadow = 0.25f;
    for (int i = 0; i < COUNT(forms); i++) {
        surface("X", "float a;", "", forms[i]);
        EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0.6, 0.25, 0);
        cr_expect_eq(lab.shader->subshaders->pass_count, 2);
    }
    surface("X", "float a;", "",
            "half4 LightingX(SurfaceOutput s, half3 l, half a) { return 0; }\n"
            "half4 LightingX_PrePass(SurfaceOutput s, half4 l) { return l.a / 4; }\n"
            "// LightingX_Deferred");
    EXPECT_COLOR(lab_run(PASS_PREPASS_FINAL), 0.25);
    cr_expect_null(lab_pass(PASS_DEFERRED));
}

Test(shaderlab_generated, input_members)
{
    BIND("_A_ST", 2, 1, 0, 0.25f);
    EXPECT_COLOR(input_value("float2 uv_A; float2 uv2_B;", "o.Emission = float3(IN.uv_A, IN.uv2_B.x);"), 0.5,
                 0.75, 0.75);
    EXPECT_COLOR(input_value("float4 c : COLOR; float f : VFACE;", "o.Emission = IN.c * IN.f;"), 0.2, 0.4,
                 0.6);
    EXPECT_COLOR(
        input_value("float4 screenPos; float3 worldPos;", "o.Emission = IN.screenPos.w + IN.worldPos;"), 1, 1,
        1);
    EXPECT_COLOR(input_value("float3 viewDir;", "o.Emission = IN.viewDir;"), 0, 0, -1);
    EXPECT_COLOR(input_value("float3 worldRefl, worldNormal;",
                             "o.Emission = IN.worldRefl + IN.worldNormal + o.Normal;"),
                 0, 0, -3);
}

Test(shaderlab_generated, writing_the_normal_moves_the_surface_to_tangent_space)
{
#define TILT "o.Normal = float3(0, 0.6, 0.8);"
    EXPECT_COLOR(input_value("float3 viewDir;", TILT "o.Emission = IN.viewDir;"), 0, 0, 1);
    EXPECT_COLOR(input_value("float3 worldNormal; INTERNAL_DATA",
                             TILT "o.Emission = WorldNormalVector(IN, o.Normal);"),
                 0, 0.6, -0.8);
    EXPECT_COLOR(input_value("float3 worldRefl; INTERNAL_DATA;",
                             TILT "o.Emission = WorldReflectionVector(IN, o.Normal);"),
                 0, 0.96, -0.28);
    EXPECT_COLOR(input_value("float a;", TILT "o.Albedo = 1;"), 0.64, 0.32, 0.2);
}

Test(shaderlab_generated, vertex_and_final_functions_and_keywords)
{
    surface("Lambert vertex : lift finalcolor:color noambient keepalpha\n#pragma multi_compile _ MORE",
            "float3 worldPos;\n#ifdef MORE\nfloat2 extra[2];\n#endif\n",
            "o.Emission = IN.worldPos; o.Alpha = 0.5;",
            "struct mesh { float4 vertex : POSITION; float3 normal : NORMAL; };\n"
            "void lift(inout mesh v, out Input o) { v.vertex.y += 0.25;\n#ifdef MORE\no.extra[1].y = "
            "0.75;\n#endif\n}\n"
            "void color(Input IN, SurfaceOutput o, inout fixed4 c) {\n#ifdef MORE\nc.r = "
            "IN.extra[1].y;\n#endif\n}");
    EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0, 0.25, 0, 0.5);
    lab.keywords.names = (const char *[]){"MORE"};
    lab.keywords.count = 1;
    EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0.75, 0.25);
}

Test(shaderlab_generated, alpha_modes)
{
    static const struct {
        const char *pragma;
        enum blend_factor source, destination;
        float alpha;
    } cases[] = {
        {"Lambert alpha", BLEND_SRC_ALPHA, BLEND_ONE_MINUS_SRC_ALPHA, 0.25f},
        {"Standard alpha:fade", BLEND_SRC_ALPHA, BLEND_ONE_MINUS_SRC_ALPHA, 0.25f},
        {"Standard alpha", BLEND_ONE, BLEND_ONE_MINUS_SRC_ALPHA, 0.04f + 0.96f * 0.25f},
        {"Lambert decal:add", BLEND_ONE, BLEND_ONE, 0.25f},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        surface(cases[i].pragma, "float a;", "o.Alpha = 0.25;", "");
        struct render_state base = lab_state(lab_pass(PASS_FORWARD_BASE)),
                            added = lab_state(lab_pass(PASS_FORWARD_ADD));
        cr_expect(blend_is(base.color, cases[i].source, cases[i].destination) && !base.depth_write, "%s",
                  cases[i].pragma);
        cr_expect(blend_is(added.color, cases[i].source, BLEND_ONE) &&
                  lab.shader->subshaders->pass_count == 2);
        EXPECT_COLOR(lab_run(PASS_FORWARD_BASE) + 3, cases[i].alpha);
    }
    surface("Lambert alphatest:_Cut addshadow", "float a;", "o.Alpha = 0.25;", "");
    for (int above = 0; above < 2; above++) {
        BIND("_Cut", above ? 0.3f : 0.25f);
        lab_run(PASS_SHADOW_CASTER);
        cr_expect_eq(lab.kept, !above);
    }
}

Test(shaderlab_generated, an_added_pass_is_shadowed_on_request_and_fogs_to_black)
{
    lab.keywords.engine |= KEYWORD(FOG_LINEAR);
    lab.shadow = 0.5f;
    BIND("unity_FogParams", 0, 0, 0, 0.5f);
    BIND("unity_FogColor", 0, 0, 1, 1);
    surface("Lambert fullforwardshadows", "float a;", "o.Albedo = 1;", "");
    EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0.2, 0.1, 0.6);
    EXPECT_COLOR(lab_run(PASS_FORWARD_ADD), 0.2, 0.1, 0);
    surface("Lambert noshadow nofog", "float a;", "o.Albedo = 1;", "");
    EXPECT_COLOR(lab_run(PASS_FORWARD_BASE), 0.8, 0.4, 0.2);
}

Test(shaderlab_generated, combiners)
{
    static const struct {
        const char *combine;
        float red, alpha;
    } cases[] = {
        {"texture", 0.5f, 0.25f},
        {"texture * primary DOUBLE, one - constant", 0.2f, 0.6f},
        {"texture + previous alpha", 1, 1},
        {"texture +- constant", 0.1f, 0.15f},
        {"texture - constant quad", 1, 0},
        {"constant lerp (texture) previous", 0.175f, 0.7f},
        {"texture * constant + primary", 0.4f, 0.9f},
    };
    BIND("_T", 0.5f, 0.5f, 0.5f, 0.25f);
    BIND("_A", 0.4f);
    for (int i = 0; i < COUNT(cases); i++) {
        lab_parse(IN_PASS("SetTexture [_T] { constantColor (0.1, 0, 0, [_A]) combine %s }"),
                  cases[i].combine);
        EXPECT_COLOR(lab_run(PASS_ALWAYS), cases[i].red);
        EXPECT_COLOR(lab.outputs[0] + 3, cases[i].alpha);
    }
}

Test(shaderlab_generated, fixed_function_lighting)
{
    BIND("glstate_lightmodel_ambient", 0, 0, 0.1f);
    BIND("unity_MatrixMV", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 2, 0, 0, 0, 1);
    BIND("unity_LightColor", 1, 0.5f, 0, 0);
    BIND("unity_LightPosition", 0.6f, 0, -0.8f, 0);
    BIND("unity_LightAtten", -1, 1, 0, 0);
    lab_parse(IN_SUBSHADER("Lighting On Material { Diffuse (1, 1, 1, 0.5) Ambient (1, 1, 1) } Pass {}"));
    EXPECT_COLOR(lab_run(PASS_VERTEX), 0.4, 0.2, 0.1, 0.5);
    lab_parse(IN_PASS(
        "Lighting On ColorMaterial AmbientAndDiffuse SeparateSpecular On\n"
        "Material { Specular (1, 0, 0) Shininess 0.125 } SetTexture [_T] { combine primary double }"));
    EXPECT_COLOR(lab_run(PASS_VERTEX), 0.16 + 0.5 * pow(0.9, 8), 0.16, 0.12);
}

Test(shaderlab_generated, fixed_function_tests_fog_and_channels)
{
    lab_parse(IN_PASS("Color (1, 1, 1, 0.5) AlphaTest Greater 0.5"));
    lab_run(PASS_ALWAYS);
    cr_expect(!lab.kept);
    lab_parse(IN_PASS(
        "Color (1, 1, 1, 0.5) AlphaTest GEqual 0.5 Fog { Mode Linear Range -1, 3 Color (0, 1, 0) }\n"
        "BindChannels { Bind \"texcoord1\", texcoord0 } SetTexture [_T] { combine texture * previous }"));
    EXPECT_COLOR(lab_run(PASS_ALWAYS), 0.75, 1, 0.75, 0.5);
    EXPECT_COLOR(lab.read_at, 0.75, 0.125);
    cr_expect(lab.kept);
}
