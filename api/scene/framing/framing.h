/* Places a camera so that the subject fills the picture. */
#pragma once

#include "api/scene/framing/extent.h"
#include "api/scene/settings/cameras.h"

/* Sets the shot's camera and pivot, so that nothing is cropped in any frame. */
bool shot_frame(struct scene_reading *reading, struct shot *shot);
/* The turn of the scene's camera about +Y. */
mat4 turntable_at_frame(const struct scene_reading *reading, int frame);
