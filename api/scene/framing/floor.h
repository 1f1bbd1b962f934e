/* The floor of `shadow_floor`, which shows nothing but the subject's shadow. */
#pragma once

#include "api/scene/framing/extent.h"

/* Once the rig is added: puts the floor under the subject, if the scene asks for one. */
bool floor_add(struct scene_reading *reading);
/* Turns its light to follow the scene's camera, if the rig does. */
void floor_aim(const struct scene_reading *reading, struct snapshot *snapshot);

/* As extent_measure, for the subject's shadow. `axes` are the camera's right, up and backward directions. */
bool floor_measure_shadow(const struct scene_reading *reading, const struct snapshot *snapshot,
                          const vec3 axes[3], vec3 origin, const vec3 directions[EXTENT_DIRECTIONS],
                          float reach[EXTENT_DIRECTIONS]);
