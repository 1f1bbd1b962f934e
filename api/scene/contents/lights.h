/* The scene's lights, and what lights it from all around. */
#pragma once

#include "api/scene/reading/reading.h"

enum { RIG_LIGHT_COUNT = 3 };

extern const struct key_table light_table, attenuation_table, environment_table;

bool lights_read(struct scene_reading *reading);
/* A white directional light, with every default. */
struct light light_default(const struct scene_reading *reading, const char *name);
/* The texels of the shadow maps that `lights` asks for, opening no file. Invalid lights count for nothing. */
double lights_count_shadow_texels(const struct node *lights);

bool environment_read(struct scene_reading *reading, const struct node *node);
bool environment_use_studio(struct scene_reading *reading);
bool skybox_read(struct scene_reading *reading, const struct node *node);
