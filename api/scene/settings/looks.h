/* The keys `settings.occlusion` and an object's `wireframe`. Each is true, its main number, or an object. */
#pragma once

#include "api/scene/reading/reading.h"

extern const struct key_table occlusion_table, wireframe_table;

/* A key's reader, into a struct occlusion. A radius that is left out is 0. */
bool occlusion_read(const struct node *node, const struct key *key, void *field);
/* Once the rig is added: turns it on if that shows form, and fits a radius that was left out. */
void occlusion_complete(struct scene_reading *reading);

/* Leaves `wireframe` alone if the key was left out, and makes it NULL for none. */
bool wireframe_read(struct load *load, const struct node *node, const struct wireframe **wireframe);
