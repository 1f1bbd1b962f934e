/* Renders a scene's frames into one picture. */
#pragma once

#include "api/scene/scene.h"

/* One frame is the renderer's own picture. A sheet's frames go in rows; an animation's, in one column. */
bool frames_render(struct scene_reading *reading, const struct delivery *delivery, struct picture *picture,
                   enum buffer *buffer);

/* How many frames stand side by side. */
int frames_columns(const struct delivery *delivery);
