/* The kinds of node that a camera's picture needs. */
#pragma once

#include "renderer/frame/graph.h"

/* Gives each render texture its node, and blanks the post steps' buffers. `history` may be NULL. */
bool frame_begin(struct frame *frame, const struct scene *scene, struct frame_history *history,
                 const struct workspace *work);

/* A camera's plan, with its buffers as its images. `own` is the render texture that it fills, or NULL. */
struct camera_plan *frame_camera(struct frame *frame, const struct camera *camera, int width, int height,
                                 const struct texture *own);
/* The one of those images that post effects take as the geometry. */
const struct texture *camera_geometry(const struct camera_plan *plan);

/* Plans a camera's colour as a node whose target has its grid and tone. It reads its shadow maps. */
bool node_plan_color(struct frame *frame, struct frame_node *node, struct camera_plan *plan);
/* Sets what a target must keep for the node's list. */
void node_fit_target(struct frame_node *node);

/* Adds a light's shadow maps to what a list reads. */
bool shadow_nodes_add(struct frame *frame, struct draw_list *list, struct bound_light *light);

/* Each adds its node if the scene asks for it: a camera's ambient occlusion, and the scene's contact shadow,
 * which is cast by this camera's instances. */
bool occlusion_node_add(struct frame *frame, struct camera_plan *plan);
bool contact_node_add(struct frame *frame, struct camera_plan *plan);

/* Frees all since `mark`, which was taken after frame_camera, and forgets the images that were there. */
void frame_rewind(struct frame *frame, const struct camera_plan *plan, size_t mark);

/* Runs the scene's post steps on a picture, which they may replace. */
bool frame_run_post(struct frame *frame, struct camera_plan *plan, const struct tone *tone,
                    struct texture *picture);
