/* Named parameters of programs and post effects. A table of these is all that a reader, a schema or a
 * reference page needs to know about either. */
#pragma once

#include "renderer/texture/texture.h"

enum property_type {
    PROPERTY_NUMBER,        /* .number */
    PROPERTY_INTEGER,       /* .number, whole */
    PROPERTY_VECTOR,        /* .vector, as given */
    PROPERTY_COLOR,         /* .vector, in the working colour space */
    PROPERTY_COLOR_TEXTURE, /* .sampler, decoded in a linear scene */
    PROPERTY_DATA_TEXTURE,  /* .sampler, never decoded */
    PROPERTY_NORMAL_MAP,    /* .sampler, never decoded; "bump" is exactly (0.5, 0.5, 1) */
    PROPERTY_CUBEMAP,       /* .sampler with six faces, decoded in a linear scene */
    PROPERTY_KERNEL,        /* .kernel; required */
    PROPERTY_CAMERA,        /* .camera; required */
};

/* What a property means to code that does not know its program. */
enum property_role {
    PROPERTY_PLAIN,
    PROPERTY_ALBEDO,    /* a texture whose alpha is the fragment's, and so coverage in a cutout or a blend */
    PROPERTY_LAYER,     /* a texture whose alpha is always coverage */
    PROPERTY_CUTOFF,    /* setting it asks for an alpha test */
    PROPERTY_METALNESS, /* its program can show little but the environment, so it needs one */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of a table's columns */
struct property {
    const char *name;
    enum property_type type;
    /* The default: a number in x, a vector, an sRGB-encoded colour, or a texture's constant (sRGB-encoded
     * for colour textures and cubemaps). */
    vec4 initial;
    float low, high; /* a number's range */
    const char *summary;
    enum property_role role;
};

static inline bool property_is_texture(const struct property *property)
{
    return property->type >= PROPERTY_COLOR_TEXTURE && property->type <= PROPERTY_CUBEMAP;
}

/* Whether a texture's alpha is coverage, in a material that does or does not cut out or blend by alpha. */
static inline bool property_has_coverage(const struct property *property, bool uses_alpha)
{
    return property->role == PROPERTY_LAYER || (property->role == PROPERTY_ALBEDO && uses_alpha);
}

struct camera;

union value {
    float number;
    vec4 vector;
    struct sampler sampler;
    struct {
        int width, height; /* both odd */
        const float *weights;
    } kernel;
    const struct camera *camera;
};

/* The property's default, as a value for a linear or a gamma scene. */
union value property_default(const struct property *property, bool linear);
