/* Runs a module's routines over groups of vertices or fragments: as native code where the processor and the
 * system allow it, and otherwise in the interpreter, to the same bits. */
#pragma once

#include "renderer/simd/level.h"
#include "renderer/ssa/execution.h"
#include "renderer/ssa/module.h"

/* Immutable, so that renders and threads can share it. It borrows the module. */
struct executable;

/* NULL if memory ran out. */
struct executable *executable_create(const struct ssa_module *module, enum simd_level simd, bool native);
void executable_destroy(struct executable *executable);
size_t executable_size(const struct executable *executable);
bool executable_is_native(const struct executable *executable);
/* Native code was wanted, but the system forbids executable memory. */
bool executable_was_refused(const struct executable *executable);
/* What a run needs for its values. */
size_t executable_scratch_bytes(const struct executable *executable);

/* The caller flushes denormals. Outputs are arbitrary unless it is done. */
enum execution_result executable_run(const struct executable *executable, enum ssa_routine_kind routine,
                                     const struct execution *execution);
