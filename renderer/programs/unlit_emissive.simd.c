#include "renderer/programs/techniques.h"

enum { P_EMISSION_MAP = P_COMMON_COUNT };

static const struct property properties[] = {
    {"_EmissionMap", PROPERTY_COLOR_TEXTURE, {1, 1, 1, 1}, 0, 0, "Multiplies _Emission."},
};

static void surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    vcolor color = albedo_of(uniforms, in);
    color.rgb =
        add3(color.rgb, mul3(texture_of(uniforms, P_EMISSION_MAP, in).rgb, rgb_of(uniforms, P_EMISSION)));
    emit_color(out, color);
}

static const struct surface_code code = {.surface = surface};
PROGRAM(unlit_emissive, .name = "Unlit/Emissive",
        .summary = "The albedo plus the emission, with no lighting.", PROPERTIES(properties), .code = &code);
