#include "tests/unit/compiler/bench.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

/* The head, `count` of `open`, the middle, as many of `close`, and the tail. In `open`, @ is its number from
 * 1 and $ the one before. */
struct pattern {
    const char *head, *open;
    int count;
    const char *middle, *close, *tail;
};

#define FRAGMENT "float4 frag(float4 v : TEXCOORD0) : COLOR { "

static char *spell(struct pattern pattern)
{
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fprintf(file, PLAIN_VERTEX "%s", pattern.head);
    for (int i = 0; i < pattern.count; i++)
        for (const char *c = pattern.open; *c; c++)
            *c == '@' || *c == '$' ? fprintf(file, "%d", i + (*c == '@')) : fputc(*c, file);
    fputs(pattern.middle, file);
    for (int i = 0; i < pattern.count && pattern.close; i++)
        fputs(pattern.close, file);
    fputs(pattern.tail ? pattern.tail : "", file);
    fclose(file);
    return text;
}

/* With no setting, it must compile. */
static void expect_refusal(const char *setting, const struct limits *limits, struct pattern pattern)
{
    char *text = spell(pattern);
    struct built_shader *shader = shader_build((struct shader_source){
        .text = text, .mine = "#include \"mine.cginc\"", .ours = "", .limits = limits});
    const struct problem *problem = &shader->problem;
    cr_expect(setting ? problem->fault == FAULT_OVER_LIMIT && strstr(problem->detail, setting) &&
                            problem->line > 0
                      : shader->module != NULL,
              "%s%s: %s", pattern.head, pattern.open, problem->detail);
    shader_release(shader);
    free(text);
}

static struct limits small_limits(void)
{
    struct limits limits = limits_default();
    limits.max_shader_kib = 64;
    limits.max_shader_tokens = 50000;
    limits.max_shader_instructions = 5000;
    return limits;
}

Test(shader_limits, of_text)
{
    struct limits limits = small_limits();
    expect_refusal("max_shader_kib", &limits, (struct pattern){"", " ", 70000, "", NULL, NULL});
    expect_refusal("max_shader_kib", &limits,
                   (struct pattern){"", "#include \"ours.cginc\"\n", 500, "", NULL, NULL});
    expect_refusal("max_include_depth", &limits,
                   (struct pattern){"#include \"mine.cginc\"", "", 0, "", NULL, NULL});
    expect_refusal("max_shader_tokens", &limits,
                   (struct pattern){"#define M0\n", "#define M@ M$ M$\n", 40, "M40", NULL, NULL});
    expect_refusal("max_shader_tokens", &limits,
                   (struct pattern){"#define D(a) a a\n", "D(", 40, "x", ")", NULL});
    expect_refusal("max_shader_tokens", &limits,
                   (struct pattern){"#define S(a) #a\n#define Q(a) S(a)\n", "Q(", 40, "x", ")", NULL});
    expect_refusal("max_shader_tokens", &limits,
                   (struct pattern){"static const int c0 = 1;", "static const int c@ = c$ & c$;", 40,
                                    "float a[c40];", NULL, NULL});
}

Test(shader_limits, of_work_that_may_leave_no_instruction)
{
    struct limits limits = small_limits();
    static const struct pattern patterns[] = {
        {"float f0(float x) { return sin(x); }", "float f@(float x) { return f$(f$(x)); }", 40,
         FRAGMENT "return f40(v); }", NULL, NULL},
        {"void f0() {}", "void f@() { f$(); f$(); }", 40, FRAGMENT "f40(); return 0; }", NULL, NULL},
        {"struct s0 { float x; };", "struct s@ { s$ a, b; };", 40, "", NULL, NULL},
        {"float a[1000][1000][1000][1000];", "", 0, "", NULL, NULL},
        {"", "float a@[1000];", 10, FRAGMENT "return 0; }", NULL, NULL},
        {FRAGMENT "float a[4000], b[4000];", "a = b;", 1000, "return 0; }", NULL, NULL},
        {"struct s0 {};", "struct s@ { s$ a, b; };", 60, "s60 nothing;" FRAGMENT "return 0; }", NULL, NULL},
        {"sampler2D t[2];" FRAGMENT, "for (int i@ = 0; i@ < 1000; i@++) { sampler2D s = t[i@];", 5, "", "}",
         "return 0; }"},
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        expect_refusal("max_shader_instructions", &limits, patterns[i]);
}

Test(shader_limits, of_nesting_even_at_its_ceiling)
{
    struct limits limits = limits_default();
    limits.max_shader_nesting = 1000;
    static const struct pattern patterns[] = {
        {FRAGMENT "return ", "(", 2000, "1", ")", "; }"},
        {FRAGMENT "return ", "-(float)", 2000, "1; }", NULL, NULL},
        {FRAGMENT, "{", 2000, "", "}", "return 0; }"},
        {FRAGMENT, "if (v.x) ", 2000, "; return 0; }", NULL, NULL},
        {FRAGMENT "return v", "+v", 100000, "; }", NULL, NULL},
        {FRAGMENT "return v", ".x", 100000, "; }", NULL, NULL},
        {FRAGMENT "return ", "v=", 100000, "v; }", NULL, NULL},
        {FRAGMENT, "if (v.x) ; else ", 50000, "; return 0; }", NULL, NULL},
        {"float a", "[1]", 2000, ";", NULL, NULL},
        {"float a = ", "{", 2000, "1", "}", ";"},
        {"", "struct {", 2000, "", "} a;", NULL},
        {"struct s0 { float x; };", "struct s@ { s$ x; };", 2000, "", NULL, NULL},
        {"", "#if 1\n", 2000, "", "#endif\n", NULL},
        {"#if ", "!(", 2000, "1", ")", "\n#endif"},
        {"void f0() {}", "void f@() { f$(); }", 2000, FRAGMENT "f2000(); return 0; }", NULL, NULL},
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        expect_refusal("max_shader_nesting", &limits, patterns[i]);
}

Test(shader_limits, leave_room_for_long_programs)
{
    static const struct pattern patterns[] = {
        {FRAGMENT "return v", " + v * @", 500, "; }", NULL, NULL},
        {FRAGMENT, "if (v.x < @) v.y += @; else ", 300, "; return v; }", NULL, NULL},
        {FRAGMENT, "if (v.x < @) return v * @;", 1000, "return 0; }", NULL, NULL},
        {FRAGMENT "float big[50000];", "if (v.x < @) big[@] = v.y;", 2000, "return big[7]; }", NULL, NULL},
        {"static const int table[] = {", "@,", 20000, "};" FRAGMENT "return table[v.x] + table[v.y]; }", NULL,
         NULL},
    };
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        expect_refusal(NULL, NULL, patterns[i]);
}

static bool within_a_mib(void *context, size_t total_bytes)
{
    (void)context;
    return total_bytes <= 1 << 20;
}

static bool always(struct runner *runner)
{
    (void)runner;
    return true;
}

Test(shader_limits, of_memory_and_the_stop_signal)
{
    struct runner runner = runner_serial();
    struct workspace work = {.arena = arena_create(1 << 26), .runner = &runner};
    arena_set_guard(work.arena, within_a_mib, NULL);
    char *text = spell((struct pattern){"", "float a@;", 20000, "", NULL, NULL});
    struct built_shader *shader = shader_build((struct shader_source){.text = text, .work = &work});
    cr_expect(strstr(shader->problem.detail, "memory_limit"));
    shader_release(shader);
    cr_expect(arena_charge(work.arena, 1 << 20), "the charge was not taken back");

    arena_set_guard(work.arena, NULL, NULL);
    runner.stopped = always;
    shader = shader_build((struct shader_source){.text = text, .work = &work});
    cr_expect_eq(shader->problem.fault, FAULT_CANCELLED);
    shader_release(shader);
    free(text);
    arena_destroy(work.arena);
}
