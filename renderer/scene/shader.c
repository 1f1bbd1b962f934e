#include "renderer/scene/shader.h"

static const struct property common_properties[P_COMMON_COUNT] = {
    {"_Color", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "Multiplies the albedo and its alpha."},
    {"_MainTex", PROPERTY_COLOR_TEXTURE, {1, 1, 1, 1}, 0, 0, "The albedo texture.", PROPERTY_ALBEDO},
    {"_BumpMap", PROPERTY_NORMAL_MAP, {0.5f, 0.5f, 1, 0.5f}, 0, 0, "A tangent-space normal map, green up."},
    {"_BumpScale", PROPERTY_NUMBER, {.x = 1}, -1000, 1000, "Scales the normal map's tilt."},
    {"_Emission", PROPERTY_COLOR, {0, 0, 0, 1}, 0, 0, "Added once by lit shaders."},
    {"_Cutoff",
     PROPERTY_NUMBER,
     {.x = 0.5f},
     0,
     1000,
     "A cutout drops fragments whose alpha is below this.",
     PROPERTY_CUTOFF},
};

const struct property *program_property(const struct program *program, int index)
{
    if (index < P_COMMON_COUNT)
        return &common_properties[index];
    return index - P_COMMON_COUNT < program->property_count ? &program->properties[index - P_COMMON_COUNT]
                                                            : NULL;
}

struct render_state render_state_default(void)
{
    return (struct render_state){
        .depth_write = true,
        .depth_test = COMPARE_LESS_EQUAL,
        .color = {.source = BLEND_ONE},
        .alpha = {.source = BLEND_ONE},
        .color_mask = MASK_RGBA,
        .stencil = {.read_mask = 255, .write_mask = 255, .compare = COMPARE_ALWAYS},
    };
}
