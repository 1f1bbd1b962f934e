/* The rules that turn a frame's colour into a picture's. */
#pragma once

#include "renderer/scene/scene.h"

struct tone {
    bool linear; /* encode as sRGB */
    bool mapped; /* there is a tone map or an exposure */
    enum tonemap tonemap;
    float exposure;
    vec3 background; /* premultiplied */
    /* When mapped, the frame's alpha starts at 0 and so says how much of the background is hidden, which is
     * what lets the background escape the mapping. The true alpha is then a + alpha_behind (1 - a). */
    float clear_alpha, alpha_behind;
};

static inline struct tone tone_create(vec4 background, enum tonemap tonemap, float exposure, bool linear)
{
    bool mapped = tonemap != TONEMAP_NONE || exposure != 1;
    return (struct tone){
        .linear = linear,
        .mapped = mapped,
        .tonemap = tonemap,
        .exposure = exposure,
        .background = vec3_scale(vec4_xyz(background), background.w),
        .clear_alpha = mapped ? 0 : background.w,
        .alpha_behind = mapped || background.w == 1 ? background.w : 0,
    };
}
