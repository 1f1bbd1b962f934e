/* Primitives, and meshes written in the scene. */
#pragma once

#include "api/scene/reading/reading.h"

extern const struct key_table mesh_table;

/* By name, or written in place. NULL on failure. */
const struct mesh *mesh_find(struct scene_reading *reading, const struct node *node);
/* The primitive of this name, which must exist. NULL after load_failed. */
const struct mesh *mesh_find_primitive(struct scene_reading *reading, const char *name);
/* Materials must be read by now, since they decide whether tangents are worth making. */
bool meshes_read(struct scene_reading *reading);
