/* Render state commands. */
#pragma once

#include "api/shaderlab/syntax/scanner.h"

extern const struct lab_choice lab_state_commands[], lab_switches[], lab_comparisons[];

/* Reads what follows one of lab_state_commands. */
bool lab_read_state(struct scanner *scanner, int command, struct lab_state *state);
