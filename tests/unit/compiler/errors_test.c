/* Each message, whole, with its place. */
#include "tests/unit/compiler/bench.h"

#include <criterion/criterion.h>
#include <stdio.h>

static void expect_in_files(const char *text, const char *mine, const char *ours, const char *expected)
{
    struct built_shader *shader =
        shader_build((struct shader_source){.text = text, .mine = mine, .ours = ours});
    const struct problem *problem = &shader->problem;
    bool is_main = strcmp(problem->file, "main.shader") == 0;
    char message[1200];
    snprintf(message, sizeof message, "%s%s%d:%d: %s", is_main ? "" : problem->file, is_main ? "" : ":",
             problem->line, problem->column, problem->detail);
    cr_expect_eq(problem->fault, FAULT_BAD_SHADER, "%s", text);
    cr_expect_str_eq(message, expected, "%s\ngives %s", text, message);
    shader_release(shader);
}

static void expect(const char *text, const char *expected)
{
    expect_in_files(text, NULL, NULL, expected);
}

/* The fragment stage's body is line 2. */
static void expect_in_body(const char *before, const char *body, const char *expected)
{
    char text[1024];
    snprintf(text, sizeof text,
             "%s float4 frag(float4 v : TEXCOORD0) : COLOR {\n%s\nreturn v; }\n" PLAIN_VERTEX, before, body);
    expect(text, expected);
}

Test(shader_errors, of_the_preprocessor)
{
    expect("/* open", "1:1: this comment has no closing */");
    expect("#define J(a) a##a\n#define J2(a) J(a)\nJ2(J2(J2(J2(J2(J2(J2(J2(name1))))))))",
           "3:25: a name or a number may have at most 1024 characters");
    expect("#defne A", "1:1: there is no directive #defne; did you mean 'define'?");
    expect("#define 3", "1:9: expected a macro's name after #define, but found '3'");
    expect("#define F(1)", "1:11: expected the name of a macro's parameter, but found '1'");
    expect("#define F(a b)", "1:13: expected ',' or ')' after a macro's parameter, but found 'b'");
    expect("#define F(a) a\nF(1, 2)", "2:1: the macro 'F' takes 1 argument, but is given 2");
    expect("#define F(a) a\nF(1", "2:1: the arguments of the macro 'F' have no closing ')'");
    expect("#ifdef\n#endif", "1:7: expected a macro's name after #ifdef, but found the end of the line");
    expect("#if 1", "1:1: this #if has no #endif");
    expect("#endif", "1:1: this #endif has no #if");
    expect("#if 0\n#else\n#else\n#endif", "3:1: this #else comes after the #else of its #if");
    expect("#if 1 +\n#endif",
           "1:8: expected a number or a name in this condition, but found the end of the line");
    expect("#if (1\n#endif", "1:7: expected ')' in this condition, but found the end of the line");
    expect("#if 1 ? 2\n#endif", "1:10: expected ':' in this condition, but found the end of the line");
    expect("#if 1.5\n#endif", "1:5: expected a whole number in this condition, but found '1.5'");
    expect("#if 1 / 0\n#endif", "1:7: this condition divides by zero");
    expect("#if defined\n#endif", "1:5: 'defined' takes one name, as in defined(NAME)");
    expect("#if HAS(1)\n#endif", "1:5: 'HAS' is not a macro that takes arguments");
    expect("#include", "1:1: expected a file's name in quotes after #include");
    expect("#include \"gone.cginc\"", "1:1: cannot find the include file \"gone.cginc\"");
    expect("#line x", "1:1: expected a line number after #line");
    expect("#line 70 \"other.cg\"\n#error too old", "other.cg:70:1: #error too old");
}

Test(shader_errors, of_syntax)
{
    expect_in_body("", "return 1 +;", "2:11: expected a value, but found ';'");
    expect_in_body("", "v.x = 1\nreturn v;", "2:8: expected ';' after the statement");
    expect_in_body("", "return (v;", "2:10: expected ')' to close the '(', but found ';'");
    expect_in_body("", "return max(1 2);", "2:14: expected ')' or ',' after an argument, but found '2'");
    expect_in_body("", "return v[1;", "2:11: expected ']' after the index, but found ';'");
    expect_in_body("", "return v.;", "2:10: expected a member's name after '.', but found ';'");
    expect_in_body("", "return v.x ? 1;",
                   "2:15: expected ':' between the two values after '?', but found ';'");
    expect_in_body("", "float a[2] = {1 2};",
                   "2:17: expected '}' or ',' in the list of values, but found '2'");
    expect_in_body("", "if v.x return v;", "2:4: expected '(' before the condition, but found 'v'");
    expect_in_body("", "else return v;", "2:1: this 'else' has no 'if'");
    expect_in_body("", "do v++; until (v.x);",
                   "2:9: expected 'while' after the body of 'do', but found 'until'");
    expect_in_body("", "for (int i = 0, i < 3, i++) ;",
                   "2:19: expected ';' after the declaration, but found '<'");
    expect_in_body("", "return \"text;", "2:8: this string has no closing quote");
    expect_in_body(
        "", "/* 颜色 */ return v；",
        "2:18: expected ';' after the statement, but found a character that is not plain ASCII (byte 0xEF)");
    expect_in_body("", "return 1.5q;", "2:8: '1.5q' is not a number");
    expect("float f() {\n{ return 1; }", "1:11: this '{' has no closing '}'");
    expect("struct A { float x; }\nfloat y;", "1:22: expected ';' after the struct's closing brace");
    expect("float 3;", "1:7: expected a name after the type, but found '3'");
    expect("float f(float x float y);", "1:17: expected ')' or ',' after a parameter, but found 'float'");
    expect("float f() return 1;",
           "1:11: expected '{' or ';' after the function's parameters, but found 'return'");
    expect("}", "1:1: expected a variable, a struct or a function, but found '}'");
    expect("#define FOG_COORDS(n)\nstruct A { FOG_CORDS(1) };",
           "2:12: expected a declaration, but 'FOG_CORDS' is neither a type nor a macro; did you mean "
           "'FOG_COORDS'?");
    expect("float x : 3;", "1:11: expected a semantic, such as TEXCOORD0, after ':', but found '3'");
}

Test(shader_errors, of_names)
{
    expect_in_body("float4 _Color;", "return _Colr;",
                   "2:8: there is no variable named '_Colr'; did you mean '_Color'?");
    expect_in_body("", "return saturat(v);",
                   "2:8: there is no function named 'saturat'; did you mean 'saturate'?");
    expect_in_body("", "flaot x;", "2:1: there is no type named 'flaot'; did you mean 'float'?");
    expect_in_body("", "return mix(v, v, v);", "2:8: there is no function named 'mix'; did you mean 'lerp'?");
    expect_in_body("", "vec3 c;", "2:1: there is no type named 'vec3'; did you mean 'float3'?");
    expect("float f() { return later; }\nfloat later;",
           "1:20: 'later' is used before it is declared, on line 2");
    expect_in_body("", "return sin;", "2:8: 'sin' is a function, but a variable is needed here");
    expect_in_body("", "float a; int a;", "2:14: 'a' is already declared, at main.shader:2");
    expect("float a; float2 a;", "1:17: 'a' is already declared, at main.shader:1");
    expect("struct A { float x; }; struct A { int y; };", "1:31: 'A' is already declared, at main.shader:1");
    expect("struct A { float x, x; };", "1:21: 'A' already has a member named 'x'");
    expect("float f(float a, float a) { return a; }", "1:24: two parameters are named 'a'");
    expect("float f() { return 1; } float f() { return 2; }",
           "1:31: 'f' is already defined with these parameters, at main.shader:1");
    expect("float f(); int f() { return 1; }", "1:16: 'f' was declared to return float");
    expect_in_body("struct A { float3 normal; };", "A a; return a.normals;",
                   "2:15: A has no member named 'normals'; did you mean 'normal'?");
    expect_in_body("", "return v.xy.z;",
                   "2:13: float2 has no 'z'; a swizzle takes up to four letters, all from xy or all from rg");
    expect_in_body(
        "", "return v.xg;",
        "2:10: float4 has no 'xg'; a swizzle takes up to four letters, all from xyzw or all from rgba");
    expect_in_body("", "float2x2 m; return m._m22;",
                   "2:22: float2x2 has no '_m22'; its elements are _m00 to _m11, or _11 to _22");
    expect_in_body("struct A { float get() { return 1; } };", "A a; return a.got();",
                   "2:15: A has no method named 'got'; did you mean 'get'?");
    expect_in_body("struct A { float get() { return 1; } };", "return A::get();",
                   "2:11: the method 'get' needs an object to work on");
    expect("struct A {}; float A::get() { return 1; }",
           "1:23: 'A' declares no method 'get' with these parameters");
    expect_in_body("Texture2D t;", "return t.sample(t, v);",
                   "2:10: Texture2D has no method named 'sample'; did you mean 'Sample'?");
}

Test(shader_errors, of_types)
{
    expect_in_body(
        "", "float3 a = v.xy;",
        "2:12: 'a' needs float3, but this is float2; give the other components, as in float3(value, 1)");
    expect_in_body("", "v = v.xyz;",
                   "2:5: the left side of '=' needs float4, but this is float3; give the other components, "
                   "as in float4(value, 1)");
    expect_in_body("", "v += v.xy;",
                   "2:6: the left side of '+=' needs float4, but this is float2; give the other components, "
                   "as in float4(value, 0, 1)");
    expect_in_body("", "return v.xyz;",
                   "2:8: the function's result needs float4, but this is float3; give the other components, "
                   "as in float4(value, 1)");
    expect_in_body("", "return float4(1, 2, 3);", "2:8: float4 needs 4 numbers, but is given 3");
    expect_in_body("", "float a[2] = {1, 2, 3};", "2:14: float[2] needs 2 numbers, but is given 3");
    expect_in_body("", "return (float4)v.xy;", "2:8: cannot cast float2 to float4");
    expect_in_body("", "float4x4 m; return m * v;",
                   "2:22: '*' cannot combine float4x4 with float4; for a matrix product, use mul()");
    expect_in_body("", "return v.x << 1;", "2:12: '<<' works on int and uint, but not on float");
    expect_in_body("", "if (v.x) return \"a\";", "2:17: a string cannot be used as a value");
    expect_in_body("", "void a;", "2:6: 'a' cannot be void");
    expect_in_body("", "float a[];", "2:8: this array needs a length, or values to count");
    expect_in_body("", "float a[0];", "2:8: an array's length must be at least 1, not 0");
    expect_in_body("", "int n = 2; float a[n];",
                   "2:20: an array's length must be a constant: a number, a macro or a static const");
    expect_in_body("", "vector<float, 5> a;",
                   "2:15: a vector or matrix has from 1 to 4 components each way, not 5");
    expect_in_body("", "matrix<float, 2> a;",
                   "2:1: 'matrix' does not take these arguments; write as in vector<float, 3>, matrix<float, "
                   "3, 3> or Texture2D<float4>");
    expect_in_body("", "v.xx = 1;", "2:1: a swizzle that repeats a component cannot be assigned to");
    expect_in_body("", "v + 1 = 2;", "2:1: only a variable, or a part of one, can be assigned to");
    expect_in_body("", "const float a = 1; a++;", "2:20: 'a' is const, so it cannot be changed");
    expect_in_body("", "return sampler2D(1);", "2:8: sampler2D cannot be made from values");
    expect_in_body("struct A { float x; };", "A a = 0;",
                   "2:7: 'a' needs A, but this is int; to fill it, cast as in (A)0");
    expect_in_body("struct A { float x; };", "A a; return a + 1;",
                   "2:15: '+' works on numbers, vectors and matrices, but not on A");
    expect_in_body("struct A { float x; };", "A a; if (a) ;", "2:10: a condition needs bool, but this is A");
    expect_in_body("struct A { float x; };", "A a; return a[0];",
                   "2:14: only arrays, matrices and vectors can be indexed, but this is A");
    expect_in_body("struct A { float x; };", "A a; return v.x ? a : v;",
                   "2:17: the two values after '?' are of different types, A and float4");
    expect_in_body("struct A { float x; };", "A a; return sin(a);",
                   "2:17: argument 1 of 'sin' needs a number, a vector or a matrix, but this is A");
    expect("struct A { float x = 1; };", "1:18: a struct's member cannot have an initial value");
    expect("struct A : float {};", "1:8: a struct can only extend another struct");
    expect("struct A {}; A list[2];", "1:20: there are no arrays of A");
    expect_in_body("sampler2D t;", "return float4(t, 1, 1, 1);",
                   "2:15: float4 is made of numbers, but this is sampler2D");
}

Test(shader_errors, of_calls)
{
    expect_in_body("float f(float3 a) { return 1; }", "return f(v.xy);",
                   "2:10: argument 1 of 'f' needs float3, but this is float2; give the other components, as "
                   "in float3(value, 1)");
    expect_in_body("float f(float a, out float b) { return 1; }", "return f(1);",
                   "2:8: 'f' is given (int), but takes (float, out float)");
    expect_in_body("float f(float3 a); float f(float4 a);", "return f(v.xy);",
                   "2:8: 'f' is given (float2), but takes (float3) or (float4)");
    expect_in_body(
        "void f(out float a) {}", "f(1);",
        "2:3: argument 1 of 'f' is an output, and only a variable, or a part of one, can be assigned to");
    expect_in_body("void f(out float2 a) {}", "f(v);",
                   "2:3: argument 1 of 'f' gives out float2, but this is float4");
    expect("float f(float x) { return f(x); }",
           "1:27: 'f' calls itself, directly or through other functions, which a shader cannot do");
    expect("void g(); void f() { g(); } void g() { f(); }",
           "1:22: 'g' calls itself, directly or through other functions, which a shader cannot do");
    expect_in_body("float f();", "return f();", "2:8: 'f' is declared, but never defined");
    expect_in_body("", "return lerp(v, v);", "2:8: 'lerp' takes 3 arguments, but is given 2");
    expect_in_body("", "return atan(v.x, v.y);",
                   "2:8: 'atan' takes 1 argument, but is given 2; did you mean 'atan2'?");
    expect_in_body("", "float3x3 m; return max(m, v);", "2:27: 'max' cannot combine float3x3 with float4");
    expect_in_body("", "return transpose(v);", "2:18: 'transpose' needs a matrix, but this is float4");
    expect_in_body("", "return determinant(v);",
                   "2:20: 'determinant' needs a square matrix, but this is float4");
    expect_in_body("samplerCUBE t;", "return tex2D(t, v);",
                   "2:14: argument 1 of 'tex2D' needs sampler2D, but this is samplerCUBE");
    expect_in_body("sampler2D t;", "return tex2D(t);", "2:8: 'tex2D' takes 2 arguments, but is given 1");
    expect_in_body("sampler2D t;", "return tex2Dlod(t, v.xy);",
                   "2:20: argument 2 of 'tex2Dlod' needs float4, but this is float2; give the other "
                   "components, as in float4(value, 0, 1)");
    expect_in_body("Texture2D t;", "return t.Sample(v, v);",
                   "2:17: argument 1 of 'Sample' needs SamplerState, but this is float4");
    expect_in_body("TextureCube t;", "return t.Load(0);",
                   "2:10: a TextureCube has no texel places; read it with Sample");
    expect_in_body("sampler2D a, b;", "return tex2D(v.x ? a : b, v);",
                   "2:8: which texture or sampler this reads must be known before the shader runs; read "
                   "each, and choose among the colours");
    expect_in_body("", "sampler2D t; return tex2D(t, v);",
                   "2:21: this reads a texture or sampler variable that was never given one");
    expect_in_body(
        "sampler2D a;", "sampler2D t; while (v.x--) t = a;",
        "2:14: this loop changes which texture a variable holds, so its rounds must be a constant");
    expect_in_body("sampler3D t;", "return tex3D(t, v);", "2:14: 3D textures are not supported");
    expect_in_body("StructuredBuffer<float> b;", "return b[0];", "2:8: buffers are not supported");
    expect_in_body("float f(); static float a = f(), b = 1; float f() { return b; }", "return a;",
                   "1:60: 'b' is used before it has its initial value");
    expect_in_body("float f(); static float a = f(); float b; float f() { return b = 1; }", "return a;",
                   "1:55: this writes a uniform before it has its initial value");
}

Test(shader_errors, of_statements)
{
    expect_in_body("", "break;", "2:1: 'break' belongs inside a loop or a switch");
    expect_in_body("", "switch (1) { default: continue; }", "2:23: 'continue' belongs inside a loop");
    expect_in_body("", "case 1: ;", "2:1: 'case' belongs directly inside a switch");
    expect_in_body("", "switch (1) { case 1: case 2 - 1: ; }",
                   "2:22: this switch already has this case, on line 2");
    expect_in_body("", "switch (1) { case v.x: ; }",
                   "2:21: a case must be a constant: a number, a macro or a static const");
    expect_in_body("", "return;", "2:1: 'frag' must return a float4");
    expect_in_body("float f() {}", "return f();",
                   "1:7: 'f' must return a float, but has no return statement");
    expect("void f() { return 1; }", "1:12: 'f' is void, so it cannot return a value");
}

Test(shader_errors, of_stages)
{
    expect("float4 vert(float4 p : POSITION) : SV_POSITION { return p; }\nfloat4 frg() : COLOR { return 1; }",
           "99:1: there is no function named 'frag' for the fragment stage; did you mean 'frg'?");
    expect("float4 vert() : TEXCOORD0 { return 1; }\nfloat4 frag() : COLOR { return 1; }",
           "1:8: 'vert' gives no position: one of its outputs needs the semantic SV_POSITION");
    expect("float4 vert() : SV_POSITON { return 1; }\nfloat4 frag() : COLOR { return 1; }",
           "1:17: there is no semantic named 'SV_POSITON'; did you mean 'SV_POSITION'?");
    expect("float4 vert(out float4 a : POSITION)\n: SV_POSITION { return 1; } float4 frag() : COLOR { return "
           "1; }",
           "2:3: the vertex stage gives two positions; the other is on line 1");
    expect("float4 vert(float4 p : POSITION) : POSITION { clip(p); return p; }\nfloat4 frag() : COLOR { "
           "return 1; }",
           "1:47: only the fragment stage can discard, but the vertex stage runs this");
    expect(
        "float4 vert(float4 p : POSITION) : SV_POSITION { return p; }\nfloat4 frag() : COLOUR { return 1; }",
        "2:17: an output of the fragment stage needs the semantic SV_Target or SV_Depth, but this has "
        "COLOUR; did you mean 'COLOR'?");
    expect("float4 vert(float4 p : POSITION) : SV_POSITION { return p; }\nfloat4 frag() : SV_Target4 { "
           "return 1; }",
           "2:17: there are only 4 targets, SV_Target0 to SV_Target3");
    expect("float4 vert(float4 p : POSITION) : SV_POSITION { return p; }\nfloat4 frag(out float4 c : COLOR) "
           ": SV_Target { return 1; }",
           "2:37: two outputs of the fragment stage have the semantic SV_TARGET0");
    expect("float4 vert(float4 p : POSITION) : SV_POSITION { return p; }\nstruct A { sampler2D t; }; float4 "
           "frag(A a) : COLOR { return 1; }",
           "2:22: 't' is a sampler2D, which cannot pass from one stage to the next");
    expect("float4 vert(float4 p : POSITION, out float a[129] : A) : POSITION { for (int i = 0; i < 129; "
           "i++) a[i] = p.x + i; return p; }\nfloat4 frag(float a[129] : A) : COLOR { return 1; }",
           "2:28: at most 128 numbers can pass from the vertex stage to the fragment stage");
}

Test(shader_errors, through_macros_and_includes)
{
    expect("#define TINT(c) (c * _Tint)\nfloat f() { return TINT(1); }",
           "2:20: there is no variable named '_Tint' (in the macro TINT)");
    expect("#define TINT(c) (c * 2)\nfloat f() { return TINT(wrong); }",
           "2:25: there is no variable named 'wrong'");
    expect_in_files("#include \"mine.cginc\"", "\r\n\rfloat f() { return 1 +; }", NULL,
                    "mine.cginc:3:23: expected a value, but found ';'");
    expect_in_files("#include \"ours.cginc\"\nfloat f(float o) { FOG(o); }", NULL,
                    "#define FOG(o) o.fogCoord = 1",
                    "2:20: float has no 'fogCoord'; a swizzle takes up to four letters, all from x or all "
                    "from r (in the macro FOG)");
    expect_in_files("#define gain 1 +\n#include \"ours.cginc\"\nfloat f() { return outer(); }", NULL,
                    "float inner() { return gain; }\nfloat outer() { return inner(); }",
                    "3:20: expected a value, but found ';' (in the built-in ours.cginc, line 1)");
    expect_in_files(
        "#define gain 1\n#include \"ours.cginc\"", NULL, "\nfloat gain;",
        "2:1: expected a name after the type, but found '1' (in the built-in ours.cginc, line 2)");
    expect_in_files("#include \"ours.cginc\"\nfloat4 vert(float4 p : POSITION) : SV_POSITION { return p; "
                    "}\nfloat4 frag() : COLOR { return deep(); }",
                    NULL, "sampler3D t; float4 deep() { return tex3D(t, 0); }",
                    "3:32: 3D textures are not supported (in the built-in ours.cginc, line 1)");
    expect_in_files("#include \"ours.cginc\"\nfloat4 frag() : COLOR { return 1; }", NULL,
                    "float4 vert() : POSITION { return wrong; }",
                    "99:1: there is no variable named 'wrong' (in the built-in ours.cginc, line 1)");
}
