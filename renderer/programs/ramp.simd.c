#include "renderer/surface/lights.h"

enum { P_RAMP_TEX = P_COMMON_COUNT };

static const struct property properties[] = {
    {"_RampTex",
     PROPERTY_COLOR_TEXTURE,
     {1, 1, 1, 1},
     0,
     0,
     "The light's colour, from facing away to facing it."},
};

static void surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    basic_surface(uniforms, in, out);
}

KERNEL void model(const struct uniforms *uniforms, const struct surface *surface,
                  const struct incident *light, struct reflected *sum)
{
    vfloat half_lambert = 0.5f * dot3(surface->normal, light->direction) + 0.5f;
    vfloat3 ramp = sample_table(sampler_at(uniforms, P_RAMP_TEX), half_lambert, half_lambert).rgb;
    sum->diffuse = add3(sum->diffuse, mul3(ramp, scale3(light->color, light->strength)));
}

LIGHT_FUNCTION(ramp_light, model)
static const struct surface_code code = {.surface = surface, .light = ramp_light};
PROGRAM(ramp, .name = "Ramp", .summary = "Diffuse light read from a texture at 0.5 N·L + 0.5.",
        PROPERTIES(properties), .lit = true, .code = &code);
