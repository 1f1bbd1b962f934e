/* A source pass in a material: its state, and its variants with the material's values. */
#pragma once

#include "api/shader/material.h"
#include "api/shaderlab/program/variant.h"
#include "api/source/source.h"

/* It borrows the pass. */
struct shader_pass source_pass_model(const struct source_pass *pass);
/* Whether any pass of the material's shader blends or cuts by alpha, as far as its state and tags tell. */
bool source_uses_alpha(const struct material_spec *spec);

/* The variant that a material's source pass draws with under the engine's keywords. */
bool source_pass_variant(const struct pass *pass, unsigned keywords, struct lab_variant *variant);

/* What a material's pass was made from; NULL if it is not from source. */
const struct source_pass *source_of_pass(const struct pass *pass);
