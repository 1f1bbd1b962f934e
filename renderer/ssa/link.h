/* From the two stages as a front end wrote them to a module: derivatives are expanded, dead code, unread
 * varyings and unread uniforms dropped, and what is uniform lifted out of the lanes. */
#pragma once

#include "renderer/ssa/builder.h"
#include "renderer/ssa/module.h"

/* Both stages share one numbering of uniform words, textures and varyings. All is borrowed. */
struct ssa_program {
    struct ssa_code vertex, fragment;
    const ssa_value *vertex_outputs;                  /* SSA_OUT_VARYING + varying_count */
    ssa_value fragment_outputs[SSA_FRAGMENT_OUTPUTS]; /* SSA_NONE if not written; SSA_OUT_KEPT is a mask */
    const bool *flat;                                 /* for each varying */
    int varying_count;                                /* at most SSA_MAX_VARYINGS */
    bool plain_position;

    const struct ssa_variable *variables; /* each with an offset; words that none covers are tables */
    const uint32_t *initial_words;
    int variable_count, word_count;
    const struct ssa_texture *textures;
    int texture_count;
};

/* One heap block, or NULL with the reason in `status`. */
struct ssa_module *ssa_link(const struct ssa_program *program, int max_instructions,
                            enum ssa_build_status *status);
