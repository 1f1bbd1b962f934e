#include "tests/unit/compiler/bench.h"
#include "tests/unit/compiler/random_program.h"

#include <criterion/criterion.h>
#include <stdlib.h>

static int32_t small_number(uint32_t *state)
{
    *state = *state * 1664525 + 1013904223;
    return (int32_t)(*state >> 28) - 5;
}

static void compare(const struct random_program *program, const struct ssa_module *module, uint32_t seed,
                    const char *text)
{
    uint32_t state = seed;
    int32_t uniform[4], inputs[EXECUTOR_GROUP][4];
    struct shader_run *run = run_create(module);
    for (int k = 0; k < 4; k++) {
        uniform[k] = small_number(&state);
        for (int item = 0; item < EXECUTOR_GROUP; item++)
            run->vertex_inputs[SSA_IN_TANGENT + k][item].number =
                (float)(inputs[item][k] = small_number(&state));
    }
    run_set(run, module, "_List", uniform);
    run_shader(run, module);
    for (int item = 0; item < EXECUTOR_GROUP; item++) {
        int32_t expected[8];
        bool is_kept = evaluate_program(program, inputs[item], uniform, expected);
        bool agrees = is_kept == (run->outputs[SSA_OUT_KEPT][item].bits != 0);
        for (int k = 0; k < 8 && is_kept; k++)
            agrees &= run->outputs[k][item].number == (float)expected[k];
        if (!agrees)
            cr_assert_fail("seed %u differs at item %d:\n%s", seed, item, text);
    }
    free(run);
}

/* RANDOM_PROGRAMS asks for a longer search. */
Test(random_programs, agree_with_a_scalar_evaluator)
{
    const char *wanted = getenv("RANDOM_PROGRAMS");
    struct random_program *program = malloc(sizeof *program);
    for (uint32_t seed = 1; seed <= (wanted ? strtoul(wanted, NULL, 10) : 300); seed++) {
        char *text;
        size_t size;
        FILE *file = open_memstream(&text, &size);
        generate_program(program, seed);
        fputs(PLAIN_VERTEX, file);
        print_program(program, file);
        fclose(file);
        struct built_shader *shader = shader_build((struct shader_source){.text = text});
        cr_assert(shader->module, "seed %u, line %d: %s\n%s", seed, shader->problem.line,
                  shader->problem.detail, text);
        compare(program, shader->module, seed, text);
        shader_release(shader);
        free(text);
    }
    free(program);
}
