/* The Cg and HLSL compiler's front end. Its stages meet at plain data:
 *
 *   text -> preprocess/ -> tokens -> syntax/ -> tree -> types/ -> typed tree -> lower/ -> renderer/ssa
 *
 * It keeps no state between calls, and opens no file. All text is untrusted, and may hold any bytes. */
#pragma once

#include "api/compiler/source/source.h"
#include "renderer/ssa/module.h"

/* One variant's declarations, preprocessed and parsed. It borrows the request and its texts. */
struct unit;

/* These give NULL on failure, with the reason in the request's problem. */
struct unit *unit_parse(const struct compile_request *request);
/* Checks the two entry points and what they call, and links them. The caller destroys the module. */
struct ssa_module *unit_compile(struct unit *unit, struct entry_point vertex, struct entry_point fragment);
void unit_destroy(struct unit *unit);
