#include "renderer/post/effect.h"

enum { SIGMA };

static const struct property properties[] = {
    {"sigma", PROPERTY_NUMBER, {.x = 4}, 0, 1000, "The standard deviation, in pixels."},
};

static bool apply(const struct post_call *call)
{
    for (int channel = 0; channel < 4; channel++) {
        struct plane plane = plane_of(&call->frame->color, channel);
        if (!plane_blur(&plane, call->values[SIGMA].number, call->work))
            return false;
    }
    return true;
}

EFFECT(gaussian_blur, apply, properties, .summary = "Blurs the picture with a Gaussian.");
