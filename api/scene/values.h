/* The values of programs' and effects' properties, read by their own tables. */
#pragma once

#include "api/scene/reading.h"

/* A texture property NAME is tiled and offset by NAME_ST. */
#define TILING_SUFFIX "_ST"

/* A number from 0 to 1 often serves as a switch, so it takes true and false too. */
bool property_is_switch(const struct property *property);
/* The index in a pass's values of the property that a key names, or of the texture that it tiles; or -1. */
int program_find_key(const struct program *program, const char *key, bool *is_tiling);

bool value_read(struct scene_reading *reading, const struct node *node, const struct property *property,
                bool alpha_is_coverage, union value *value);

/* A program's defaults; NULL after load_failed. */
union value *values_create(struct scene_reading *reading, const struct program *program);
/* Reads those of an object's keys that the program has. */
bool values_apply(struct scene_reading *reading, const struct node *properties, const struct pass *pass,
                  union value *values);
/* Copies the values that two programs have under one name and type. */
void values_copy(const struct program *from, const union value *source, const struct program *to,
                 union value *target);
bool values_equal(const struct program *program, const union value *a, const union value *b);
/* Refuses a key that none of the programs has. */
bool values_check_keys(const struct node *properties, const struct program *const *programs, int count);
/* The value of a property that the program is known to have. */
union value *value_named(const struct program *program, union value *values, const char *name);
