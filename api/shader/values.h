/* The values of a program's properties: an array with one for each program_property. */
#pragma once

#include "renderer/scene/shader.h"

/* A texture property NAME is tiled and offset by NAME_ST. */
#define TILING_SUFFIX "_ST"

/* Values by name, as a material or a pass gives them. A reader puts this first in a struct of its own. */
struct value_source {
    bool (*has)(const struct value_source *self, const char *name);
    /* Sets those that the program has. `uses_alpha` is for property_has_coverage. On failure the source has
     * recorded why. */
    bool (*apply)(const struct value_source *self, const struct program *program, bool uses_alpha,
                  union value *values);
};

/* The index of the property that a key names, or of the texture that it tiles; or -1. */
int program_find_key(const struct program *program, const char *key, bool *is_tiling);
/* Its first property with this role, or NULL. */
const struct property *program_find_role(const struct program *program, enum property_role role);

/* A program's defaults; NULL if the arena is full. */
union value *values_create(const struct program *program, bool linear, struct arena *arena);
/* Sets the program's property of the same name and type, if it has one. */
void values_set(const struct program *program, union value *values, const struct property *property,
                union value value);
bool values_equal(const struct program *program, const union value *a, const union value *b);
/* The value of a property that the program is known to have. */
union value *value_named(const struct program *program, union value *values, const char *name);
