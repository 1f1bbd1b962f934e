#include "tests/unit/shaderlab/bench.h"

TestSuite(shaderlab_variants, .init = lab_open, .fini = lab_close);

#define IS(name) "#ifdef " name "\n1\n#else\n0\n#endif\n"
#define SHOWING(a, b, c, d) RETURNING("float4(\n" IS(a) ",\n" IS(b) ",\n" IS(c) ",\n" IS(d) ")")

static const float *run_with(const char *first, const char *second, unsigned engine)
{
    static const char *names[2];
    names[0] = first;
    names[1] = second;
    lab.keywords = (struct lab_keywords){names, 2, engine, false};
    return lab_run(lab.shader->subshaders->passes->light_mode);
}

Test(shaderlab_variants, each_set_gives_one_keyword)
{
    lab_parse(IN_PASS(PROGRAM("#pragma multi_compile_local_fragment A B // C\n#pragma shader_feature C\n"
                              "#pragma multi_compile D __\n" SHOWING("A", "B", "C", "D"))));
    EXPECT_COLOR(run_with(NULL, NULL, 0), 1, 0, 0, 0);
    EXPECT_COLOR(run_with("B", "C", 0), 0, 1, 1, 0);
    EXPECT_COLOR(run_with("B", "A", 0), 1, 0, 0, 0);
    EXPECT_COLOR(run_with("D", "UNKNOWN", 0), 1, 0, 0, 1);
    cr_expect_eq(lab.shader->keyword_count, 4);
}

Test(shaderlab_variants, the_engines_keywords_need_a_pragma)
{
    static const struct {
        const char *pragmas;
        float point, cube, screen, fog;
    } cases[] = {
        {"", 0, 0, 0, 0},
        {"#pragma multi_compile_fwdbase", 0, 0, 1, 0},
        {"#pragma multi_compile_fwdbase noshadow\n#pragma multi_compile_fog", 0, 0, 0, 1},
        {"#pragma multi_compile_fwdadd", 1, 0, 0, 0},
        {"#pragma skip_variants SHADOWS_SCREEN\n#pragma multi_compile_fwdadd_fullshadows", 1, 1, 0, 0},
        {"#pragma multi_compile DIRECTIONAL POINT\n#pragma multi_compile_instancing", 1, 0, 0, 0},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        lab_parse(IN_PASS(PROGRAM("%s\n" SHOWING("POINT", "SHADOWS_CUBE", "SHADOWS_SCREEN", "FOG_EXP"))),
                  cases[i].pragmas);
        EXPECT_COLOR(
            run_with(NULL, NULL,
                     KEYWORD(POINT) | KEYWORD(SHADOWS_CUBE) | KEYWORD(SHADOWS_SCREEN) | KEYWORD(FOG_EXP)),
            cases[i].point, cases[i].cube, cases[i].screen, cases[i].fog);
    }
    cr_expect_eq(lab_program_engine_keywords(lab_pass(PASS_ALWAYS)->program),
                 KEYWORD(DIRECTIONAL) | KEYWORD(POINT));
}

Test(shaderlab_variants, macros_tell_the_platform_and_the_pass)
{
    lab_parse(IN_PASS("Tags { \"LightMode\" = \"ForwardAdd\" }" PROGRAM(
        "#pragma target 3.5\n#pragma dynamic_branch FAST\n" RETURNING(
            "float4(SHADER_TARGET, SHADER_API_GLCORE + UNITY_PASS_FORWARDADD, FAST,\n" IS(
                "UNITY_UV_STARTS_AT_TOP") ")"))));
    EXPECT_COLOR(run_with(NULL, NULL, 0), 35, 2, 0, 0);
    EXPECT_COLOR(run_with("FAST", NULL, 0), 35, 2, 1, 0);
}

static uint64_t key_of(const char *include, struct lab_keywords keywords)
{
    lab.files[0][0] = "mine.cginc";
    lab.files[0][1] = include;
    lab_parse(IN_PASS(PROGRAM("#pragma multi_compile _ A\n#include \"mine.cginc\"")));
    struct lab_variant variant;
    uint64_t key[LAB_DIGEST_BYTES / sizeof(uint64_t)];
    lab_variant_choose(&variant, lab_pass(PASS_ALWAYS)->program, &keywords);
    lab_variant_key(&variant, (uint8_t *)key);
    return key[0];
}

Test(shaderlab_variants, a_key_follows_only_what_changes_the_code)
{
    const char *names[] = {"B", "A"};
    uint64_t plain = key_of("// 1", (struct lab_keywords){0});
    cr_expect_eq(key_of("// 1", (struct lab_keywords){names, 1, KEYWORD(SPOT), false}), plain);
    cr_expect_neq(key_of("// 1", (struct lab_keywords){names, 2, 0, false}), plain);
    cr_expect_neq(key_of("// 1", (struct lab_keywords){.gamma = true}), plain);
    cr_expect_neq(key_of("// 2", (struct lab_keywords){0}), plain);
}

Test(shaderlab_variants, the_users_includes_come_first_and_may_include_each_other)
{
    const char *files[][2] = {
        {"UnityUI.cginc", "#ifndef MINE\n#define MINE 0.25\n#include \"b.cginc\"\n#endif"},
        {"b.cginc", "#include \"UnityUI.cginc\"\n#pragma multi_compile IGNORED"},
        {"c.cginc", "#pragma multi_compile HEEDED"},
        {"locked.cginc", NULL}};
    memcpy(lab.files, files, sizeof files);
    lab_parse(IN_PASS(PROGRAM("#include \"UnityUI.cginc\"\n#include_with_pragmas \"c.cginc\"\n"
                              "#if 0\n#include \"locked.cginc\"\n#endif\n" RETURNING(
                                  "float4(MINE, HEEDED,\n" IS("IGNORED") ", 1)"))));
    EXPECT_COLOR(lab_run(PASS_ALWAYS), 0.25, 1, 0);
    lab_parse(IN_PASS(PROGRAM("#include \"locked.cginc\"")));
    cr_expect(!shaderlab_check(lab.shader, &lab.context) && lab.problem.fault == FAULT_BAD_FILE &&
              lab.problem.line == 5);
}
