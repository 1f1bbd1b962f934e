#include "renderer/output/develop.h"
#include "renderer/output/encode.h"
#include "renderer/stages/uniforms.h"

/* Khronos PBR Neutral. */
KERNEL vfloat3 neutral(vfloat3 c)
{
    const float knee = 0.8f - 0.04f, room = 1 - knee, desaturation = 0.15f;
    vfloat least = vmin(vmin(c.x, c.y), c.z);
    c = sub3(c, gray3(pick(less(least, 0.08f), least - 6.25f * least * least, 0.04f)));
    vfloat peak = vmax(vmax(c.x, c.y), c.z), new_peak = 1.0f - room * room / (peak + room - knee);
    vfloat fade = 1.0f - 1.0f / (desaturation * (peak - new_peak) + 1.0f);
    return pick3(less(peak, knee), c, lerp3(scale3(c, new_peak / peak), gray3(new_peak), fade));
}

KERNEL vfloat aces_curve(vfloat v)
{
    return (v * (v + 0.0245786f) - 0.000090537f) / (v * (0.983729f * v + 0.4329510f) + 0.238081f);
}

/* Stephen Hill's fit of the ACES reference and output transforms. */
KERNEL vfloat3 aces(vfloat3 c)
{
    static const mat4 into = {
        {{0.59719f, 0.35458f, 0.04823f}, {0.07600f, 0.90834f, 0.01566f}, {0.02840f, 0.13383f, 0.83777f}}};
    static const mat4 back = {{{1.60475f, -0.53108f, -0.07367f},
                               {-0.10208f, 1.10813f, -0.00605f},
                               {-0.00327f, -0.07276f, 1.07602f}}};
    c = transform_direction(&into, scale3(c, 1 / 0.6f));
    return transform_direction(&back, (vfloat3){aces_curve(c.x), aces_curve(c.y), aces_curve(c.z)});
}

KERNEL vfloat3 map_premultiplied(const struct tone *tone, vfloat3 c, vfloat alpha)
{
    alpha = pick(greater(alpha, 0.0f), alpha, 1.0f);
    c = scale3(c, tone->exposure / alpha);
    c = (vfloat3){vclamp(c.x, 0.0f, 1e9f), vclamp(c.y, 0.0f, 1e9f), vclamp(c.z, 0.0f, 1e9f)};
    c = tone->tonemap == TONEMAP_NEUTRAL ? neutral(c) : tone->tonemap == TONEMAP_ACES ? aces(c) : c;
    return scale3(saturate3(c), alpha);
}

vfloat3 tone_map(const struct tone *tone, vcolor color, vfloat coverage)
{
    vfloat3 mapped = map_premultiplied(tone, color.rgb, color.a), background = splat3(tone->background);
    if (tone->alpha_behind == 0 || !any(less(coverage, 1.0f)))
        return mapped;
    vfloat3 change = sub3(background, map_premultiplied(tone, background, vf(tone->alpha_behind)));
    /* A shadow on the background holds nothing else. */
    vfloat3 own = sub3(color.rgb, scale3(background, 1.0f - coverage));
    return pick3(less(dot3(own, own), 1e-12f), color.rgb, add3(mapped, scale3(change, 1.0f - coverage)));
}

void SIMD_NAME(develop_rows)(void *context, size_t index, int slot)
{
    (void)slot;
    const struct development *development = context;
    const struct texture *picture = development->picture;
    const struct tone *tone = development->tone;
    float *const *planes = picture->planes;
    size_t stride = (size_t)texture_stride(TEXELS_PLANAR, picture->width);
    uint64_t mode = denormals_flush();
    for (int y = (int)index * DEVELOP_ROWS; y < min_int(((int)index + 1) * DEVELOP_ROWS, picture->height);
         y++)
        for (int x = 0; x < picture->width; x += LANES) {
            size_t at = y * stride + x;
            vcolor color = {{vload(planes[0] + at), vload(planes[1] + at), vload(planes[2] + at)},
                            vload(planes[PLANE_ALPHA] + at)};
            vfloat coverage = planes[PLANE_COVERAGE] ? vload(planes[PLANE_COVERAGE] + at) : color.a;
            const vfloat *unmapped =
                planes[PLANE_UNMAPPED] ? (const vfloat *)(planes[PLANE_UNMAPPED] + at) : NULL;
            vint bytes = encode_color(tone, displayable(tone, color, coverage, unmapped));
            memcpy(development->pixels + 4 * ((size_t)y * picture->width + x), &bytes,
                   4 * (size_t)min_int(LANES, picture->width - x));
        }
    denormals_restore(mode);
}
