/* The list of post effects, read by the effects' own tables. */
#pragma once

#include "api/scene/reading/reading.h"

bool post_read(struct scene_reading *reading);
/* Whether a property has no default. */
bool property_is_required(const struct property *property);
