#pragma once

#include "api/scene/reading/reading.h"

/* The reply of /v1/explain, in the load's arena. */
bool scene_explain(struct scene_reading *reading, struct bytes *json);
