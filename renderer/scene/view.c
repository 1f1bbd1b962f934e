#include "renderer/scene/view.h"

#include "renderer/scene/scene.h"

static vec3 row_of(const mat4 *a, int row)
{
    return (vec3){a->m[row][0], a->m[row][1], a->m[row][2]};
}

void view_complete(struct view *view)
{
    view->right = row_of(&view->world_to_view, 0);
    view->up = row_of(&view->world_to_view, 1);
    view->forward = vec3_scale(row_of(&view->world_to_view, 2), -1);
    view->centre_ray = vec3_add(
        view->forward, vec3_add(vec3_scale(view->right, view->shift_x), vec3_scale(view->up, view->shift_y)));
    float x = 0.5f * (float)view->width / view->half_width,
          y = -0.5f * (float)view->height / view->half_height;
    float near = view->near, far = view->far, span = far - near;
    mat4 parallel = {{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, -1 / span, -far / span}, {0, 0, 0, 1}}};
    mat4 central = {{{x, 0, x * view->shift_x, 0},
                     {0, y, y * view->shift_y, 0},
                     {0, 0, -near / span, -near * (far / span)},
                     {0, 0, -1, 0}}};
    view->world_to_clip = mat4_multiply(view->orthographic ? &parallel : &central, &view->world_to_view);
}

static void fit_depth_range(struct view *view, struct box bounds)
{
    struct box seen = box_transform(bounds, &view->world_to_view);
    float nearest = box_is_empty(seen) ? 1 : -seen.high.z, farthest = box_is_empty(seen) ? 1 : -seen.low.z;
    /* The slack covers rounding, and keeps a flat scene off both planes. */
    float slack = max_float(0.05f * max_float(fabsf(nearest), fabsf(farthest)), 1e-20f);
    if (view->far == 0)
        view->far = max_float(farthest, view->near) + slack;
    if (view->near == 0) {
        /* Depth is a float, so a very close near plane costs no precision. */
        float closest = view->orthographic ? 0 : 1e-5f * view->far;
        view->near = clamp_float(0.9f * nearest - slack, closest, 0.5f * view->far);
    }
}

struct view view_of_camera(const struct camera *camera, int width, int height, struct box bounds)
{
    struct view view = {
        .width = width,
        .height = height,
        .orthographic = camera->ortho_size > 0,
        .eye = camera->position,
        .near = camera->near,
        .far = camera->far,
        .half_height = camera->ortho_size > 0 ? camera->ortho_size : (float)tan(camera->fov * (M_PI / 360)),
        .world_to_view = mat4_look(camera->position, vec3_sub(camera->look_at, camera->position), camera->up),
    };
    view.half_width = view.half_height * (float)width / (float)height;
    const struct intrinsics *lens = &camera->intrinsics;
    if (lens->fx) {
        view.half_width = 0.5f * (float)width / lens->fx;
        view.half_height = 0.5f * (float)height / lens->fy;
        view.shift_x = (0.5f * (float)(width - 1) - lens->cx) / lens->fx;
        view.shift_y = (lens->cy - 0.5f * (float)(height - 1)) / lens->fy;
    }
    fit_depth_range(&view, bounds);
    view_complete(&view);
    return view;
}

bool view_sees(const struct view *view, struct box box)
{
    if (box_is_empty(box))
        return false;
    const float(*m)[4] = view->world_to_clip.m;
    /* A pixel of slack covers rounding. */
    float half_x = 0.5f * (float)view->width + 1, half_y = 0.5f * (float)view->height + 1;
    unsigned outside = ~0u;
    for (int corner = 0; corner < 8; corner++) {
        vec3 p = box_corner(box, corner);
        float c[4];
        for (int i = 0; i < 4; i++)
            c[i] = m[i][0] * p.x + m[i][1] * p.y + m[i][2] * p.z + m[i][3];
        outside &= (c[0] < -half_x * c[3]) | (c[0] > half_x * c[3]) << 1 | (c[1] < -half_y * c[3]) << 2 |
                   (c[1] > half_y * c[3]) << 3 | (c[2] < -c[3]) << 4 | (c[2] > 0) << 5;
    }
    return !outside;
}
