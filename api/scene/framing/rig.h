/* The lights that a scene gets without asking. */
#pragma once

#include "api/scene/reading/reading.h"

/* Once the snapshots exist: adds the studio rig if the scene has no lights of its own, and the shadow floor
 * if it asks for one. */
bool rig_add(struct scene_reading *reading);
/* Turns the rig to follow the scene's camera. */
void rig_aim(struct scene_reading *reading, struct snapshot *snapshot);
