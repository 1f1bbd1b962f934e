/* The lines of an object's wireframe. */
#pragma once

#include "renderer/stages/stages.h"

/* A colour function for any pass's triangles: the lines' straight colour, with their coverage in its alpha.
 */
SIMD_DECLARE(fragment_function, wireframe_color);
