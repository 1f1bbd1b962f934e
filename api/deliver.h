/* From a scene that has been read to its reply. */
#pragma once

#include "api/api.h"
#include "api/scene/scene.h"

/* Renders and encodes. Fills in the reply's body, headers and those two timings. */
bool deliver(struct scene_reading *reading, const struct delivery *delivery, struct api_reply *reply);
