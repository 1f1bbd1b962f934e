/* Surfaces that show the frame behind them, displaced. They overwrite their pixels with the grab, its alpha
 * included. Where that is transparent they leave it partly so, and show their surroundings for the rest,
 * which keeps their form and tint visible. */
#include "renderer/programs/surroundings.h"
#include "renderer/surface/fog.h"

enum { P_DISTORTION = P_CUBEMAP + 1, P_REFRACT_AMOUNT, P_BULGE };
enum { P_WAVE_MAP = P_DISTORTION + 1, P_WAVE_X_SPEED, P_WAVE_Y_SPEED };
enum { EXTRA_COVERAGE };

/* The grab, some texels to the right and up. */
KERNEL vcolor behind(const struct uniforms *uniforms, const struct fragments *in, vfloat right, vfloat up)
{
    struct sampler grab = {.texture = uniforms->grab, .filter = FILTER_BILINEAR};
    return grab_before_fog(uniforms, in->position,
                           sample_table(&grab, (in->x + right) / (float)uniforms->view->width,
                                        (in->y - up) / (float)uniforms->view->height));
}

/* Lets `passed` of the grab through, and reflects `reflected` of the surroundings. */
KERNEL void mix_with_grab(const struct uniforms *uniforms, const struct fragments *in, struct surface *out,
                          vcolor grab, vfloat3 passed, vfloat3 reflected)
{
    vfloat3 around = reflected_color(uniforms, in, out->normal);
    vfloat hole = saturate(1.0f - grab.a), clear = vf(0.0f);
    if (uniforms->pass->force_opaque)
        clear = SEE_THROUGH * saturate(vmin(passed.x, vmin(passed.y, passed.z)));
    vfloat3 shown = add3(reflected, scale3(sub3(passed, gray3(clear)), hole));
    out->emission = add3(mul3(grab.rgb, passed), mul3(around, shown));
    out->alpha = albedo_of(uniforms, in).a;
    out->extra[EXTRA_COVERAGE] = 1.0f - clear * hole;
}

static void finish(const struct uniforms *uniforms, const struct surface *surface,
                   const struct reflected *sum, vcolor *color)
{
    (void)sum;
    if (uniforms->pass->force_opaque)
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

static void glass_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    vfloat3 bump = unpack_normal(texture_of(uniforms, P_BUMP_MAP, in), number_of(uniforms, P_BUMP_SCALE));
    vfloat3 facing = transform_direction(&uniforms->view->world_to_view, in->normal);
    vfloat3 shift =
        sub3(scale3(bump, number_of(uniforms, P_DISTORTION)), scale3(facing, number_of(uniforms, P_BULGE)));
    float amount = number_of(uniforms, P_REFRACT_AMOUNT);
    out->normal = normal_of(uniforms, in);
    mix_with_grab(uniforms, in, out, behind(uniforms, in, shift.x, shift.y),
                  scale3(rgb_of(uniforms, P_COLOR), amount), scale3(albedo_of(uniforms, in).rgb, 1 - amount));
}

static const struct surface_code glass_code = {
    .needs = NEEDS_SLOPES, .surface = glass_surface, .finish = finish};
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

static vfloat3 wave_normal(const struct uniforms *uniforms, const struct fragments *in, float u, float v)
{
    const struct sampler *map = sampler_at(uniforms, P_WAVE_MAP);
    float scale = number_of(uniforms, P_BUMP_SCALE);
    if (!wants_pattern(map))
        return unpack_normal(moved_texture_of(uniforms, P_WAVE_MAP, in, 1, u, v), scale);
    struct texcoord at = texcoord_for(map, in);
    return ripples(at.u + u, at.v + v, scale);
}

static float drift(const struct uniforms *uniforms, int speed)
{
    return uniforms->scene->time * number_of(uniforms, speed);
}

/* In tangent space. */
static vfloat3 crossed_waves(const struct uniforms *uniforms, const struct fragments *in)
{
    float u = drift(uniforms, P_WAVE_X_SPEED), v = drift(uniforms, P_WAVE_Y_SPEED);
    return normalize3(add3(wave_normal(uniforms, in, u, v), wave_normal(uniforms, in, -u, -v)));
}

static vfloat3 water_normal(const struct uniforms *uniforms, const struct fragments *in)
{
    return tangent_to_world(in, crossed_waves(uniforms, in));
}

static void water_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    float u = drift(uniforms, P_WAVE_X_SPEED), v = drift(uniforms, P_WAVE_Y_SPEED);
    float distortion = number_of(uniforms, P_DISTORTION);
    vfloat3 wave = crossed_waves(uniforms, in);
    out->normal = tangent_to_world(in, wave);
    vfloat reflected = highlight(1.0f - dot3(out->normal, in->view), 4);
    vfloat3 albedo = tinted(uniforms, in, moved_texture_of(uniforms, P_MAIN_TEX, in, 1, u, v)).rgb;
    mix_with_grab(uniforms, in, out, behind(uniforms, in, wave.x * distortion, wave.y * distortion),
                  gray3(1.0f - reflected), scale3(albedo, reflected));
}

static const struct surface_code water_code = {.needs = NEEDS_UVS | NEEDS_TANGENTS | NEEDS_SLOPES,
                                               .surface = water_surface,
                                               .normal = water_normal,
                                               .finish = finish};
PROGRAM(water, .name = "Water",
        .summary = "Moving waves that show what lies below, and reflect at low angles.",
        PROPERTIES(water_properties), OVER_GRAB, .code = &water_code);
