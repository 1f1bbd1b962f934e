/* Fixed-function commands. */
#pragma once

#include "api/shaderlab/data/fixed_function.h"
#include "api/shaderlab/syntax/scanner.h"

extern const struct lab_choice lab_fixed_commands[];

/* Reads what follows one of lab_fixed_commands. */
bool lab_read_fixed_function(struct scanner *scanner, int command, struct lab_fixed_function *fixed);
/* Fills in what is not set. */
void lab_fixed_function_inherit(struct lab_fixed_function *fixed, const struct lab_fixed_function *outer);
