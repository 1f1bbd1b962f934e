/* How the two edge effects draw what they find. */
#pragma once

#include "renderer/post/effect.h"

enum { EDGE_COLOR, BACKGROUND_COLOR, EDGES_ONLY, EDGE_PROPERTY_COUNT };

/* clang-format off */
#define EDGE_PROPERTIES                                                                                  \
    {"edge_color", PROPERTY_COLOR, {0, 0, 0, 1}, 0, 0, "The colour of edges."},                          \
    {"background_color", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "What edges_only replaces the rest with."}, \
    {"edges_only", PROPERTY_NUMBER, {.x = 0}, 0, 1, "0 draws edges over the picture, 1 over background_color."}
/* clang-format on */

KERNEL vcolor mix_in(vcolor color, vec4 straight, vfloat share)
{
    vfloat3 premultiplied = splat3(vec3_scale(vec4_xyz(straight), straight.w));
    return (vcolor){lerp3(color.rgb, premultiplied, share), lerp(color.a, straight.w, share)};
}

/* `strength` is 1 on an edge and 0 away from any. A translucent edge colour is laid over the rest. */
KERNEL void draw_edges(const struct post_call *call, int x, int y, vfloat strength)
{
    const union value *values = call->values;
    vec4 ink = values[EDGE_COLOR].vector;
    vcolor color = image_load(&call->frame->color, x, y);
    color = mix_in(color, values[BACKGROUND_COLOR].vector, vf(values[EDGES_ONLY].number));
    image_store(&call->frame->color, x, y, mix_in(color, (vec4){ink.x, ink.y, ink.z, 1}, strength * ink.w));
}
