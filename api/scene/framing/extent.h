/* How far the subject's real vertices reach in several directions at once. */
#pragma once

#include "api/scene/contents/objects.h"

enum { EXTENT_DIRECTIONS = 16 };

/* Raises each `reach` to the greatest direction · (vertex - origin). The result does not depend on the
 * number of threads. False if the render was stopped. */
bool extent_measure(struct load *load, const struct snapshot *snapshot, vec3 origin,
                    const vec3 directions[EXTENT_DIRECTIONS], float reach[EXTENT_DIRECTIONS]);
