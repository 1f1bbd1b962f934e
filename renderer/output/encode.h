/* Tone mapping and encoding, over lanes. */
#pragma once

#include "renderer/base/lane_maths.h"
#include "renderer/tile/tone.h"

/* A premultiplied colour through the exposure and the tone map, with the background's share left alone. */
vfloat3 tone_map(const struct tone *tone, vcolor color, vfloat coverage) SIMD_SYMBOL(tone_map);

KERNEL vfloat true_alpha(const struct tone *tone, vfloat coverage)
{
    return tone->alpha_behind == 1 ? vf(1.0f) : coverage + tone->alpha_behind * (1.0f - coverage);
}

/* One sample as it can be shown: premultiplied, with no channel above its alpha. Light that was added where
 * nothing is covered brings its own alpha. `unmapped` may be NULL. */
KERNEL vcolor displayable(const struct tone *tone, vcolor color, vfloat coverage, const vfloat *unmapped)
{
    vfloat3 c = tone->mapped ? tone_map(tone, color, coverage) : color.rgb;
    if (unmapped)
        c = pick3(greater(*unmapped, 0.0f),
                  lerp3(c, saturate3(scale3(color.rgb, tone->exposure)), saturate(*unmapped / coverage)), c);
    if (tone->alpha_behind == 1)
        return (vcolor){saturate3(c), vf(1.0f)};
    vfloat alpha = saturate(pick(greater(color.a, 0.0f), color.a, vmax(vmax(c.x, c.y), c.z)));
    return (vcolor){{vclamp(c.x, 0.0f, alpha), vclamp(c.y, 0.0f, alpha), vclamp(c.z, 0.0f, alpha)}, alpha};
}

/* 255 × the sRGB curve, within 0.01: a polynomial in the fourth root. */
KERNEL vfloat srgb_steps(vfloat x)
{
    vfloat square = vsqrt(x), root = vsqrt(square);
    vfloat curve = mad(square, mad(square, 20.73883f, mad(root, -85.55122f, 286.2815f)),
                       mad(root, 50.01578f, -16.47612f));
    return pick(less_equal(x, 0.0031308f), x * (12.92f * 255), curve);
}

/* From values of 0 to 255, for a little-endian store. */
KERNEL vint pack_bytes(vfloat3 rgb, vfloat alpha)
{
    return (vint)((vuint)vround_int(rgb.x) | (vuint)vround_int(rgb.y) << 8 | (vuint)vround_int(rgb.z) << 16 |
                  (vuint)vround_int(alpha) << 24);
}

/* A displayable colour as RGBA bytes with straight alpha. */
KERNEL vint encode_color(const struct tone *tone, vcolor color)
{
    vfloat3 c = color.rgb;
    if (tone->alpha_behind != 1)
        c = saturate3(scale3(c, pick(greater(color.a, 0.5f / 255), 1.0f / color.a, 0.0f)));
    c = tone->linear ? (vfloat3){srgb_steps(c.x), srgb_steps(c.y), srgb_steps(c.z)} : scale3(c, 255.0f);
    return pack_bytes(c, color.a * 255.0f);
}
