#include "renderer/post/effect.h"

enum { THRESHOLD, INTENSITY, SIGMA };

static const struct property properties[] = {
    {"threshold",
     PROPERTY_NUMBER,
     {.x = 0.6f},
     0,
     10000,
     "A pixel glows by its luminance above this, up to 1."},
    {"intensity", PROPERTY_NUMBER, {.x = 1}, 0, 1000, "Scales the glow."},
    {"sigma", PROPERTY_NUMBER, {.x = 8}, 0, 1000, "The glow's standard deviation, in pixels."},
};

struct bloom {
    const struct post_call *call;
    struct plane glow[3];
};

static void extract_row(const void *context, int y)
{
    const struct bloom *bloom = context;
    const struct texture *image = &bloom->call->frame->color;
    const union value *values = bloom->call->values;
    for (int x = 0; x < image->width; x += LANES) {
        vfloat3 color = image_load(image, x, y).rgb;
        vfloat share = saturate(luminance(color) - values[THRESHOLD].number) * values[INTENSITY].number;
        vstore(plane_row(&bloom->glow[0], y) + x, color.x * share);
        vstore(plane_row(&bloom->glow[1], y) + x, color.y * share);
        vstore(plane_row(&bloom->glow[2], y) + x, color.z * share);
    }
}

static void add_row(const void *context, int y)
{
    const struct bloom *bloom = context;
    const struct texture *image = &bloom->call->frame->color;
    for (int x = 0; x < image->width; x += LANES) {
        vcolor color = image_load(image, x, y);
        vfloat3 glow = {vload(plane_row(&bloom->glow[0], y) + x), vload(plane_row(&bloom->glow[1], y) + x),
                        vload(plane_row(&bloom->glow[2], y) + x)};
        /* Over a transparent background the glow takes the least alpha that can carry it. */
        vfloat cover = saturate(vmax(glow.x, vmax(glow.y, glow.z)));
        image_store(image, x, y, (vcolor){add3(color.rgb, glow), lerp(color.a, 1.0f, cover)});
    }
}

static bool apply(const struct post_call *call)
{
    struct bloom bloom = {.call = call};
    int width = call->frame->color.width, height = call->frame->color.height;
    for (int k = 0; k < 3; k++)
        if (!plane_create(&bloom.glow[k], width, height, 0, call->work))
            return false;
    bool done = post_run_rows(call->work, height, extract_row, &bloom);
    for (int k = 0; k < 3 && done; k++)
        done = plane_blur(&bloom.glow[k], call->values[SIGMA].number, call->work);
    return done && post_run_rows(call->work, height, add_row, &bloom);
}

EFFECT(bloom, apply, properties, .summary = "Adds a blurred copy of the bright parts.");
