/* The post step that draws with a material, as Graphics.Blit does. */
#pragma once

#include "api/scene/reading/reading.h"

#define BLIT_EFFECT "shader"

extern const struct key_table blit_table;

bool blit_read(struct scene_reading *reading, const struct node *node, struct post_step *step);
