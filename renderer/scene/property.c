#include "renderer/scene/property.h"

union value property_default(const struct property *property, bool linear)
{
    vec4 given = property->initial, color = given;
    if (linear)
        color = (vec4){srgb_decode(given.x), srgb_decode(given.y), srgb_decode(given.z), given.w};
    switch (property->type) {
    case PROPERTY_COLOR:
        return (union value){.vector = color};
    case PROPERTY_COLOR_TEXTURE:
    case PROPERTY_CUBEMAP:
        return (union value){.sampler = sampler_of(NULL, color)};
    case PROPERTY_DATA_TEXTURE:
    case PROPERTY_NORMAL_MAP:
        return (union value){.sampler = sampler_of(NULL, given)};
    default:
        return (union value){.vector = given};
    }
}
