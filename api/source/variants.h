/* Compiled variants, which all requests share. Only this folder includes this. */
#pragma once

#include "api/shaderlab/program/variant.h"
#include "api/source/source.h"
#include "renderer/executor/executor.h"

struct shared_variant {
    struct ssa_module *module;
    struct executable *executable;
};

/* Compiles it unless the cache has it, or is about to. It is held until the load ends, and nothing is left in
 * the arena. NULL on failure. */
const struct shared_variant *source_variant(const struct source_pass *pass,
                                            const struct lab_variant *variant);
