/* Runs a routine one instruction at a time over a whole group, so that the cost of choosing the instruction
 * is shared by its items. Values are planes in scratch memory, and a plane serves again once its value is
 * dead. Loops and branches narrow the set of vectors that are running. */
#pragma once

#include "renderer/interpreter/stretch.h"
#include "renderer/simd/level.h"
#include "renderer/ssa/module.h"

struct bytecode;

/* With a compiler, arithmetic is left to it. NULL if memory ran out. */
struct bytecode *bytecode_create(const struct ssa_routine *routine, const struct stretch_compiler *compiler);
void bytecode_destroy(struct bytecode *bytecode);
size_t bytecode_size(const struct bytecode *bytecode);
size_t bytecode_scratch_bytes(const struct bytecode *bytecode);

/* `runner` is NULL unless the bytecode was made with a compiler. */
typedef enum execution_result interpreter(const struct bytecode *bytecode, const struct execution *execution,
                                          const struct stretch_runner *runner);
SIMD_DECLARE(interpreter, interpret);
