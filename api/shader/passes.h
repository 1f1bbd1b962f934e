/* Passes on their way into a material: copied from a shader, adjusted, and then given values. Only this
 * folder includes it. What can fail does so as material_build does. */
#pragma once

#include "api/shader/material.h"

struct pass_list {
    const struct material_context *context;
    const struct material_spec *spec;
    struct pass *passes;
    const struct value_source **overrides; /* for each pass; NULL if none has any */
    int count;
};

bool passes_of_builtin(struct pass_list *list, const struct program *program, enum mode mode,
                       const struct render_state *state);
/* With the ShadowCaster of the shader's fallback, if the subshader has none. */
bool passes_of_subshader(struct pass_list *list, const struct shader *shader,
                         const struct subshader *subshader);
/* For a subshader's passes. Returns what state_override_apply does. */
bool passes_override_state(struct pass_list *list, const struct state_override *override);
/* Gives each pass its values, and the material the passes. */
bool passes_bind_values(struct pass_list *list, struct material *material);
