/* Lines and points, as triangles for one view. */
#pragma once

#include "renderer/mesh/mesh.h"
#include "renderer/scene/view.h"

/* An object-space mesh in the workspace's arena: for each line or point, a quad that faces the camera and
 * is cut at the near plane. A line is 1.5 pixels wide. A point is `point_size` pixels wide, or if that is 0
 * as wide as the cloud's gaps, from 2.5 pixels to a fiftieth of the picture. The quads are counter-clockwise
 * in object space, like any mesh's front faces under `to_world`. Attributes are kept; a missing normal points
 * at the camera. NULL if the arena is full or the render was stopped. */
const struct mesh *mesh_expand_strokes(const struct mesh *mesh, const mat4 *to_world, float point_size,
                                       const struct view *view, const struct workspace *work);
