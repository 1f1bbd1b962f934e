/* Runs a routine one instruction at a time over a whole group, so that the cost of choosing the instruction
 * is shared by its items. Values are planes in scratch memory, and a plane serves again once its value is
 * dead. */
#pragma once

#include "renderer/simd/level.h"
#include "renderer/ssa/execution.h"
#include "renderer/ssa/module.h"

struct bytecode;

/* NULL if memory ran out. */
struct bytecode *bytecode_create(const struct ssa_routine *routine);
void bytecode_destroy(struct bytecode *bytecode);
size_t bytecode_size(const struct bytecode *bytecode);
size_t bytecode_scratch_bytes(const struct bytecode *bytecode);

typedef enum execution_result interpreter(const struct bytecode *bytecode, const struct execution *execution);
SIMD_DECLARE(interpreter, interpret);
