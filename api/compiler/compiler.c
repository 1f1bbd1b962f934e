#include "api/compiler/lower/lower.h"
#include "api/compiler/preprocess/preprocess.h"
#include "api/compiler/unit.h"
#include "api/files/load.h"

#include <stdlib.h>

/* Parsing and type checking together, which search scopes and overloads. */
enum { STEPS_PER_TOKEN = 8 };

bool unit_attempt(struct unit *unit, void (*work)(struct unit *unit, void *context), void *context)
{
    if (unit->has_failed)
        return problem_set(unit->request.problem, FAULT_INTERNAL,
                           "a shader was used after it had failed to compile");
    jmp_buf escape;
    compilation_resume(&unit->compilation, &escape);
    compilation_budget(&unit->compilation, LIMIT_OF(max_shader_tokens), STEPS_PER_TOKEN);
    if (setjmp(escape) == 0)
        work(unit, context);
    else
        unit->has_failed = true;
    unit->compilation.escape = NULL;
    return !unit->has_failed;
}

static void parse(struct unit *unit, void *context)
{
    (void)context;
    const struct token *tokens = preprocess(&unit->compilation);
    compilation_budget(&unit->compilation, LIMIT_OF(max_shader_tokens), STEPS_PER_TOKEN);
    unit->checker = checker_create(&unit->compilation, tokens);
    check_declarations(unit->checker, parse_program(&unit->compilation, tokens));
}

struct unit *unit_parse(const struct compile_request *request)
{
    struct unit *unit = calloc(1, sizeof *unit);
    if (!unit) {
        work_failed(request->work, request->problem);
        return NULL;
    }
    unit->request = *request;
    unit->compilation.request = &unit->request;
    if (unit_attempt(unit, parse, NULL))
        return unit;
    unit_destroy(unit);
    return NULL;
}

struct two_stages {
    struct entry_point entries[2];
    struct stage_source sources[2];
    struct ssa_module *module;
};

static void compile(struct unit *unit, void *context)
{
    struct two_stages *stages = context;
    struct compilation *compilation = &unit->compilation;
    check_user_functions(unit->checker);
    for (int k = 0; k < 2; k++) {
        struct place place = stages->entries[k].named_at;
        struct stage_source *source = &stages->sources[k];
        if (place.file) {
            struct origin *origin = NEW(compilation, struct origin);
            origin->file = place.file;
            source->named_at = (struct site){origin, place.line, place.column};
        }
        compilation->user_site = source->named_at;
        source->function = check_entry_point(unit->checker, stages->entries[k].name, source->named_at,
                                             k ? "fragment" : "vertex");
    }
    stages->module =
        lower_program(compilation, checker_program(unit->checker), &stages->sources[0], &stages->sources[1]);
}

struct ssa_module *unit_compile(struct unit *unit, struct entry_point vertex, struct entry_point fragment)
{
    struct two_stages stages = {.entries = {vertex, fragment}};
    unit_attempt(unit, compile, &stages);
    for (int k = 0; k < 2; k++)
        ssa_builder_destroy(stages.sources[k].builder);
    compilation_refund(&unit->compilation);
    return stages.module;
}

void unit_destroy(struct unit *unit)
{
    if (!unit)
        return;
    compilation_release(&unit->compilation);
    free(unit);
}
