#pragma once

#include "api/shaderlab/data/builder.h"
#include "api/shaderlab/data/fixed_function.h"
#include "api/shaderlab/generate/text.h"

/* Writes a fixed-function pass as a whole Cg program, which lives as long as the shader. */
bool fixed_function_generate(struct lab_builder *builder, const struct lab_fixed_function *fixed,
                             struct bytes *code);
