/* A view's maths for a vector of pixels. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/scene/view.h"

/* The world position at a distance along the view's axis, seen at x and y pixels from the top left corner. */
KERNEL vfloat3 view_unproject(const struct view *view, vfloat x, vfloat y, vfloat distance)
{
    vfloat right = (x * (2.0f / (float)view->width) - 1.0f) * view->half_width;
    vfloat up = (1.0f - y * (2.0f / (float)view->height)) * view->half_height;
    vfloat3 across = add3(scale3(splat3(view->right), right), scale3(splat3(view->up), up));
    return add3(add3(splat3(view->eye), scale3(splat3(view->centre_ray), distance)),
                scale3(across, view->orthographic ? vf(1.0f) : distance));
}
