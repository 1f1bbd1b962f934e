/* The input is a .shader file, which is also every include that it names in a folder "self". It is parsed,
 * and a variant of each pass is generated and compiled. */
#include "api/shaderlab/shaderlab.h"

#include <stdio.h>
#include <stdlib.h>

enum { MEMORY_BYTES = 256 << 20, MOST_COMPILED = 6 };

static enum include_result find_include(void *file, const char *name, const struct source_text *from,
                                        struct source_text *found)
{
    (void)from;
    *found = *(const struct source_text *)file;
    found->start.file = name;
    return strncmp(name, "self/", 5) == 0 ? INCLUDE_FOUND : INCLUDE_MISSING;
}

static void require(bool holds, const char *promise, const struct problem *problem)
{
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n%s:%d:%d: %s\n", promise, problem->file, problem->line,
            problem->column, problem->detail);
    abort();
}

static void check_outcome(bool succeeded, const struct problem *problem)
{
    require(succeeded == (problem->fault == FAULT_NONE), "a failure, and only that, has a reason", problem);
    if (succeeded)
        return;
    require(!getenv("FUZZ_MUST_RENDER"), "a seed compiles", problem);
    require(fault_status(problem->fault) < 500, "bad input is the client's fault", problem);
    require(problem->fault != FAULT_BAD_SHADER || (problem->line > 0 && problem->column > 0),
            "a fault has a place", problem);
}

static bool find_default(void *shader, const char *name, float *number)
{
    const struct lab_property *property = lab_property_find(shader, name);
    if (property)
        *number = property->value[0];
    return property != NULL;
}

static bool compile_passes(struct lab_shader *shader, const struct lab_context *context, size_t seed)
{
    struct lab_keywords keywords = {shader->keywords, (int)(seed % ((size_t)shader->keyword_count + 1)),
                                    getenv("FUZZ_MUST_RENDER") ? 0 : (unsigned)(seed * 2654435761u >> 8),
                                    seed & 1};
    for (int i = 0; shader->subshader_count > 0 && i < shader->subshaders->pass_count && i < MOST_COMPILED;
         i++) {
        const struct lab_pass *pass = &shader->subshaders->passes[i];
        lab_state_resolve(&pass->state, find_default, shader);
        if (!pass->program)
            continue;
        struct lab_variant variant;
        lab_variant_choose(&variant, pass->program, &keywords);
        struct ssa_module *module = lab_variant_compile(&variant, context);
        if (!module)
            return false;
        ssa_module_destroy(module);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct arena *arena;
    if (!arena)
        arena = arena_create(MEMORY_BYTES);
    struct limits limits = limits_default();
    limits.max_shader_kib = 512;
    limits.max_shader_tokens = 100000;
    limits.max_shader_instructions = 20000;
    struct runner runner = runner_serial();
    struct problem problem = {0};
    struct lab_context context = {&limits, &(struct workspace){arena, &runner, simd_detect()}, &problem,
                                  &(struct warnings){0}};
    struct source_text file = {{data, size}, .start = {"fuzz.shader", 1, 1}};
    struct lab_shader *shader = shaderlab_parse(&file, &(struct lab_finder){find_include, &file}, &context);
    check_outcome(shader && compile_passes(shader, &context, size), &problem);
    lab_shader_destroy(shader);
    arena_reset(arena, 16 << 20);
    return 0;
}
