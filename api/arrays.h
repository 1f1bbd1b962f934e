/* A scene's buffers as NumPy's .npz: a ZIP with a .npy file for each array. */
#pragma once

#include "api/scene/scene.h"

/* Rendering and packing take turns; `packing_ms` is the second's share. */
bool arrays_render(struct scene_reading *reading, const struct delivery *delivery, struct bytes *npz,
                   double *packing_ms);
