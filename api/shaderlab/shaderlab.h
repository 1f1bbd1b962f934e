/* ShaderLab: a .shader file, from its bytes to compiled variants.
 *
 *   syntax/ reads the blocks; program/ reads pragmas and includes, and hands variants to api/compiler;
 *   generate/ writes Cg for surface shaders and fixed-function passes; embedded/ has our include files and
 *   stock shaders; data/ is what they all meet at.
 *
 * It keeps no state between calls, and opens no file. All text is untrusted, and may hold any bytes. */
#pragma once

#include "api/shaderlab/program/variant.h"

/* Reads a file and gathers its includes, without compiling as a rule: it costs about as much as hashing them.
 * The result borrows nothing. `finder` may be NULL. NULL on failure. */
struct lab_shader *shaderlab_parse(const struct source_text *file, const struct lab_finder *finder,
                                   const struct lab_context *context);

/* Whether this is a name of Unity's, such as "Diffuse", that we have a shader for. */
bool shaderlab_is_stock(const char *name);
/* The stock name that a wrong one was probably meant to be, or NULL. */
const char *shaderlab_nearest_stock(const char *wrong);
/* The name must be a stock one. The shader may have a fallback, which is a stock one too. */
struct lab_shader *shaderlab_parse_stock(const char *name, const struct lab_context *context);

/* Compiles every pass that a camera can draw, with each kind of light and each keyword at least once. */
bool shaderlab_check(const struct lab_shader *shader, const struct lab_context *context);
