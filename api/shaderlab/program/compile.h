/* What parsing and checking ask of the compiler, beside lab_variant_compile. */
#pragma once

#include "api/shaderlab/program/variant.h"

/* Compiles and keeps nothing. On a failure that is for want of a feature, gives its name too, else "". */
bool lab_variant_try(const struct lab_variant *variant, const struct lab_context *context, char *feature,
                     size_t feature_size);
/* Whether it declares this name; false too if it cannot be parsed. */
bool lab_variant_declares(const struct lab_variant *variant, const struct lab_context *context,
                          const char *name);
