/* Semantics, uniforms and textures, and the shape of the code. */
#include "tests/unit/compiler/bench.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct built_shader *shader;
static struct shader_run *run;

static void release(void)
{
    if (shader)
        shader_release(shader);
    free(run);
}

TestSuite(stages, .fini = release);

/* Vertex input k is k + 1, and fragment input k is k + 21. */
static const struct ssa_module *build(const char *text)
{
    release();
    shader = shader_build((struct shader_source){.text = text});
    run = NULL;
    cr_assert(shader->module, "%s\n%d: %s", text, shader->problem.line, shader->problem.detail);
    run = run_create(shader->module);
    for (int item = 0; item < EXECUTOR_GROUP; item++) {
        for (int slot = 0; slot < SSA_VERTEX_INPUTS; slot++)
            run->vertex_inputs[slot][item].number = (float)slot + 1;
        for (int slot = 0; slot < SSA_IN_VARYING; slot++)
            run->fragment_inputs[slot][item].number = (float)slot + 21;
        run->vertex_inputs[SSA_IN_VERTEX_ID][item].integer = 77;
        run->fragment_inputs[SSA_IN_TRIANGLE][item].integer = 88;
    }
    return shader->module;
}

static const struct ssa_module *build_fragment(const char *before, const char *body)
{
    static char text[2048];
    snprintf(text, sizeof text, "%s\n" PLAIN_VERTEX "float4 frag(float4 v : TEXCOORD0) : SV_Target { %s }",
             before, body);
    return build(text);
}

static void expect_outputs(const float *expected, size_t count)
{
    run_shader(run, shader->module);
    for (size_t k = 0; k < count; k++)
        cr_expect_float_eq(run->outputs[k][0].number, expected[k], 1e-5, "%s\noutput %zu is %g, not %g",
                           shader->source.text, k, run->outputs[k][0].number, expected[k]);
}
#define EXPECT_OUTPUTS(...) \
    expect_outputs((const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

Test(stages, mesh_attributes_are_completed)
{
    build("struct In { float4 p : position; float4 uv : TexCoord; float2 far : TEXCOORD5; uint id : "
          "SV_VertexID, copy : SV_InstanceID; half3 color; };"
          "struct Out { float4 a : A0, b : A1, c : A2; };"
          "Out vert(In v, float3 n : NORMAL0, out float4 p : POSITION) { Out o = {v.p, v.uv, v.far, v.id + "
          "v.copy, v.color.g + n.z}; return o; }"
          "void frag(Out i, out float4 all[3] : SV_Target) { all = (float4[3])i; }");
    EXPECT_OUTPUTS(1, 2, 3, 1, 15, 16, 0, 1, 17, 18, 77, 18);
}

Test(stages, varyings_match_by_semantic)
{
    const struct ssa_module *module =
        build("struct Inner { float2 a : COLOR; int n : COUNT; }; struct Out { float4 p : SV_POSITION; Inner "
              "inner; float2x2 m : TEXCOORD2; float bare; };"
              "Out vert(float4 t : TANGENT) { Out o = {t, t.xy, t.z, t, t.w}; return o; }"
              "struct Colours { float4 first : COLOR0, second : SV_TARGET1; };"
              "Colours frag(float3 a : color0, float2 column : TEXCOORD3, int n : Count0, float unsent : "
              "TEXCOORD7, float bare) {"
              "  Colours c = {a, n, column, unsent, bare}; return c; }");
    EXPECT_OUTPUTS(7, 8, 0, 9, 8, 10, 0, 10);
    cr_expect_eq(module->varying_count, 4);
    cr_expect_eq(module->smooth_count, 3);
    cr_expect_eq(module->target_count, 2);
}

Test(stages, the_fragment_stage_has_its_own_values)
{
    const struct ssa_module *module = build(
        "float4 vert(float4 p : POSITION, out float lit : LIT) : SV_POSITION { lit = rasterd_shadow(); "
        "return p; }"
        "void frag(float4 p : SV_POSITION, float2 q : VPOS, fixed face : VFACE, bool front : SV_IsFrontFace, "
        "uint id : SV_PrimitiveID,"
        "  float lit : LIT, out float4 a : SV_Target, out float4 b : SV_Target1, out float z : SV_Depth) {"
        "  a = float4(p.zw, q); b = float4(face, front, id, rasterd_shadow() + lit); z = 0.5; }");
    EXPECT_OUTPUTS(23, 24, 21, 22, 25, 1, 88, 27);
    cr_expect(module->writes_depth && !module->discards);
    cr_expect_eq(run->outputs[SSA_OUT_DEPTH][0].number, 0.5f);
}

Test(stages, discarded_lanes_leave_loops)
{
    cr_expect(build_fragment("", "clip(v.x - 8); while (v.x < 8) v.y++; return v;")->discards);
    run_shader(run, shader->module);
    cr_expect_eq(run->outputs[SSA_OUT_KEPT][0].bits, 0);
    cr_expect(build("float4 vert(float4 p : POSITION, out float d : SV_ClipDistance) : SV_POSITION { d = "
                    "-p.x; return p; }"
                    "float4 frag() : COLOR { return 1; }")
                  ->discards);
}

Test(stages, outputs_with_one_semantic_match_by_name)
{
    build("struct V { float4 p : POSITION; float a : TEXCOORD3, b : TEXCOORD3; }; V vert(float4 p : "
          "POSITION) { V o = {p, p.xy}; return o; }"
          "float4 frag(V i) : COLOR { return float4(i.a, i.b, 0, 0); }");
    EXPECT_OUTPUTS(1, 2);
    cr_expect_str_eq(shader->warnings.texts[0],
                     "main.shader:1: two outputs of the vertex stage have the semantic TEXCOORD3");
}

Test(stages, a_vertex_stage_may_give_nothing)
{
    cr_expect_eq(
        build("struct none {}; none vert(none v) { return v; } float4 frag(none i) : COLOR { return 1; }")
            ->varying_count,
        0);
}

Test(stages, uniforms_are_described)
{
    const struct ssa_module *module =
        build("struct Lamp { half3 color; sampler2D cookie; }; Lamp lamps[2]; int2 grid[2][3]; float3x2 "
              "unread; bool on; static float own;" PLAIN_VERTEX
              "float4 frag(float4 v : TEXCOORD0, uniform float gain = 3) : COLOR {"
              "  return float4(lamps[v.x].color.b, grid[v.x][v.x - 6].y, on, gain + own); }");
    run_set(run, module, "lamps[1].color", (float[]){1, 2, 3});
    run_set(run, module, "grid", (int[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    run_set(run, module, "on", (int[]){1});
    EXPECT_OUTPUTS(3, 9, 1, 3);
    const struct ssa_variable *unread = find_uniform(module, "unread");
    cr_expect(unread->rows == 3 && unread->columns == 2 && unread->offset == -1 &&
              !find_uniform(module, "own"));
    cr_expect_eq(find_uniform(module, "grid")->length, 6);
    cr_expect_str_eq(module->textures[1].name, "lamps[1].cookie");
}

static bool is_plain(const char *position)
{
    static char text[512];
    snprintf(
        text, sizeof text,
        "float4x4 unity_MatrixMVP, unity_MatrixVP, unity_ObjectToWorld, unity_MatrixMV, "
        "glstate_matrix_projection;"
        "float4 vert(float4 p : POSITION) : SV_POSITION { return %s; } float4 frag() : COLOR { return 1; }",
        position);
    return build(text)->plain_position;
}

Test(stages, the_plain_position_is_recognised)
{
    cr_expect(is_plain("mul(unity_MatrixMVP, p)"));
    cr_expect(is_plain("mul(unity_MatrixVP, mul(unity_ObjectToWorld, half4(p.xyz, 1)))"));
    cr_expect(is_plain("mul(glstate_matrix_projection, mul(unity_MatrixMV, p))"));
    cr_expect(!is_plain("mul(unity_MatrixMVP, p * 2)"));
    cr_expect(!is_plain("mul(p, unity_MatrixMVP)"));
    cr_expect(!is_plain("mul(unity_MatrixMVP, p).xyww"));
}

static int count_in(const char *body, enum ssa_op op)
{
    return count_instructions(
        build_fragment("float _List[50]; static const float table[4] = {3, 1, 4, 2};", body), SSA_COLOR, op);
}

Test(stages, the_code_has_the_expected_shape)
{
    cr_expect_eq(count_in("for (int i = 0; i < 4; i++) v = sqrt(v); return v;", SSA_LOOP), 0);
    cr_expect_eq(count_in("[loop] for (int i = 0; i < 4; i++) v = sqrt(v); return v;", SSA_LOOP), 1);
    cr_expect_eq(count_in("for (int i = 0; i < 50; i++) v += _List[i]; return v;", SSA_LOOP), 1);
    cr_expect_eq(count_in("float a[50]; for (int i = 0; i < 50; i++) a[i] = v.x * i; return a[9];", SSA_LOOP),
                 0);
    cr_expect_eq(count_in("for (int i = 0; i < 4; i++) { v = sqrt(v); i += v.x; } return v;", SSA_LOOP), 1);
    cr_expect_eq(count_in("while (v.x < 9) if (++v.x > v.y) return 1; return 2;", SSA_PHI), 3);
    cr_expect_eq(count_in("return table[v.x] + _List[v.y];", SSA_ELEMENT), 2);
    cr_expect_eq(count_in("return v.x * v.y + v.z;", SSA_MAD), 1);
    cr_expect_eq(count_in("float product = v.x * v.y; return product + v.z;", SSA_MAD), 0);
}

/* The last four operands, or all three and the form. */
static void give_operands(int texture, enum ssa_read_form form, const float *operands, float *channels)
{
    (void)texture;
    memcpy(channels, operands + (form == SSA_READ_GRADIENT ? 2 : 0), 4 * sizeof *channels);
    if (form == SSA_READ_LEVEL || form == SSA_READ_TEXEL)
        channels[3] = form;
}

/* v is (7, 8, 9, 10), and the texture is 8 by 4. */
static void sample(const char *body)
{
    const struct ssa_module *module = build_fragment(
        "sampler2D a; samplerCUBE c; Texture2D t; TextureCube u; SamplerState s, other;", body);
    run_set(run, module, "t_TexelSize", (float[]){0.125f, 0.25f, 8, 4});
    run->read = give_operands;
}

Test(stages, every_form_of_sampling)
{
    static const struct {
        const char *body;
        float expected[4];
    } cases[] = {
        {"return tex2D(a, v.xy * float2(1, 2));", {CHANGE_X, 2 * CHANGE_X, CHANGE_Y, 2 * CHANGE_Y}},
        {"return tex2Dbias(a, float4(v.xy, 0, 2));",
         {4 * CHANGE_X, 4 * CHANGE_X, 4 * CHANGE_Y, 4 * CHANGE_Y}},
        {"return tex2Dproj(a, float4(v.xy, 9, 2)) + tex2Dproj(a, float3(v.xy, 2));",
         {CHANGE_X, CHANGE_X, CHANGE_Y, CHANGE_Y}},
        {"return tex2D(a, v, v.xy, v.zw) + tex2Dgrad(a, v, 1, 2) + t.SampleGrad(s, v, 1, 2);",
         {9, 10, 13, 14}},
        {"return float4(t.CalculateLevelOfDetail(s, v.xy * float2(64, 0)), "
         "t.CalculateLevelOfDetailUnclamped(s, v.xy * float2(64, 0)), 0, 0);",
         {3, 8, 0, 0}},
        {"return tex1D(a, v.x);", {CHANGE_X, 0, CHANGE_Y, 0}},
        {"return tex2Dlod(a, v);", {7, 8, 10, SSA_READ_LEVEL}},
        {"return t.SampleLevel(s, v, 1, int2(2, -1));", {7.5f, 7.5f, 1, SSA_READ_LEVEL}},
        {"return t.SampleBias(s, v, -1) + t.Sample(other, v);",
         {1.5f * CHANGE_X, 1.5f * CHANGE_X, 1.5f * CHANGE_Y, 1.5f * CHANGE_Y}},
        {"return texCUBElod(c, v) + u.SampleLevel(s, v, 1);", {14, 16, 18, 11}},
        {"return texCUBE(c, float3(v.x - 7, 0, -2));", {0, 0, -2, CHANGE_Y / 4}},
        {"return t.Load(int3(v.x - 4, 1, 1)) + t[v.xy];", {0.875f, 0.75f, 1, SSA_READ_TEXEL}},
        {"return t.Gather(s, v.xy / 16) + 10 * t.GatherGreen(s, v.xy / 16);",
         {6.6875f, 6.8125f, 4.3125f, 4.1875f}},
        {"return t.SampleCmp(s, float2(v.x + 0.5, v.y) / 16, 0.5);", {0.25f, 0.25f, 0.25f, 0.25f}},
        {"uint w, levels; float h, x; t.GetDimensions(1, w, h, levels); t.GetDimensions(x, v.y); return "
         "float4(w, h, levels, x + v.y);",
         {4, 2, 4, 12}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sample(cases[i].body);
        expect_outputs(cases[i].expected, 4);
    }
}

Test(stages, textures_pass_through_functions_and_pair_with_states)
{
    const struct ssa_module *module =
        build("Texture2D t; SamplerState s, other; sampler2D pair[2], unread; struct Map { sampler2D image; "
              "float gain; };"
              "float4 read(inout Map m, float2 uv) { m.gain++; return tex2D(m.image, uv); }"
              "float4 vert(float4 p : POSITION, out float4 v : TEXCOORD0) : SV_POSITION { v = t.Sample(s, "
              "p); return p; }"
              "float4 frag(float4 v : TEXCOORD0) : COLOR { float4 sum = v + 0.001 * t.Sample(other, v) - "
              "0.001 * t.Sample(other, v);"
              "  for (int i = 0; i < 2; i++) { Map m = {pair[i], 0}; while (m.gain < v.x) sum += read(m, v); "
              "} return sum; }");
    run->read = give_operands;
    EXPECT_OUTPUTS(1 + 2 * CHANGE_X, 2 + 2 * CHANGE_X, 2 * CHANGE_Y, SSA_READ_LEVEL + 2 * CHANGE_Y);
    cr_assert_eq(module->texture_count, 5);
    cr_expect_str_eq(module->textures[0].sampler_name, "s");
    cr_expect_eq(module->textures[0].stages, SSA_VERTEX_STAGE);
    cr_expect_eq(module->textures[3].stages, 0);
    cr_expect_str_eq(module->textures[4].sampler_name, "other");
}
