/* Planning: from a stage to the draws of one target. A full arena or a stopped job is left for the caller to
 * notice. */
#pragma once

#include "renderer/plan/draw_list.h"

/* The camera's picture, on the scene's rendering path. Marks the lights whose shadows it needs. */
struct draw_list plan_color(struct stage *stage, bool keeps_alpha);

/* The nearest surface's normal and distance, or its object's id, up to a queue. */
struct draw_list plan_buffer(struct stage *stage, enum draw_role role, int last_queue);

/* The ShadowCaster passes that a shadow map sees. */
struct draw_list plan_shadow(struct stage *stage, const struct shadow_map *map);

/* Gives a light its maps, all but their depths. It gets none if nothing casts. False if the arena is full. */
bool plan_shadow_maps(struct stage *stage, struct bound_light *light);

/* The instance's first ShadowCaster pass at or after `from`, or NULL if it casts no more. */
const struct pass *caster_pass(const struct instance *instance, const struct pass *from);
