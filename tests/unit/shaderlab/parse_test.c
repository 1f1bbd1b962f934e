#include "tests/unit/shaderlab/bench.h"

#include <stdio.h>

TestSuite(shaderlab_parse, .init = lab_open, .fini = lab_close);

Test(shaderlab_parse, properties_of_every_type_and_age)
{
    const struct lab_shader *shader =
        lab_parse("shader \"A/B\" { properties {\n"
                  "[HDR] [Header(Odd (text] here))] _C (\"C\", color) = (1, .5, 2e-1)\n"
                  "[Gamma, 1][PowerSlider(2)] _R (\"R\", Range (-1, +2.f)) = - 0.5\n"
                  "_I (\"\", Int) = 3  _N (\"\", Integer) = 4; _V (\"\", Vector) = (1, 2, 3, 4)\n"
                  "[Normal] _T (\"\", 2D) = \"bump\" {}  _Bare (\"\", Rect) = \"\"\n"
                  "_Cube (\"\", CUBE) = \"_Skybox\" { TexGen CubeReflect }  _A (\"\", 2DArray) = \"\" {}\n"
                  "_I (\"again\", Float) = 9 } Fallback \"Diffuse\", 1 CustomEditor \"X\" }");
    const struct lab_property *p = shader->properties;
    cr_assert_eq(shader->property_count, 9);
    cr_expect_str_eq(shader->name, "A/B");
    cr_expect_str_eq(shader->fallback, "Diffuse");
    cr_expect(p[0].type == LAB_COLOR && p[0].attributes == LAB_HDR);
    EXPECT_COLOR(p[0].value, 1, 0.5, 0.2, 1);
    cr_expect(p[1].type == LAB_RANGE && p[1].attributes == LAB_GAMMA && p[1].low == -1 && p[1].high == 2);
    cr_expect(p[1].value[0] == -0.5f && p[2].value[0] == 3 && p[3].type == LAB_INTEGER && p[4].value[3] == 4);
    cr_expect(p[5].attributes == LAB_NORMAL && strcmp(p[5].texture, "bump") == 0 && p[6].type == LAB_2D);
    cr_expect(p[7].type == LAB_CUBE && p[7].texgen == TEXGEN_CUBE_REFLECT && p[8].type == LAB_OTHER_TEXTURE);
    cr_expect_str_eq(shader->warnings.texts[0],
                     "test.shader:7:1: the property _I is declared again; the first stays");
}

Test(shaderlab_parse, attributes_name_keywords)
{
    const struct lab_property *p =
        lab_parse(
            "Shader \"T\" { Properties { [Toggle] _Fancy (\"\", Float) = 0 [Toggle( WARM )] _W (\"\", Int) = "
            "0\n"
            "[ToggleOff] _Shine (\"\", Float) = 0 [KeywordEnum(None, Soft Add)] _Mix (\"\", Float) = 0 }\n"
            "SubShader { Pass {} } }")
            ->properties;
    cr_expect_null(lab_property_keyword(&p[0], 0));
    cr_expect_str_eq(lab_property_keyword(&p[0], 0.5f), "_FANCY_ON");
    cr_expect_str_eq(lab_property_keyword(&p[1], 1), "WARM");
    cr_expect_str_eq(lab_property_keyword(&p[2], 0), "_SHINE_OFF");
    cr_expect_null(lab_property_keyword(&p[2], 1));
    cr_expect_str_eq(lab_property_keyword(&p[3], 1), "_MIX_SOFT_ADD");
    cr_expect_null(lab_property_keyword(&p[3], 2));
    cr_expect_eq(lab.shader->keyword_count, 5);
}

Test(shaderlab_parse, state_and_tags_are_inherited_from_outer_blocks)
{
    const struct lab_subshader *subshader =
        lab_parse("Shader \"T\" { Category { Cull Off Blend One One BlendOp Max LOD 200\n"
                  "Tags { \"queue\" = \"transparent + 5\" \"RenderType\" = \"A\" }\n"
                  "SubShader { Tags { \"RenderType\" = \"B\" } Stencil { Ref 3 Comp Equal }\n"
                  "Pass { Tags { \"LightMode\" = \"vertex\" } Stencil { Pass IncrWrap } }\n"
                  "Pass { cull front Blend Off ColorMask gA Offset -1, 2.5 ZTest Off } ZWrite Off } } }")
            ->subshaders;
    struct render_state first = lab_state(&subshader->passes[0]), second = lab_state(&subshader->passes[1]);
    cr_expect(subshader->queue == 3005 && subshader->lod == 200 &&
              subshader->passes->light_mode == PASS_VERTEX);
    cr_expect_str_eq(lab_tag_find(subshader->tags, "rendertype")->value, "B");
    cr_expect(first.cull == CULL_OFF && !first.depth_write && first.depth_test == COMPARE_LESS_EQUAL);
    cr_expect(first.alpha.destination == BLEND_ONE && first.color.op == BLEND_MAX &&
              first.color_mask == MASK_RGBA);
    cr_expect(first.stencil.reference == 3 && first.stencil.compare == COMPARE_EQUAL);
    cr_expect(first.stencil.pass == STENCIL_INCR_WRAP && second.stencil.pass == STENCIL_KEEP);
    cr_expect(second.cull == CULL_FRONT && blend_is(second.color, BLEND_ONE, BLEND_ZERO));
    cr_expect(second.color_mask == (MASK_G | MASK_A) && second.depth_test == COMPARE_ALWAYS);
    cr_expect(second.offset_factor == -1 && second.offset_units == 2.5f);
}

Test(shaderlab_parse, properties_give_state_in_unitys_numbers)
{
    lab_parse(
        "Shader \"T\" { Properties { _One (\"\", Float) = 1 _Five (\"\", Float) = 5 _Wild (\"\", Float) = "
        "1e9 }\n"
        "SubShader { Pass { Cull [_One] ZTest [_Five] ZWrite [_Unset] Blend [_Five] [_One], Zero [_Wild]\n"
        "BlendOp [_One] ColorMask [_Five] Blend 1 Off ColorMask 0 2 AlphaToMask [_One]\n"
        "Stencil { Ref [_Wild] CompBack [_One] CompFront Less ZFail [_Five] } } } }");
    struct render_state state = lab_state(lab_pass(PASS_ALWAYS));
    cr_expect(state.cull == CULL_FRONT && state.depth_test == COMPARE_GREATER && state.depth_write);
    cr_expect(state.color.source == BLEND_SRC_ALPHA && state.color.destination == BLEND_ONE);
    cr_expect(state.alpha.source == BLEND_ZERO && state.alpha.destination == BLEND_ZERO);
    cr_expect(state.alpha.op == BLEND_SUB && state.color_mask == (MASK_G | MASK_A));
    cr_expect(state.stencil.reference == 255 && state.stencil.compare == COMPARE_NEVER);
    cr_expect(state.stencil.depth_fail == STENCIL_INVERT && state.alpha_to_mask);
}

Test(shaderlab_parse, grabs_borrowed_passes_and_passes_that_no_camera_draws)
{
    const struct lab_pass *passes =
        lab_parse(IN_SUBSHADER("GrabPass {} GrabPass { \"_G\" } UsePass \"A/B c/FIRST\"\n"
                               "Pass { Name \"m\" Tags { \"LightMode\" = \"Meta\" } }\n"
                               "Pass { Tags { \"LightMode\" = \"FowardBase\" } }"))
            ->subshaders->passes;
    cr_expect(passes[0].kind == LAB_GRAB && !*passes[0].grab && strcmp(passes[1].grab, "_G") == 0);
    cr_expect(passes[2].kind == LAB_USE && strcmp(passes[2].lender, "A/B c") == 0 &&
              strcmp(passes[2].name, "FIRST") == 0);
    cr_expect(passes[3].is_unused && passes[4].is_unused);
    cr_assert_eq(lab.shader->warnings.count, 1);
    cr_expect_str_eq(lab.shader->warnings.texts[0],
                     "test.shader:3:29: no camera draws a pass whose LightMode is "
                     "'FowardBase'; did you mean 'ForwardBase'?");
}

Test(shaderlab_parse, what_unity_only_warns_of_is_accepted)
{
    lab_parse("Shader \"T\" { SubShader { Tags { \"Queue\" = \"Transparnet\" } CGPROGRAM\n"
              "#pragma surface s Lambert noshadows\n#pragma multi_compile_fgo\n#pragma glsl\nENDCG } } }");
    static const char *const wanted[] = {
        "test.shader:5:11: the text after the Shader's closing '}' is ignored",
        "test.shader:3:9: #pragma multi_compile_fgo is unknown and has no effect; did you mean "
        "'multi_compile_fog'?",
        "test.shader:1:43: the queue 'Transparnet' is unknown, so Geometry is used; did you mean "
        "'Transparent'?",
        "test.shader:2:27: the surface option 'noshadows' is unknown and has no effect; did you mean "
        "'noshadow'?",
    };
    cr_assert_eq(lab.shader->warnings.count, COUNT(wanted));
    for (int i = 0; i < COUNT(wanted); i++)
        cr_expect_str_eq(lab.shader->warnings.texts[i], wanted[i]);
}

Test(shaderlab_parse, encodings_and_line_ends_change_nothing)
{
    /* The label and the comments are GBK, with characters that end in a backslash, ']' or '}'. */
    static const char text[] =
        "\xef\xbb\xbfShader \"T\" {\r\nProperties { [Header(\xd4\x5d)] _A (\"\x95\\\", Float) = 1 }\r"
        "// \x81\x7d \x95\\\r\nSubShader {\xc2\xa0Pass { /* \xff ENDCG */ Cull Off } } }";
    cr_assert(lab_try(text), "%s", lab.problem.detail);
    cr_expect_eq(lab_state(lab_pass(PASS_ALWAYS)).cull, CULL_OFF);
    cr_expect_eq(lab_pass(PASS_ALWAYS)->place.line, 4);

    static const uint16_t wide[] = u"\ufeffShader \"\u00e9\u4e2d\" { SubShader { Pass {} } }";
    cr_assert(lab_try_bytes(wide, sizeof wide - sizeof *wide), "%s", lab.problem.detail);
    cr_expect_str_eq(lab.shader->name, "\u00e9\u4e2d");
}

Test(shaderlab_parse, a_subshader_that_needs_what_we_lack_is_skipped)
{
    static const char *const cases[][2] = {
        {"Pass { " PROGRAM("#pragma geometry g") "}", "a geometry stage"},
        {"Pass { " PROGRAM("#pragma hull h") "}", "a tessellation stage"},
        {"CGPROGRAM\n#pragma surface s Lambert tessellate:t\nENDCG", "a tessellation stage"},
        {"Pass { GLSLPROGRAM\nvoid main() {}\nENDGLSL }", "GLSLPROGRAM"},
        {"Tags { \"RenderPipeline\" = \"UniversalPipeline\" } Pass {}", "URP"},
        {"Pass { " PROGRAM("#include \"Packages/com.unity.render-pipelines.core/a.hlsl\"") "}", "URP"},
        {"Pass { " PROGRAM("#pragma only_renderers d3d11 metal") "}", "other than OpenGL Core"},
        {"Pass { " PROGRAM("#pragma exclude_renderers glcore") "}", "other than OpenGL Core"},
        {"Pass { " PROGRAM("sampler3D _V;" RETURNING("tex3D(_V, i.uv.xyx)")) "}", "3D"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        lab_parse("Shader \"T\" { SubShader { %s } SubShader { LOD 7 Pass {} } }", cases[i][0]);
        cr_expect(lab.shader->subshader_count == 1 && lab.shader->subshaders->lod == 7, "%s", cases[i][0]);
        cr_expect(strstr(lab.shader->warnings.texts[0], cases[i][1]), "%s", lab.shader->warnings.texts[0]);
    }
}

Test(shaderlab_parse, a_lone_subshader_for_other_renderers_is_tried)
{
    lab_parse(IN_PASS(PROGRAM("#pragma only_renderers d3d11\n" RETURNING("0.5"))));
    cr_expect_eq(lab.shader->warnings.count, 1);
    EXPECT_COLOR(lab_run(PASS_ALWAYS), 0.5);
}

Test(shaderlab_parse, include_blocks_serve_the_programs_in_their_scope)
{
    lab_parse("Shader \"T\" { SubShader { CGINCLUDE\n#define B (A + 2)\nENDCG Pass { HLSLPROGRAM\n"
              "#pragma vertex v\n#pragma fragment v\nENDHLSL Tags { \"LightMode\" = \"Meta\" } }"
              "Pass { Tags { \"LightMode\" = \"Vertex\" } " PROGRAM(RETURNING(
                  "B")) "} }\n"
                        "SubShader { CGINCLUDE\n#error elsewhere\nENDCG Pass {} }\n"
                        "HLSLINCLUDE\n#error another language\nENDHLSL CGINCLUDE\n#define A 1\nENDCG }");
    EXPECT_COLOR(lab_run(PASS_VERTEX), 3);
}

Test(shaderlab_parse, limits_are_refused_by_name)
{
    lab.limits.max_passes = 2;
    cr_expect(lab_try(IN_SUBSHADER("Pass {} Pass {}")));
    cr_expect(!lab_try(IN_SUBSHADER("Pass {} Pass {} Pass {}")) && strstr(lab.problem.detail, "max_passes"));
    lab.limits.max_shader_nesting = 3;
    cr_expect(!lab_try("Shader \"T\" { Category { Category { SubShader { Pass {} } } } }"));
    cr_expect(strstr(lab.problem.detail, "max_shader_nesting"));
    char large[1100];
    snprintf(large, sizeof large, "%1090s", "");
    lab.limits.max_shader_kib = 1;
    lab.files[0][0] = "large.cginc";
    lab.files[0][1] = large;
    cr_expect(!lab_try(IN_PASS(PROGRAM("#include \"large.cginc\""))) &&
              lab.problem.fault == FAULT_OVER_LIMIT);
    lab.limits = limits_default();
    lab.limits.max_shader_variants = 3;
    lab_parse(IN_PASS(PROGRAM("#pragma multi_compile A B C D\n" RETURNING("1"))));
    cr_expect(!shaderlab_check(lab.shader, &lab.context) &&
              strstr(lab.problem.detail, "max_shader_variants"));
}

Test(shaderlab_parse, stock_shaders_compile_and_have_the_right_caster)
{
    static const struct {
        const char *name, *fallback, *caster;
    } cases[] = {
        {"Diffuse", "VertexLit", NULL},
        {"Legacy Shaders/Self-Illumin/Parallax Specular", "VertexLit", NULL},
        {"Reflective/Bumped Diffuse", "VertexLit", NULL},
        {"Transparent/Cutout/Diffuse", "Transparent/Cutout/VertexLit", NULL},
        {"Transparent/Diffuse", NULL, NULL},
        {"Reflective/Bumped Unlit", "VertexLit", NULL},
        {"Mobile/VertexLit", NULL, "ShadowCaster"},
        {"Reflective/VertexLit", NULL, "ShadowCaster"},
        {"Transparent/Cutout/VertexLit", NULL, "Caster"},
        {"Transparent/VertexLit", NULL, NULL},
        {"Standard", NULL, "ShadowCaster"},
        {"Standard (Specular setup)", NULL, "ShadowCaster"},
        {"Unlit/Transparent Cutout", NULL, NULL},
        {"Particles/Additive", NULL, NULL},
        {"Sprites/Default", NULL, NULL},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        cr_assert(shaderlab_is_stock(cases[i].name), "%s", cases[i].name);
        lab_shader_destroy(lab.shader);
        lab.shader = shaderlab_parse_stock(cases[i].name, &lab.context);
        cr_assert(lab.shader && shaderlab_check(lab.shader, &lab.context), "%s: %s", cases[i].name,
                  lab.problem.detail);
        const struct lab_pass *caster = lab_pass(PASS_SHADOW_CASTER);
        cr_expect_str_eq(caster ? caster->name : "", cases[i].caster ? cases[i].caster : "");
        cr_expect_str_eq(lab.shader->fallback ? lab.shader->fallback : "",
                         cases[i].fallback ? cases[i].fallback : "");
        cr_expect_eq(lab.shader->warnings.count + lab.warnings.count, 0);
    }
    cr_expect(!shaderlab_is_stock("Difuse"));
    cr_expect_str_eq(shaderlab_nearest_stock("Difuse"), "Diffuse");
}
