/* Lambert surfaces that give up a share of their lit colour to a cubemap. */
#include "renderer/programs/surroundings.h"

enum { P_SEEN_COLOR = P_CUBEMAP + 1, P_AMOUNT, P_REFRACT_RATIO };
enum { P_FRESNEL_SCALE = P_CUBEMAP + 1 };

/* The albedo is dimmed, so that every kind of light is; the ambient term then gets its share back. */
KERNEL void mix_in(const struct uniforms *uniforms, struct surface *out, vfloat3 seen, vfloat amount)
{
    vfloat3 ambient = mul3(out->albedo, splat3(uniforms->scene->ambient));
    out->emission = add3(out->emission, scale3(add3(seen, ambient), amount));
    out->albedo = scale3(out->albedo, 1.0f - amount);
}

static const struct property reflection_properties[] = {
    CUBEMAP_PROPERTY,
    {"_ReflectColor", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "Tints the reflection."},
    {"_ReflectAmount", PROPERTY_NUMBER, {.x = 1}, 0, 1, "From all diffuse to all reflection."},
};

static void reflection_surface(const struct uniforms *uniforms, const struct fragments *in,
                               struct surface *out)
{
    basic_surface(uniforms, in, out);
    mix_in(uniforms, out, mul3(reflected_color(uniforms, in, out->normal), rgb_of(uniforms, P_SEEN_COLOR)),
           vf(number_of(uniforms, P_AMOUNT)));
}

static const struct surface_code reflection_code = {
    .needs = NEEDS_SLOPES, .surface = reflection_surface, .light = plain_lambert_light};
PROGRAM(reflection, .name = "Reflection", .summary = "Lambert mixed with a cubemap along the mirrored ray.",
        PROPERTIES(reflection_properties), .lit = true, .code = &reflection_code);

static const struct property refraction_properties[] = {
    CUBEMAP_PROPERTY,
    {"_RefractColor", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "Tints what is seen through it."},
    {"_RefractAmount", PROPERTY_NUMBER, {.x = 1}, 0, 1, "From all diffuse to all refraction."},
    {"_RefractRatio", PROPERTY_NUMBER, {.x = 0.5f}, 0, 10, "The refractive index outside over that inside."},
};

static void refraction_surface(const struct uniforms *uniforms, const struct fragments *in,
                               struct surface *out)
{
    basic_surface(uniforms, in, out);
    float ratio = number_of(uniforms, P_REFRACT_RATIO);
    vfloat cosine = dot3(out->normal, in->view), inner = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
    vfloat3 bent =
        sub3(scale3(out->normal, ratio * cosine - vsqrt(positive(inner))), scale3(in->view, ratio));
    /* Past the critical angle the ray is mirrored. */
    vfloat3 direction = pick3(less(inner, 0.0f), mirror3(in->view, out->normal), bent);
    mix_in(uniforms, out, mul3(surroundings_color(uniforms, in, &direction), rgb_of(uniforms, P_SEEN_COLOR)),
           vf(number_of(uniforms, P_AMOUNT)));
}

static const struct surface_code refraction_code = {
    .needs = NEEDS_SLOPES, .surface = refraction_surface, .light = plain_lambert_light};
PROGRAM(refraction, .name = "Refraction", .summary = "Lambert mixed with a cubemap along the ray, bent once.",
        PROPERTIES(refraction_properties), .lit = true, .code = &refraction_code);

static const struct property fresnel_properties[] = {
    CUBEMAP_PROPERTY,
    {"_FresnelScale", PROPERTY_NUMBER, {.x = 0.5f}, 0, 1, "The share that is reflected head-on."},
};

static void fresnel_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
    vfloat grazing = highlight(1.0f - dot3(out->normal, in->view), 5);
    mix_in(uniforms, out, reflected_color(uniforms, in, out->normal),
           lerp(number_of(uniforms, P_FRESNEL_SCALE), 1.0f, grazing));
}

static const struct surface_code fresnel_code = {
    .needs = NEEDS_SLOPES, .surface = fresnel_surface, .light = plain_lambert_light};
PROGRAM(fresnel, .name = "Fresnel",
        .summary = "A reflection that grows towards grazing angles, by Schlick's rule.",
        PROPERTIES(fresnel_properties), .lit = true, .code = &fresnel_code);
