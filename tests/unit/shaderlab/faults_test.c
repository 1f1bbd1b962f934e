/* Each fault's words and place. A backtick marks the place, and is no part of the source. */
#include "tests/unit/shaderlab/bench.h"

#include <stdio.h>

TestSuite(shaderlab_faults, .init = lab_open, .fini = lab_close);

#define PROPERTY(text) "Shader \"T\" { Properties { " text " } SubShader { Pass {} } }"
#define SURFACE(pragma, code) \
    IN_SUBSHADER("CGPROGRAM\n#pragma surface " pragma "\nstruct Input { float2 uv_A; };\n" code "\nENDCG")
#define SURF "void surf(Input IN, inout SurfaceOutput o) {}\n"

static void expect_fault(const char *marked, const char *detail)
{
    int line = 1, column = 1, before = (int)strcspn(marked, "`");
    for (int i = 0; i < before; i++) {
        line += marked[i] == '\n';
        column = marked[i] == '\n' ? 1 : column + ((marked[i] & 0xc0) != 0x80);
    }
    char text[1024];
    snprintf(text, sizeof text, "%.*s%s", before, marked, marked + before + 1);
    cr_expect(!lab_try(text) || !shaderlab_check(lab.shader, &lab.context), "%s is accepted", marked);
    cr_expect_eq(lab.problem.fault, FAULT_BAD_SHADER, "%s", marked);
    cr_expect_str_eq(lab.problem.detail, detail, "%s gives: %s", marked, lab.problem.detail);
    cr_expect(strcmp(lab.problem.file, "test.shader") == 0 && lab.problem.line == line &&
                  lab.problem.column == column,
              "%s is at %s:%d:%d", marked, lab.problem.file, lab.problem.line, lab.problem.column);
}

#define EXPECT_FAULTS(cases)               \
    for (int i = 0; i < COUNT(cases); i++) \
    expect_fault((cases)[i][0], (cases)[i][1])

Test(shaderlab_faults, blocks)
{
    static const char *const cases[][2] = {
        {"`", "expected the file to start with Shader \"Name\" {, but the file ends"},
        {"`Shadr \"T\" {}",
         "expected the file to start with Shader \"Name\" {, but found 'Shadr'; did you mean 'Shader'?"},
        {"Shader `T {}", "expected the shader's name, in quotes, but found 'T'"},
        {"Shader `\"T {\n}", "this text has no closing quote"},
        {"Shader \"\u00e9\" `SubShader", "expected '{' after Shader, but found 'SubShader'"},
        {"Shader \"T\" `{ SubShader { Pass {} }", "this '{' of Shader has no closing '}'"},
        {"`Shader \"T\" {}", "this shader has neither a SubShader nor a Fallback"},
        {"Shader \"T\" { `SubShaedr {} }",
         "expected Properties, SubShader, Fallback or '}', but found 'SubShaedr'; did you mean 'SubShader'?"},
        {"Shader \"T\" { `Pass {} }", "Pass belongs in a SubShader, not directly in Shader"},
        {"Shader \"T\" { `CGPROGRAM\nENDCG }",
         "CGPROGRAM belongs in a Pass or a SubShader, not directly in Shader"},
        {IN_SUBSHADER("Pass {\n`Pass {}"),
         "Pass cannot be inside the Pass of line 1; is a '}' missing before it?"},
        {IN_PASS("`ZWirte Off"),
         "expected Name, Tags, render state, CGPROGRAM or '}', but found 'ZWirte'; did you mean 'ZWrite'?"},
        {IN_PASS("`CGPROGRAM\n// ENDCG\n"), "this CGPROGRAM has no ENDCG"},
        {IN_PASS("`HLSLPROGRAM\n} Pass { HLSLPROGRAM\nENDHLSL"), "this HLSLPROGRAM has no ENDHLSL"},
        {IN_PASS(PROGRAM("") "`" PROGRAM("")), "a Pass has one program; put this one in a Pass of its own"},
        {IN_PASS("Tags { `Queue = \"A\" }"),
         "expected a tag, like \"Queue\" = \"Transparent\", but found 'Queue'"},
        {IN_PASS("Tags { \"A\" `\"B\" }"), "expected '=' after the tag's name, but found \"B\""},
        {IN_SUBSHADER("UsePass `\"Toon\""), "expected \"Shader/PASS\" after UsePass: a shader's name, '/' "
                                            "and a pass's name, but found \"Toon\""},
        {"Shader \"T\" { Fallback `Diffuse }",
         "expected a shader's name in quotes, or Off, after Fallback, but found 'Diffuse'"},
        {IN_PASS(PROGRAM("#pragma `geometry g")),
         "this needs a geometry stage, which rasterd does not support, and no other SubShader can run"},
    };
    EXPECT_FAULTS(cases);
}

Test(shaderlab_faults, properties)
{
    static const char *const cases[][2] = {
        {PROPERTY("`[HDR _A\n"), "this attribute has no closing ']'"},
        {PROPERTY("`= 1"),
         "expected a property, like _Color (\"Color\", Color) = (1, 1, 1, 1), but found '='"},
        {PROPERTY("_A (`A, Float) = 1"), "expected the property's label, in quotes, but found 'A'"},
        {PROPERTY("_A (\"\", `Colour) = 1"),
         "expected a type: Float, Range, Int, Integer, Color, Vector, 2D, Cube or 3D, "
         "but found 'Colour'; did you mean 'Color'?"},
        {PROPERTY("_A (\"\", Range`) = 1"),
         "expected the bounds after Range, as in Range(0, 1), but found ')'"},
        {PROPERTY("_A (\"\", Float) `_B"), "expected '=' and a default, but found '_B'"},
        {PROPERTY("_A (\"\", Float) = `1e99"), "this number is too large"},
        {PROPERTY("_A (\"\", Color) = `1"), "expected a default like (1, 1, 1, 1), but found '1'"},
        {PROPERTY("_A (\"\", Color) = (1, 1, 1, 1`, 1)"), "expected ')' after four numbers, but found ','"},
        {PROPERTY("_A (\"\", 2D) = `white {}"),
         "expected a default texture, like \"white\" {}, but found 'white'"},
    };
    EXPECT_FAULTS(cases);
}

Test(shaderlab_faults, commands)
{
    static const char *const cases[][2] = {
        {IN_PASS("Cull `Frnt"),
         "expected Back, Front, Off or a [_Property] for Cull, but found 'Frnt'; did you mean 'Front'?"},
        {IN_PASS("ZTest `LEqal"),
         "expected Never, Less, Equal, LEqual, Greater, NotEqual, GEqual, Always or a [_Property] "
         "for ZTest, but found 'LEqal'; did you mean 'LEqual'?"},
        {IN_PASS("Blend One `}"),
         "expected Zero, One, SrcColor, SrcAlpha, DstColor, DstAlpha, OneMinusSrcColor, "
         "OneMinusSrcAlpha, OneMinusDstColor, OneMinusDstAlpha, SrcAlphaSaturate or a [_Property] "
         "for Blend's second factor, but found '}'"},
        {IN_PASS("BlendOp `Overlay"),
         "expected Add, Sub, RevSub, Min, Max or a [_Property] for BlendOp, but found 'Overlay'"},
        {IN_PASS("ColorMask `RGX"),
         "expected some of the letters RGBA, 0 or a [_Property] for ColorMask, but found 'RGX'"},
        {IN_PASS("Offset 1 `1"), "expected ',' between Offset's factor and units, but found '1'"},
        {IN_PASS("ZWrite [_Z `Cull"), "expected ']' after the property's name, but found 'Cull'"},
        {IN_PASS("Stencil { `Reff 1 }"),
         "expected Ref, ReadMask, WriteMask, Comp, Pass, Fail or ZFail in Stencil, but found "
         "'Reff'; did you mean 'Ref'?"},
        {IN_PASS("Stencil { WriteMask `All }"),
         "expected a number or a [_Property] for WriteMask, but found 'All'"},
        {IN_PASS("Color `red"), "expected a colour, like (1, 1, 1, 1) or [_Color], but found 'red'"},
        {IN_PASS("Material { `Difuse [_C] }"),
         "expected Diffuse, Ambient, Specular, Emission or Shininess for Material, but "
         "found 'Difuse'; did you mean 'Diffuse'?"},
        {IN_PASS("SetTexture `_MainTex {}"),
         "expected a property's name in square brackets, but found '_MainTex'"},
        {IN_PASS("SetTexture [_T] { combine texture * `primry }"),
         "expected Texture, Previous, Primary or Constant for Combine, but found 'primry'; did you mean "
         "'Primary'?"},
        {IN_PASS("SetTexture [_T] SetTexture [_T] SetTexture [_T] SetTexture [_T] SetTexture [_T] SetTexture "
                 "[_T] "
                 "SetTexture [_T] SetTexture [_T] SetTexture `[_T]"),
         "there are more than 8 SetTexture commands in one pass"},
    };
    EXPECT_FAULTS(cases);
}

Test(shaderlab_faults, programs)
{
    static const char *const cases[][2] = {
        {IN_PASS("`CGPROGRAM\n#pragma vertex v\nENDCG"),
         "this program names no fragment function: add a line like #pragma fragment frag"},
        {IN_PASS("CGPROGRAM\n#pragma `vertex // v\nENDCG"),
         "expected a function's name after #pragma vertex"},
        {IN_SUBSHADER("`" PROGRAM("")),
         "a program directly in a SubShader needs #pragma surface; one with vertex and "
         "fragment functions belongs in a Pass { }"},
        {IN_PASS(PROGRAM("`#include \"AutoLigth.cginc\"")),
         "cannot find the include file \"AutoLigth.cginc\"; did you mean 'AutoLight.cginc'?"},
        {IN_PASS(PROGRAM("`#include \"mine.cginc\"")),
         "cannot find the include file \"mine.cginc\"; send it with the shader, or put it beside it"},
        {IN_PASS(PROGRAM("`#include \"TerrainEngine.cginc\"")),
         "cannot find the include file \"TerrainEngine.cginc\": if it is Unity's, it is not among those that "
         "rasterd has"},
    };
    EXPECT_FAULTS(cases);
}

Test(shaderlab_faults, surfaces)
{
    static const char *const cases[][2] = {
        {IN_SUBSHADER("CGPROGRAM\n#pragma `surface surf\nENDCG"),
         "expected a function and a lighting model, as in #pragma surface surf Lambert"},
        {IN_PASS("CGPROGRAM\n#pragma surface `surf Lambert\nENDCG"),
         "a surface shader makes its own passes: move its block out of the Pass, into the SubShader"},
        {SURFACE("surf Lambert vertex:`", SURF), "expected a name after 'vertex:'"},
        {SURFACE("`srf Lambert", SURF), "there is no surface function named 'srf'; did you mean 'surf'?"},
        {SURFACE("surf Lambert", "void `surf(Input IN) {}"),
         "the surface function 'surf' must take (Input IN, inout SurfaceOutput o)"},
        {SURFACE("surf Lambert", "void surf(Input IN, SurfaceOutput `o) {}"),
         "a surface function's second parameter must be inout"},
        {SURFACE("surf Lambert", "void surf(float `IN, inout SurfaceOutput o) {}"),
         "expected a struct here, not a float"},
        {SURFACE("surf Lambert", "void surf(Input IN, inout Input `o) {}"),
         "a surface's output, here Input, needs Albedo and Normal"},
        {SURFACE("surf `Standrd", SURF),
         "the lighting model 'Standrd' needs a function named LightingStandrd; did you mean 'Standard'?"},
        {SURFACE("surf `Standard", SURF),
         "the lighting model 'Standard' takes a SurfaceOutputStandard, but 'surf' fills in a SurfaceOutput"},
        {SURFACE("surf Flat", SURF "half4 `LightingFlat(SurfaceOutput s, half atten) { return 1; }"),
         "the lighting function 'LightingFlat' must take (SurfaceOutput s, half3 lightDir, half atten) or "
         "(SurfaceOutput s, "
         "UnityGI gi), either with a half3 viewDir before the last"},
        {SURFACE("surf Lambert vertex:`swell", SURF "void swel(inout appdata_full v) {}"),
         "there is no vertex function named 'swell'; did you mean 'swel'?"},
        {SURFACE("surf Lambert finalcolor:tint", SURF "void `tint(inout fixed4 c) {}"),
         "the final function 'tint' must take (Input IN, SurfaceOutput o, inout fixed4 color)"},
    };
    EXPECT_FAULTS(cases);
}

Test(shaderlab_faults, a_check_finds_what_only_one_keyword_or_light_shows)
{
    lab_parse(
        IN_PASS(PROGRAM("#pragma shader_feature RARE\n#ifdef RARE\n#error no\n#endif\n" RETURNING("1"))));
    cr_expect(!shaderlab_check(lab.shader, &lab.context) && lab.problem.line == 7);
    cr_expect(strstr(lab.problem.detail, "with the keyword RARE: ") == lab.problem.detail, "%s",
              lab.problem.detail);
    lab_parse(
        IN_PASS(PROGRAM("#pragma multi_compile_fwdadd\n#ifdef SPOT\n#error no\n#endif\n" RETURNING("1"))));
    cr_expect(!shaderlab_check(lab.shader, &lab.context) && lab.problem.line == 7);
}

Test(shaderlab_faults, a_check_only_warns_of_variants_that_are_seldom_drawn)
{
    lab_parse(IN_PASS(PROGRAM(
        "#pragma multi_compile_fwdadd\n#pragma shader_feature DEEP\nsampler3D _V;\n"
        "#ifdef POINT_COOKIE\n#error no\n#endif\n" RETURNING("0\n#ifdef DEEP\n+ tex3D(_V, 0)\n#endif\n"))));
    cr_expect(shaderlab_check(lab.shader, &lab.context), "%s", lab.problem.detail);
    cr_assert_eq(lab.warnings.count, 2);
    cr_expect(strstr(lab.warnings.texts[0], "POINT_COOKIE") &&
              strstr(lab.warnings.texts[1], "keyword DEEP: 3D"));
}

Test(shaderlab_faults, a_fault_in_a_surface_function_is_at_its_own_place)
{
    lab_parse(SURFACE("surf Lambert", "void surf(Input IN, inout SurfaceOutput o) {\no.Albdo = 1; }"));
    cr_expect(!shaderlab_check(lab.shader, &lab.context) && strstr(lab.problem.detail, "Albedo"));
    cr_expect(lab.problem.line == 5 && lab.problem.column == 3, "%d:%d", lab.problem.line,
              lab.problem.column);
}
