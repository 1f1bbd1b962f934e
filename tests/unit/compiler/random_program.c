#include "tests/unit/compiler/random_program.h"

const char *const operator_signs[OPERATORS] = {"+",  "-",  "*", "/",  "%",  "&",  "|",  "^",
                                               "<<", ">>", "<", ">=", "==", "!=", "&&", "||"};

struct setting {
    struct random_program *program;
    int function, depth, counters;
    bool may_break;
};

static int below(struct random_program *program, int count)
{
    program->seed = program->seed * 1664525 + 1013904223;
    return (int)((program->seed >> 10) % (uint32_t)count);
}

static struct term *new_term(struct random_program *program, enum term_kind kind, int number)
{
    struct term *term = &program->terms[program->count++];
    *term = (struct term){kind, number, .variable = below(program, VARIABLES)};
    return term;
}

static struct term *random_value(struct setting at, int depth)
{
    struct random_program *program = at.program;
    int choice = below(program, depth ? 12 : 6);
    if (choice == 0 || (choice == 1 && !at.counters))
        return new_term(program, TERM_NUMBER, below(program, 9) - 2);
    if (choice == 1)
        return new_term(program, TERM_COUNTER, below(program, at.counters));
    enum term_kind kind = choice == 2    ? TERM_UNIFORM
                          : choice < 7   ? TERM_ELEMENT
                          : choice < 10  ? TERM_OPERATOR
                          : choice == 10 ? TERM_CHOICE
                                         : TERM_FLOATS;
    struct term *term = new_term(program, kind, below(program, OPERATORS));
    term->first =
        choice < 6 ? new_term(program, TERM_NUMBER, below(program, 4)) : random_value(at, depth - 1);
    term->second = kind >= TERM_OPERATOR ? random_value(at, depth - 1) : NULL;
    term->third = kind >= TERM_CHOICE ? random_value(at, depth - 1) : NULL;
    return term;
}

/* Holds about half of the time. */
static struct term *random_condition(struct setting at)
{
    struct term *term = new_term(at.program, TERM_OPERATOR, below(at.program, 2) ? 5 : 10);
    term->first = random_value(at, 1);
    term->second =
        term->number == 5 ? new_term(at.program, TERM_NUMBER, 1 + below(at.program, 2)) : random_value(at, 0);
    return term;
}

static struct term *random_block(struct setting at);

static struct term *random_jump(struct setting at)
{
    int choice = below(at.program, 16);
    struct term *term = new_term(at.program,
                                 choice < 6 && at.may_break   ? TERM_BREAK
                                 : choice < 11 && at.counters ? TERM_CONTINUE
                                 : choice < 15                ? TERM_RETURN
                                                              : TERM_DISCARD,
                                 0);
    term->first = random_value(at, 1);
    return term;
}

static struct term *random_switch(struct setting at)
{
    struct term *term = new_term(at.program, TERM_SWITCH, 0), **link = &term->second;
    term->first = random_value(at, 1);
    at.may_break = true;
    for (int k = 0, first = below(at.program, 5); k < 4; k++, link = &(*link)->next) {
        *link = new_term(at.program, TERM_CASE, (first + k) % 5);
        (*link)->first = below(at.program, 4) ? random_block(at) : NULL;
    }
    return term;
}

static struct term *random_statement(struct setting at)
{
    struct random_program *program = at.program;
    int choice = below(
        program, at.depth < 4 && program->count < MOST_TERMS / 16 * (at.function + 1) / FUNCTIONS ? 14 : 6);
    struct term *term;
    at.depth++;
    if (choice == 13)
        return random_switch(at);
    if (choice >= 10 && at.counters < MOST_COUNTERS) {
        term = new_term(program, choice == 12 ? TERM_WHILE + below(program, 2) : TERM_FOR, at.counters);
        term->first = term->kind == TERM_FOR ? random_value(at, 0) : random_condition(at);
        at.counters++;
        at.may_break = true;
        term->second = random_block(at);
    } else if (choice >= 6) {
        term = new_term(program, TERM_IF, 0);
        term->first = random_condition(at);
        term->second = random_block(at);
        term->third = below(program, 2) ? random_block(at) : NULL;
    } else {
        enum term_kind kind = choice == 5 && at.function ? TERM_CALL
                              : choice == 4              ? TERM_SWIZZLE
                                                         : TERM_ASSIGN;
        term = new_term(program, kind,
                        below(program, kind == TERM_CALL      ? at.function
                                       : kind == TERM_SWIZZLE ? 256
                                                              : ASSIGNING_OPERATORS + 5));
        term->first =
            below(program, 3) ? new_term(program, TERM_NUMBER, below(program, 4)) : random_value(at, 0);
        term->second = random_value(at, 2);
    }
    return term;
}

static struct term *random_block(struct setting at)
{
    struct term *first = NULL, **link = &first;
    for (int count = at.depth ? 1 + below(at.program, 3) : 5; count > 0; count--, link = &(*link)->next)
        *link = random_statement(at);
    if (at.depth && below(at.program, 3) == 0)
        *link = random_jump(at);
    return first;
}

void generate_program(struct random_program *program, uint32_t seed)
{
    program->count = 0;
    program->seed = seed * 2654435761U;
    for (int k = 0; k < FUNCTIONS; k++)
        program->bodies[k] = random_block((struct setting){.program = program, .function = k});
}

static const char *const names[VARIABLES] = {"global", "both", "given", "vec", "list", "grid"};

static void print_value(const struct term *term, FILE *file);

static void print_parts(const struct term *term, FILE *file, const char *format)
{
    for (; *format; format++) {
        if (*format != '$')
            fputc(*format, file);
        else if (*++format == 'v')
            fputs(names[term->variable], file);
        else if (*format == 'n')
            fprintf(file, "%d", term->number);
        else if (*format == 'o')
            fputs(operator_signs[term->number], file);
        else
            print_value(*format == 'a' ? term->first : *format == 'b' ? term->second : term->third, file);
    }
}

static void print_element(const struct term *term, FILE *file)
{
    if (term->variable == MATRIX)
        print_parts(term, file, "grid[$a >> 1][$a & 1]");
    else if (term->variable != ARRAY && term->first->kind == TERM_NUMBER && term->first->number >= 0 &&
             term->first->number < 4)
        fprintf(file, "%s.%c", names[term->variable], "xyzw"[term->first->number]);
    else
        print_parts(term, file, "$v[$a]");
}

static void print_value(const struct term *term, FILE *file)
{
    static const char *const formats[] = {[TERM_NUMBER] = "($n)",
                                          [TERM_COUNTER] = "i$n",
                                          [TERM_UNIFORM] = "_List[$a]",
                                          [TERM_OPERATOR] = "($a $o $b)",
                                          [TERM_CHOICE] = "($a ? $b : $c)",
                                          [TERM_FLOATS] =
                                              "(int)dot(float2($a & 255, 0.5), float2($b & 255, $c & 255))"};
    if (term->kind == TERM_ELEMENT)
        print_element(term, file);
    else
        print_parts(term, file, formats[term->kind]);
}

static void print_block(const struct term *term, FILE *file);

static void print_statement(const struct term *term, FILE *file)
{
    static const char *const hints[] = {"", "[loop] ", "[unroll] "};
    int n = term->number;
    switch (term->kind) {
    case TERM_ASSIGN:
        print_element(term, file);
        print_parts(term, file, n < ASSIGNING_OPERATORS ? " $o= $b;" : " = $b;");
        break;
    case TERM_SWIZZLE:
        fprintf(file, "vec.%c%c = both.%c%c + ", "xyzw"[n & 3], "xyzw"[(n + 1) & 3], "xyzw"[n >> 2 & 3],
                "xyzw"[n >> 4 & 3]);
        print_parts(term, file, "$b;");
        break;
    case TERM_CALL:
        print_parts(term, file, "given.y ^= f$n(vec, both + $b);");
        break;
    case TERM_IF:
        print_parts(term, file, "if ($a)");
        print_block(term->second, file);
        fputs(term->third ? "else" : "", file);
        if (term->third)
            print_block(term->third, file);
        break;
    case TERM_FOR:
        fputs(hints[term->variable % 3], file);
        print_parts(term, file, "for (int i$n = 0; i$n < ($a & 3); i$n++)");
        print_block(term->second, file);
        break;
    case TERM_WHILE:
    case TERM_DO:
        fprintf(file, "{ int i%d = 0; ", n);
        print_parts(term, file, term->kind == TERM_DO ? "do" : "while (i$n++ < 3 && $a)");
        print_block(term->second, file);
        print_parts(term, file, term->kind == TERM_DO ? "while (i$n++ < 3 && $a); }" : "}");
        break;
    case TERM_SWITCH:
        print_parts(term, file, "switch ($a & 7)");
        print_block(term->second, file);
        break;
    case TERM_CASE:
        print_parts(term, file, n == DEFAULT_CASE ? "default:" : "case $n:");
        if (term->first)
            print_block(term->first, file);
        break;
    default:
        print_parts(term, file,
                    term->kind == TERM_BREAK      ? "break;"
                    : term->kind == TERM_CONTINUE ? "continue;"
                    : term->kind == TERM_RETURN   ? "return $a;"
                                                  : "discard;");
    }
    fputc('\n', file);
}

static void print_block(const struct term *term, FILE *file)
{
    fputs(" {\n", file);
    for (; term; term = term->next)
        print_statement(term, file);
    fputs("} ", file);
}

void print_program(const struct random_program *program, FILE *file)
{
    fputs("int _List[4];\nstatic int4 global = {1, 2, 3, 4};\n", file);
    for (int k = 0; k < FUNCTIONS; k++) {
        fprintf(file,
                "int f%d(inout int4 both, int4 given) {\nint4 vec = given.wzyx; int list[4] = {3, 1, 4, 1}; "
                "int2x2 grid;\n",
                k);
        print_block(program->bodies[k], file);
        fputs("both += vec + (int4)list + (int4)grid; return given.y;\n}\n", file);
    }
    fprintf(file,
            "void frag(float4 v : TEXCOORD0, out float4 a : COLOR0, out float4 b : COLOR1) {\n"
            "int4 both = v; int result = f%d(both, both * 3); a = both & 0xffff; b = (global + result) & "
            "0xffff;\n}\n",
            FUNCTIONS - 1);
}
