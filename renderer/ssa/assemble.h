/* Linking's last step: lays out the uniform block, and copies everything into one module. */
#pragma once

#include "renderer/ssa/link.h"
#include "renderer/ssa/pass.h"

struct ssa_parts {
    const struct ssa_program *program;
    struct ssa_module facts; /* the module's counts and flags that linking has found */
    struct ssa_body routines[SSA_ROUTINES];
    struct ssa_builder *prologue; /* routines read its value v as word program->word_count + v */
    uint8_t *word_stages, *texture_stages;
};

/* NULL if memory ran out. */
struct ssa_module *ssa_assemble(const struct ssa_parts *parts);
