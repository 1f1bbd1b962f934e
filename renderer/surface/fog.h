/* The scene's fog, for the library and for programs that show a grab. */
#pragma once

#include "renderer/stages/interpolate.h"
#include "renderer/surface/surface.h"

/* The share of a colour that the fog leaves. It is never quite 0, so that fog can be undone. */
KERNEL vfloat fog_left(const struct uniforms *uniforms, vfloat3 position)
{
    const struct fog *fog = &uniforms->scene->fog;
    vfloat distance = view_distance(uniforms->view, position), thickness = fog->density * distance;
    if (fog->mode == FOG_EXPONENTIAL_SQUARED)
        thickness *= thickness;
    return vclamp(fog->mode == FOG_LINEAR ? (fog->end - distance) / (fog->end - fog->start)
                                          : vexp2(-(float)M_LOG2E * thickness),
                  1e-12f, 1.0f);
}

/* A grab's colour as it arrives at a surface: without the fog between there and the eye, which the surface's
 * own colour is given later. */
KERNEL vcolor grab_before_fog(const struct uniforms *uniforms, vfloat3 position, vcolor grab)
{
    if (!uniforms->fogged)
        return grab;
    vfloat left = fog_left(uniforms, position);
    vfloat3 haze = scale3(splat3(uniforms->scene->fog.color), (1.0f - left) * grab.a);
    return (vcolor){scale3(sub3(grab.rgb, haze), 1.0f / left), grab.a};
}
