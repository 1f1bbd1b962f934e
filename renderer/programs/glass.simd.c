/* Surfaces that show the frame behind them, displaced. They overwrite their pixels with the grab, its alpha
 * included, so a transparent background stays transparent through them. */
#include "renderer/programs/surroundings.h"

enum { P_DISTORTION = P_CUBEMAP + 1, P_REFRACT_AMOUNT, P_BULGE };
enum { P_WAVE_MAP = P_DISTORTION + 1, P_WAVE_X_SPEED, P_WAVE_Y_SPEED };
enum { EXTRA_COVERAGE, EXTRA_COUNT };

/* The grab, some texels to the right and up. */
KERNEL vcolor behind(const struct draw *draw, const struct fragments *in, vfloat right, vfloat up)
{
    struct sampler grab = {.texture = draw->grab, .filter = FILTER_BILINEAR};
    return sample_table(&grab, (in->x + right) / (float)draw->view->width,
                        (in->y - up) / (float)draw->view->height);
}

KERNEL void mix_with_grab(const struct draw *draw, const struct fragments *in, struct surface *out,
                          vcolor grab, vfloat3 reflection, vfloat reflected)
{
    out->emission = lerp3(grab.rgb, reflection, reflected);
    out->alpha = albedo_of(draw, in).a;
    out->extra[EXTRA_COVERAGE] = lerp(grab.a, 1.0f, reflected);
}

static void finish(const struct draw *draw, const struct surface *surface, const struct reflected *sum,
                   vcolor *color)
{
    (void)sum;
    if (draw->pass->force_opaque)
        color->a = surface->extra[EXTRA_COVERAGE];
}

#define OVER_GRAB .reads_grab = true, .no_shadow_caster = true, .queue = QUEUE_TRANSPARENT, .has_mode = true

static const struct property glass_properties[] = {
    CUBEMAP_PROPERTY,
    {"_Distortion",
     PROPERTY_NUMBER,
     {.x = 10},
     -10000,
     10000,
     "Texels of shift for a fully tilted _BumpMap."},
    {"_RefractAmount", PROPERTY_NUMBER, {.x = 1}, 0, 1, "From all reflection to all that lies behind."},
    {"_Bulge",
     PROPERTY_NUMBER,
     {.x = 0},
     -10000,
     10000,
     "Texels of shift against the mesh's normal, as in a lens."},
};

static void glass_surface(const struct draw *draw, const struct fragments *in, struct surface *out)
{
    vfloat3 bump = unpack_normal(texture_of(draw, P_BUMP_MAP, in), number_of(draw, P_BUMP_SCALE));
    vfloat3 facing = transform_direction(&draw->view->world_to_view, in->normal);
    vfloat3 shift =
        sub3(scale3(bump, number_of(draw, P_DISTORTION)), scale3(facing, number_of(draw, P_BULGE)));
    vcolor grab = behind(draw, in, shift.x, shift.y);
    grab.rgb = mul3(grab.rgb, rgb_of(draw, P_COLOR));
    vfloat3 reflection = mul3(reflected_color(draw, in, normal_of(draw, in)), albedo_of(draw, in).rgb);
    mix_with_grab(draw, in, out, grab, reflection, vf(1 - number_of(draw, P_REFRACT_AMOUNT)));
}

static const struct program_code glass_code = {
    .needs = NEEDS_SLOPES, .extra_count = EXTRA_COUNT, .surface = glass_surface, .finish = finish};
PROGRAM(glass, .name = "Glass",
        .summary = "What lies behind, shifted by the normal map and tinted by _Color.",
        PROPERTIES(glass_properties), OVER_GRAB, .code = &glass_code);

static const struct property water_properties[] = {
    CUBEMAP_PROPERTY,
    {"_Distortion", PROPERTY_NUMBER, {.x = 10}, -10000, 10000, "Texels of shift for a fully tilted wave."},
    {"_WaveMap",
     PROPERTY_NORMAL_MAP,
     {0.5f, 0.5f, 1, PATTERN_ALPHA},
     0,
     0,
     "A normal map, scaled by _BumpScale, that slides over itself. Left out, it is gentle ripples."},
    {"_WaveXSpeed", PROPERTY_NUMBER, {.x = 0.01f}, -1000, 1000, "How far the waves move in u each second."},
    {"_WaveYSpeed", PROPERTY_NUMBER, {.x = 0.01f}, -1000, 1000, "How far the waves move in v each second."},
};

/* Whole numbers of waves along u and v, so that the pattern tiles. */
KERNEL vfloat3 ripples(vfloat u, vfloat v, float scale)
{
    static const float waves[][2] = {{3, 11}, {-9, 14}, {17, 6}, {-5, 27}, {23, -19}};
    vfloat3 normal = {vf(0.0f), vf(0.0f), vf(1.0f)};
    for (size_t i = 0; i < COUNT_OF(waves); i++) {
        float along_u = waves[i][0], along_v = waves[i][1];
        vfloat slope = vsin((u * along_u + v * along_v) * (2 * PI_F) + (float)(i * i)) *
                       (0.05f * scale / sqrtf(along_u * along_u + along_v * along_v));
        normal.x += slope * along_u;
        normal.y -= slope * along_v;
    }
    return normal;
}

static vfloat3 wave_normal(const struct draw *draw, const struct fragments *in, float u, float v)
{
    const struct sampler *map = sampler_at(draw, P_WAVE_MAP);
    float scale = number_of(draw, P_BUMP_SCALE);
    if (!wants_pattern(map))
        return unpack_normal(moved_texture_of(draw, P_WAVE_MAP, in, 1, u, v), scale);
    struct texcoord at = texcoord_for(map, in);
    return ripples(at.u + u, at.v + v, scale);
}

static void water_surface(const struct draw *draw, const struct fragments *in, struct surface *out)
{
    float time = draw->scene->time, distortion = number_of(draw, P_DISTORTION);
    float u = time * number_of(draw, P_WAVE_X_SPEED), v = time * number_of(draw, P_WAVE_Y_SPEED);
    vfloat3 wave = normalize3(add3(wave_normal(draw, in, u, v), wave_normal(draw, in, -u, -v)));
    vfloat3 normal = tangent_to_world(in, wave);
    vfloat3 albedo = tinted(draw, in, moved_texture_of(draw, P_MAIN_TEX, in, 1, u, v)).rgb;
    mix_with_grab(draw, in, out, behind(draw, in, wave.x * distortion, wave.y * distortion),
                  mul3(reflected_color(draw, in, normal), albedo),
                  highlight(1.0f - dot3(normal, in->view), 4));
}

static const struct program_code water_code = {.needs = NEEDS_UVS | NEEDS_TANGENTS | NEEDS_SLOPES,
                                               .extra_count = EXTRA_COUNT,
                                               .surface = water_surface,
                                               .finish = finish};
PROGRAM(water, .name = "Water",
        .summary = "Moving waves that show what lies below, and reflect at low angles.",
        PROPERTIES(water_properties), OVER_GRAB, .code = &water_code);
