#pragma once

#include "renderer/shader.h"

/* The program's code for an instruction set. */
const struct program_code *program_code_for(const struct program *program, enum simd_level simd);
