#pragma once

#include "api/shaderlab/program/program.h"

/* Reads a SubShader block's tags and passes, with all that they inherit. */
bool lab_read_passes(struct lab_programs *programs, const struct lab_block *block,
                     struct lab_subshader *subshader);
