/* From a camera's plan to the draws of one target. That planning has halted is left for the caller to notice.
 */
#pragma once

#include "renderer/plan/draw_list.h"

/* The camera's picture, on the scene's rendering path. Marks the lights whose shadows it needs. If there are
 * `arrays`, it draws the data buffers among them too. */
struct draw_list plan_color(struct camera_plan *plan, bool keeps_alpha, void *const arrays[BUFFER_COUNT]);
/* Those buffers alone. */
struct draw_list plan_data(struct camera_plan *plan, void *const arrays[BUFFER_COUNT]);

/* The nearest opaque surface's normal and distance. */
struct draw_list plan_camera_geometry(struct camera_plan *plan);

/* The opaque queues, by their ShadowCaster passes, and by one target of their Deferred passes. */
struct draw_list plan_camera_depth(struct camera_plan *plan);
struct draw_list plan_gbuffer(struct camera_plan *plan, int target);

/* The depths that ambient occlusion is made from, in a view that must outlive the list, and whether an
 * instance is among them. */
struct draw_list plan_occluders(struct camera_plan *plan, const struct view *view);
bool instance_occludes(const struct instance *instance);

/* A quad across a target. `view` comes with the target's size, is completed here, and must outlive the list.
 */
struct draw_list plan_blit(struct camera_plan *plan, const struct post_step *step, struct view *view,
                           const struct named_image *images);

/* The ShadowCaster passes that a shadow map sees, and whether there are any. */
struct draw_list plan_shadow(struct camera_plan *plan, const struct bound_light *light,
                             const struct shadow_map *map);
bool shadow_has_casters(const struct camera_plan *plan, const struct shadow_map *map);
/* The same passes for a contact shadow, whose parallel view sees both sides of each face. */
struct draw_list plan_undersides(struct camera_plan *plan, const struct view *view);

/* Gives a light its maps, all but their depths. It gets none if nothing casts. False if planning has halted.
 */
bool plan_shadow_maps(struct camera_plan *plan, struct bound_light *light);

/* The instance's first ShadowCaster pass at or after `from`, or NULL if it casts no more. */
const struct pass *caster_pass(const struct instance *instance, const struct pass *from);
unsigned caster_keywords(const struct light *light);
