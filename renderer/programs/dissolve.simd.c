#include "renderer/programs/techniques.h"

enum { P_BURN_MAP = P_COMMON_COUNT, P_BURN_AMOUNT, P_LINE_WIDTH, P_FIRST_COLOR, P_SECOND_COLOR };

static const struct property properties[] = {
    {"_BurnMap",
     PROPERTY_DATA_TEXTURE,
     {1, 1, 1, PATTERN_ALPHA},
     0,
     0,
     "Low red values burn first. Left out, it is a blotchy pattern."},
    {"_BurnAmount", PROPERTY_NUMBER, {.x = 0}, 0, 2, "Fragments whose _BurnMap is below this are dropped."},
    {"_LineWidth", PROPERTY_NUMBER, {.x = 0.1f}, 0, 1, "How far above that the glow reaches."},
    {"_BurnFirstColor",
     PROPERTY_COLOR,
     {1, 0, 0, 1},
     0,
     0,
     "The glow's inner colour, raised to the fifth power."},
    {"_BurnSecondColor", PROPERTY_COLOR, {1, 0, 0, 1}, 0, 0, "Its colour at the edge, raised likewise."},
};

/* Waves that bend one another. It tiles, and stays strictly between 0 and 1. */
KERNEL vfloat blotches(vfloat u, vfloat v)
{
    u *= 2 * PI_F;
    v *= 2 * PI_F;
    vfloat first = vsin(3.0f * u + v + 1.3f * vsin(2.0f * v - u));
    vfloat second = vsin(4.0f * v - 2.0f * u + 1.1f * vsin(5.0f * u + 1.0f));
    return 0.5f + 0.21f * (first + second) + 0.07f * vsin(11.0f * u + 7.0f * v + 2.0f * first);
}

/* Negative where the surface has burnt away. */
static vfloat unburnt(const struct uniforms *uniforms, const struct fragments *in)
{
    const struct sampler *map = sampler_at(uniforms, P_BURN_MAP);
    if (!wants_pattern(map))
        return texture_of(uniforms, P_BURN_MAP, in).rgb.x - number_of(uniforms, P_BURN_AMOUNT);
    struct texcoord at = texcoord_for(map, in);
    return blotches(at.u, at.v) - number_of(uniforms, P_BURN_AMOUNT);
}

static vmask keep(const struct uniforms *uniforms, const struct fragments *in)
{
    return greater_equal(unburnt(uniforms, in), 0.0f);
}

static void surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
    float width = number_of(uniforms, P_LINE_WIDTH);
    if (number_of(uniforms, P_BURN_AMOUNT) < 1e-4f || width == 0)
        return;
    vfloat heat = 1.0f - smoothstep(vf(0.0f), vf(width), unburnt(uniforms, in));
    vfloat3 glow = lerp3(rgb_of(uniforms, P_FIRST_COLOR), rgb_of(uniforms, P_SECOND_COLOR), heat),
            square = mul3(glow, glow);
    out->albedo = scale3(out->albedo, 1.0f - heat);
    out->emission = lerp3(out->emission, mul3(mul3(square, square), glow), heat);
}

static const struct surface_code code = {
    .needs = NEEDS_UVS, .keep = keep, .surface = surface, .light = plain_lambert_light};
PROGRAM(dissolve, .name = "Dissolve", .summary = "Lambert that burns away behind a glowing edge.",
        PROPERTIES(properties), .lit = true, .cull = CULL_OFF, .code = &code);
