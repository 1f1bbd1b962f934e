/* A camera resolved against a target: the matrices of one picture or shadow map. */
#pragma once

#include "renderer/base/linear.h"

struct camera;

struct view {
    int width, height;
    bool orthographic;
    vec3 eye, right, up, forward;
    float near, far;
    /* Half the picture's size in scene units: at distance 1, or at any distance if orthographic. */
    float half_width, half_height;
    /* How far the picture's centre lies right of and above the axis, at distance 1. 0 if orthographic. */
    float shift_x, shift_y;
    vec3 centre_ray;    /* from the eye to that centre */
    mat4 world_to_view; /* the view looks along -z */
    /* World to (x w, y w, depth w, w). x and y are pixels from the picture's centre, y downwards. Depth runs
     * from -1 at the near plane to 0 at the far one, where floats are densest. */
    mat4 world_to_clip;
};

/* A near or far distance of 0 is fitted to `bounds`. */
struct view view_of_camera(const struct camera *camera, int width, int height, struct box bounds);

/* Works out the axes, centre_ray and world_to_clip from world_to_view and the other fields. */
void view_complete(struct view *view);

/* False only if the world-space box is wholly out of view. */
bool view_sees(const struct view *view, struct box box);
