/* The values of programs' and effects' properties, as a scene writes them. */
#pragma once

#include "api/scene/reading/reading.h"
#include "api/shader/values.h"

/* A number from 0 to 1 often serves as a switch, so it takes true and false too. */
bool property_is_switch(const struct property *property);

bool value_read(struct scene_reading *reading, const struct node *node, const struct property *property,
                bool alpha_is_coverage, union value *value);

/* A program's defaults; NULL after load_failed. */
union value *values_default(struct scene_reading *reading, const struct program *program);
/* A `properties` object, to be read for each program that it meets. NULL after load_failed. */
const struct value_source *values_keep(struct scene_reading *reading, const struct node *properties);
/* Refuses a key that none of the programs has. */
bool values_check_keys(const struct node *properties, const struct program *const *programs, int count);
