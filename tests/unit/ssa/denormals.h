#pragma once

#include "renderer/simd/level.h"

/* For the rest of the test, as the renderer's tasks do. */
typedef void denormal_flusher(void);
SIMD_DECLARE(denormal_flusher, flush_denormals);
