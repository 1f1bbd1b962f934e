/* The scene's lights, and what lights it from all around. */
#pragma once

#include "api/scene/reading.h"

enum { RIG_LIGHT_COUNT = 3 };

extern const struct shape light_shape, attenuation_shape, environment_shape;

bool lights_read(struct scene_reading *reading);
/* A white directional light, with every default. */
struct light light_default(const struct scene_reading *reading, const char *name);
/* The texels of the shadow maps that `lights` asks for, opening no file. Invalid lights count for nothing. */
double lights_count_shadow_texels(const struct node *lights);

bool environment_read(struct scene_reading *reading, const struct node *node);
bool environment_use_studio(struct scene_reading *reading);
bool skybox_read(struct scene_reading *reading, const struct node *node);

/* Once the snapshots exist: adds the studio rig if the scene has no lights of its own, and the shadow floor
 * if it asks for one. */
bool rig_add(struct scene_reading *reading);
/* Turns the rig to follow the scene's camera. */
void rig_aim(struct scene_reading *reading, struct snapshot *snapshot);
