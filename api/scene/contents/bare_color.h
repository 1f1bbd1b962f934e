/* An object's `color`, for the parts of its model that have no material of their own. */
#pragma once

#include "api/scene/contents/objects.h"

/* Once the model is loaded: warns if it has no such part. */
void bare_color_check(const struct placement *placement);
/* The model's index-th material, which is bare, in that colour. NULL after load_failed. */
const struct material *bare_color_material(struct scene_reading *reading, const struct placement *placement,
                                           int index);
