/* Lines and points, as triangles for one view. */
#pragma once

#include "renderer/mesh/mesh.h"
#include "renderer/plan/view.h"

/* An object-space mesh in the workspace's arena: for each line or point, a quad that faces the camera, 1.5
 * pixels wide (2.5 for a point) and cut at the near plane. The quads are counter-clockwise in object space,
 * like any mesh's front faces under `to_world`. Attributes are kept; a missing normal points at the camera.
 * NULL if the arena is full or the job was stopped. */
const struct mesh *mesh_expand_strokes(const struct mesh *mesh, const mat4 *to_world, const struct view *view,
                                       const struct workspace *work);
