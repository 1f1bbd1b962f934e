#pragma once

#include "api/shaderlab/program/program.h"

/* Gives the shader those of the file's SubShaders that can run, with their passes. */
bool lab_read_subshaders(struct lab_sources *sources, struct lab_block *root);
