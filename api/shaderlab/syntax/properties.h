#pragma once

#include "api/shaderlab/syntax/scanner.h"

/* Reads the block after "Properties", and adds to the shader's. */
bool lab_read_properties(struct scanner *scanner);
