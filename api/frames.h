/* Renders a scene's frames into one picture, or into arrays. */
#pragma once

#include "api/scene/scene.h"

/* One frame is the renderer's own picture. A sheet's frames go in rows; any others, in one column. */
bool frames_render(struct scene_reading *reading, const struct delivery *delivery, struct picture *picture,
                   enum buffer *buffer);

/* Arrays that each frame fills in turn, as render_arrays does. A user puts this first in a struct of its own.
 */
struct frame_sink {
    void *arrays[BUFFER_COUNT];
    bool (*take)(struct frame_sink *self, const struct scene *scene, int frame);
};

bool frames_render_arrays(struct scene_reading *reading, const struct delivery *delivery,
                          struct frame_sink *sink);

/* How many frames stand side by side. */
int frames_columns(const struct delivery *delivery);
