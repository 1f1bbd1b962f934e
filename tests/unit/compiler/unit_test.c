/* Includes, built-in text, and what a unit can be asked. */
#include "tests/unit/compiler/bench.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static void expect_red(struct shader_source source, float expected)
{
    struct built_shader *shader = shader_build(source);
    cr_assert(shader->module, "%d: %s", shader->problem.line, shader->problem.detail);
    struct shader_run *run = run_create(shader->module);
    run_shader(run, shader->module);
    cr_expect_eq(run->outputs[0][0].number, expected);
    free(run);
    shader_release(shader);
}

Test(unit, includes_and_given_macros)
{
    expect_red(
        (struct shader_source){
            .text = "#define QUOTE(x) #x\n#include QUOTE(mine.cginc)\n#include <mine.cginc>\n" PLAIN_VERTEX
                    "float4 frag() : COLOR { return once + N; }",
            .mine = "\xef\xbb\xbf#pragma once\nstatic float once = 2;",
            .define = "N=3"},
        5);
}

Test(unit, the_users_names_hide_ours_from_the_user_alone)
{
    expect_red(
        (struct shader_source){
            .text = "#include \"ours.cginc\"\nstatic int2 gain = 20; half base(half x) { return 300; } "
                    "struct Data { float x; };" PLAIN_VERTEX
                    "float4 frag() : COLOR { Data d = {4000}; return total() + gain.y + base(1.0) + d.x; }",
            .ours = "static float gain = 1; struct Data { float a, b; }; float base(float x) { return x; }"
                    "float total() { Data d = {1, 2}; return base(gain) + d.b; } float never() { not even ( "
                    "syntax }"},
        4323);
}

Test(unit, pragmas_and_warnings_are_passed_on)
{
    struct built_shader *shader = shader_build((struct shader_source){
        .text = "#pragma  vertex /* the */ vert // stage\n#if 0\n#pragma dead\n#endif\n#pragma surface s "
                "alpha:fade \\\n noshadow\n#warning take care\n"
                "float4 vert(float4 p : TEXCORD0) : SV_POSITION { return p; } float4 frag() : COLOR { return "
                "1; }"});
    cr_expect_str_eq(shader->pragmas, "1:vertex vert;5:surface s alpha:fade noshadow;");
    cr_expect_str_eq(shader->warnings.texts[0], "main.shader:7: #warning take care");
    cr_expect_str_eq(shader->warnings.texts[1],
                     "main.shader:8: a mesh has no 'TEXCORD0', so it reads as 0; did you mean 'TEXCOORD'?");
    shader_release(shader);
}

Test(unit, a_missing_feature_counts_only_where_it_runs)
{
#define DECLARED                                                                                           \
    "sampler3D volume; StructuredBuffer<float4> list; float4 deep() { return tex3D(volume, 0); }"          \
    "[maxvertexcount(3)] void geom(triangle float4 p[3] : SV_POSITION, inout TriangleStream<float4> s) { " \
    "s.Append(p[0]); }" PLAIN_VERTEX
    expect_red((struct shader_source){.text = DECLARED
                                      "float4 frag() : COLOR { if (false) return deep(); return 2; }"},
               2);
    struct built_shader *shader =
        shader_build((struct shader_source){.text = DECLARED "float4 frag() : COLOR { return deep(); }"});
    cr_expect_str_eq(unit_missing_feature(shader->unit), "3D textures");
    shader_release(shader);
    shader = shader_build((struct shader_source){.text = DECLARED "float4 frag() : COLOR { return wrong; }"});
    cr_expect_null(unit_missing_feature(shader->unit));
    shader_release(shader);
}

Test(unit, questions)
{
    struct built_shader *shader = shader_parse((struct shader_source){
        .text =
            "#define SET\nstruct Out { half3 Normal : color1; float list[2]; float Alpha, Gloss, Unused; };\n"
            "void bump(inout Out o) { o.Normal.x = 1; }\nfloat surf(float x = 1) { return x; }\n"
            "void surf(float2 uv, inout Out o) { o = (Out)0; bump(o); sincos(o.Alpha, o.Gloss, o.list[1]); "
            "o.Gloss++; }"});
    const struct declared *members;
    cr_assert_eq(unit_struct_members(shader->unit, "Out", &members), 5);
    cr_expect_str_eq(members[0].type_name, "float3");
    cr_expect_str_eq(members[0].semantic, "COLOR1");
    cr_expect(members[0].columns == 3 && members[1].length == 2 && members[1].place.line == 2);
    cr_expect_eq(unit_struct_members(shader->unit, "surf", &members), -1);

    const struct declared_function *surf;
    cr_assert_eq(unit_function_overloads(shader->unit, "surf", &surf), 2);
    cr_expect(surf[0].parameters[1].is_out && !surf[0].parameters[0].is_out &&
              surf[1].parameters[0].has_default);
    cr_expect_eq(unit_member_access(shader->unit, surf, 1, "Normal"), MEMBER_WRITTEN);
    cr_expect_eq(unit_member_access(shader->unit, surf, 1, "list"), MEMBER_WRITTEN);
    cr_expect_eq(unit_member_access(shader->unit, surf, 1, "Alpha"), MEMBER_READ);
    cr_expect_eq(unit_member_access(shader->unit, surf, 1, "Gloss"), MEMBER_READ | MEMBER_WRITTEN);
    cr_expect_eq(unit_member_access(shader->unit, surf, 1, "Unused"), 0);

    cr_expect(unit_declares(shader->unit, "bump") && !unit_declares(shader->unit, "uv") &&
              unit_defines(shader->unit, "SET"));
    cr_expect_str_eq(unit_nearest_function(shader->unit, "Surff"), "surf");
    shader_release(shader);
}
