/* Passes on their way into a material: copied from a shader, adjusted, and then given values. */
#pragma once

#include "api/scene/materials.h"

struct draft {
    struct pass *passes;
    const struct scene_pass *origins;       /* of the first `origin_count` */
    const struct scene_pass *caster_origin; /* of a last pass that a fallback supplied */
    int count, origin_count;
};

bool draft_builtin(struct scene_reading *reading, const struct program *program, enum mode mode,
                   const struct render_state *state, const char *grab, struct draft *draft);
/* From a subshader of the scene's, with its fallback's ShadowCaster if it has none. */
bool draft_own(struct scene_reading *reading, const struct shader *shader, const struct subshader *subshader,
               const struct paint *paint, struct draft *draft);
/* Applies a material's `state` to what draft_own made. */
bool draft_override_state(const struct node *node, struct draft *draft);
/* Gives each pass the paint's values, and the paint the passes. */
bool draft_finish(struct scene_reading *reading, struct draft *draft, struct paint *paint);
