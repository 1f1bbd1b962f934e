/* The names that a shader's code declares, beyond its Properties. Only a compiled variant knows them, so
 * variants are compiled, the likeliest first, until one has the name. */
#pragma once

#include "api/problem/suggest.h"
#include "api/source/uniforms.h"

/* At most one of these is set. */
struct declaration {
    const struct lab_property *property;
    const struct ssa_variable *variable;
    const struct ssa_texture *texture;
};

static inline bool declaration_exists(struct declaration declaration)
{
    return declaration.property || declaration.variable || declaration.texture;
}

/* Looks at all passes that a material may draw with this shader, which need not be in source. `uniforms` has
 * the material's keywords, or is NULL. */
bool source_find_declaration(const struct shader *shader, const struct uniform_values *uniforms,
                             const char *name, struct declaration *found);
/* After a name was not found: fails with the first fault in the variants that were tried, if there was one.
 */
bool source_offer_declarations(const struct shader *shader, struct suggestion *nearest);

/* Whether a pass that the material may draw has this keyword. If not, all that it has are offered. */
bool source_has_keyword(const struct shader *shader, struct suggestion *keyword);
/* Whether it shows the environment, as a metal does. A failure is left for the draw that meets it. */
bool source_reflects(const struct source_pass *pass);
