/* Completes the cameras that were read: frames them, and finds what their replacement shaders draw. */
#pragma once

#include "api/scene/settings/cameras.h"

extern const struct key_table replacement_table;

/* Once the shaders are read: finds the shader that replaces the materials' own. */
bool camera_read_replacement(struct scene_reading *reading, struct shot *shot);
/* Once every material and snapshot exists: frames and completes each camera that was read. */
bool cameras_complete(struct scene_reading *reading);
/* The scene's own camera at a frame. */
struct camera camera_at_frame(const struct scene_reading *reading, const struct snapshot *snapshot,
                              int frame);
