/* The textbook shading models. */
#include "renderer/programs/techniques.h"

static const struct surface_code unlit_code = {.surface = plain_unlit_surface};
PROGRAM(unlit, .name = "Unlit", .summary = "The albedo, with no lighting.", .code = &unlit_code);

static const struct surface_code lambert_code = {.surface = basic_surface, .light = plain_lambert_light};
PROGRAM(lambert, .name = "Lambert", .summary = "Diffuse light: max(0, N·L).", .lit = true,
        .code = &lambert_code);

KERNEL void half_lambert_model(const struct uniforms *uniforms, const struct surface *surface,
                               const struct incident *light, struct reflected *sum)
{
    (void)uniforms;
    add_light(&sum->diffuse, light, 0.5f * dot3(surface->normal, light->direction) + 0.5f);
}

LIGHT_FUNCTION(half_lambert_light, half_lambert_model)
static const struct surface_code half_lambert_code = {.surface = basic_surface, .light = half_lambert_light};
PROGRAM(half_lambert, .name = "HalfLambert", .summary = "Diffuse light that wraps round: 0.5 N·L + 0.5.",
        .lit = true, .code = &half_lambert_code);

enum { P_SPECULAR = P_COMMON_COUNT, P_GLOSS, P_SPECULAR_MASK, P_SPECULAR_SCALE };

static const struct property glossy_properties[] = {
    {"_Specular", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "The highlight's colour."},
    {"_Gloss", PROPERTY_NUMBER, {.x = 20}, 0, 100000, "The highlight's exponent: higher is tighter."},
    {"_SpecularMask", PROPERTY_DATA_TEXTURE, {1, 1, 1, 1}, 0, 0, "Its red channel scales the highlight."},
    {"_SpecularScale", PROPERTY_NUMBER, {.x = 1}, 0, 1000, "Scales the highlight."},
};

KERNEL void glossy_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
    vfloat mask = texture_of(uniforms, P_SPECULAR_MASK, in).rgb.x * number_of(uniforms, P_SPECULAR_SCALE);
    out->specular = scale3(rgb_of(uniforms, P_SPECULAR), mask);
}

KERNEL vfloat mirror_highlight(const struct surface *surface, const struct incident *light)
{
    return saturate(dot3(mirror3(light->direction, surface->normal), surface->view));
}

LIGHT_FUNCTION(phong_light, lambert_model, mirror_highlight, power_of(number_of(uniforms, P_GLOSS)))
static const struct surface_code phong_code = {.surface = glossy_surface, .light = phong_light};
PROGRAM(phong, .name = "Phong", .summary = "Lambert with a highlight of max(0, R·V)^_Gloss.",
        PROPERTIES(glossy_properties), .lit = true, .code = &phong_code);

LIGHT_FUNCTION(blinn_phong_light, lambert_model, halfway_highlight,
               halfway_power(number_of(uniforms, P_GLOSS)))
static const struct surface_code blinn_phong_code = {.surface = glossy_surface, .light = blinn_phong_light};
PROGRAM(blinn_phong, .name = "BlinnPhong", .summary = "Lambert with a highlight of max(0, N·H)^_Gloss.",
        PROPERTIES(glossy_properties), .lit = true, .code = &blinn_phong_code);
