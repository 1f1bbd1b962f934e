#include "renderer/executor/executor.h"

#include "renderer/interpreter/interpreter.h"

#include <stdlib.h>

struct executable {
    interpreter *interpret;
    struct bytecode *bytecodes[SSA_ROUTINES];
    size_t size_bytes, scratch_bytes;
    bool refused;
};

struct executable *executable_create(const struct ssa_module *module, enum simd_level simd, bool native)
{
    (void)native;
    struct executable *executable = calloc(1, sizeof *executable);
    if (!executable)
        return NULL;
    executable->interpret = SIMD_PICK(simd, interpret);
    executable->size_bytes = sizeof *executable;
    for (int kind = 0; kind < SSA_ROUTINES; kind++) {
        struct bytecode *bytecode = executable->bytecodes[kind] = bytecode_create(&module->routines[kind]);
        if (!bytecode) {
            executable_destroy(executable);
            return NULL;
        }
        executable->size_bytes += bytecode_size(bytecode);
        if (executable->scratch_bytes < bytecode_scratch_bytes(bytecode))
            executable->scratch_bytes = bytecode_scratch_bytes(bytecode);
    }
    return executable;
}

void executable_destroy(struct executable *executable)
{
    for (int kind = 0; executable && kind < SSA_ROUTINES; kind++)
        bytecode_destroy(executable->bytecodes[kind]);
    free(executable);
}

size_t executable_size(const struct executable *executable)
{
    return executable->size_bytes;
}

bool executable_was_refused(const struct executable *executable)
{
    return executable->refused;
}

size_t executable_scratch_bytes(const struct executable *executable)
{
    return executable->scratch_bytes;
}

enum execution_result executable_run(const struct executable *executable, enum ssa_routine_kind routine,
                                     const struct execution *execution)
{
    return executable->interpret(executable->bytecodes[routine], execution);
}
