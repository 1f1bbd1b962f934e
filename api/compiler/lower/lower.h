/* From the typed tree to a linked module. */
#pragma once

#include "api/compiler/types/program.h"
#include "renderer/ssa/builder.h"
#include "renderer/ssa/module.h"

struct stage_source {
    const struct function *function;
    struct site named_at;
    struct ssa_builder *builder; /* set by lowering; the caller destroys it, after a failure too */
};

struct ssa_module *lower_program(struct compilation *compilation, const struct program *program,
                                 struct stage_source *vertex, struct stage_source *fragment);
