/* The lights that a scene gets without asking, which follow the camera as a photographer's would. */
#pragma once

#include "api/scene/reading/reading.h"

/* Once the snapshots exist: adds the studio rig if the scene has no lights of its own. */
bool rig_add(struct scene_reading *reading);
/* Turns the rig to follow the scene's camera. */
void rig_aim(struct scene_reading *reading, struct snapshot *snapshot);
/* A direction of the rig's in the world. `axes` are the camera's right, up and backward directions. */
vec3 rig_direction(const struct scene_reading *reading, const vec3 axes[3], vec3 local);
