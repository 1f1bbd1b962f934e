#include "renderer/executor/executor.h"

#include "renderer/native/compile.h"
#include "renderer/native/native.h"

#include <stdlib.h>

struct executable {
    interpreter *interpret;
    struct bytecode *bytecodes[SSA_ROUTINES];
    struct native_code native;
    bool is_native[SSA_ROUTINES];
    size_t size_bytes, scratch_bytes;
    bool refused;
};

static void release_code(struct executable *executable)
{
    for (int kind = 0; kind < SSA_ROUTINES; kind++) {
        bytecode_destroy(executable->bytecodes[kind]);
        executable->bytecodes[kind] = NULL;
        executable->is_native[kind] = false;
    }
    native_unload(&executable->native);
    executable->scratch_bytes = 0;
}

/* Leaves no code unless it succeeds. */
static void compile(struct executable *executable, const struct ssa_module *module, bool avx512)
{
    struct x86_program program = {.avx512 = avx512};
    for (int kind = 0; kind < SSA_ROUTINES && !program.failed; kind++) {
        if (kind == SSA_POSITION && module->plain_position)
            continue;
        executable->bytecodes[kind] = compile_routine(&program, &module->routines[kind]);
        executable->is_native[kind] = true;
        program.failed = !executable->bytecodes[kind];
    }
    enum native_result result =
        program.failed ? NATIVE_OUT_OF_MEMORY : native_load(&executable->native, &program);
    executable->scratch_bytes = program.spill_bytes;
    executable->refused = result == NATIVE_REFUSED;
    if (result != NATIVE_LOADED)
        release_code(executable);
    x86_program_release(&program);
}

struct executable *executable_create(const struct ssa_module *module, enum simd_level simd, bool native)
{
    struct executable *executable = calloc(1, sizeof *executable);
    if (!executable)
        return NULL;
    executable->interpret = SIMD_PICK(simd, interpret);
    if (native && simd != SIMD_BASELINE)
        compile(executable, module, simd == SIMD_AVX512);
    executable->size_bytes = sizeof *executable + executable->native.size_bytes;
    size_t plane_bytes = 0;
    for (int kind = 0; kind < SSA_ROUTINES; kind++) {
        struct bytecode **bytecode = &executable->bytecodes[kind];
        if (!*bytecode)
            *bytecode = bytecode_create(&module->routines[kind], NULL);
        if (!*bytecode) {
            executable_destroy(executable);
            return NULL;
        }
        executable->size_bytes += bytecode_size(*bytecode);
        if (plane_bytes < bytecode_scratch_bytes(*bytecode))
            plane_bytes = bytecode_scratch_bytes(*bytecode);
    }
    executable->scratch_bytes += plane_bytes;
    return executable;
}

void executable_destroy(struct executable *executable)
{
    if (executable)
        release_code(executable);
    free(executable);
}

size_t executable_size(const struct executable *executable)
{
    return executable->size_bytes;
}

bool executable_is_native(const struct executable *executable)
{
    return executable->is_native[SSA_COLOR];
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
    return executable->interpret(executable->bytecodes[routine], execution,
                                 executable->is_native[routine] ? &executable->native.runner : NULL);
}
