#include "renderer/post/effect.h"

enum { BRIGHTNESS, SATURATION, CONTRAST };

static const struct property properties[] = {
    {"brightness", PROPERTY_NUMBER, {.x = 1}, 0, 1000, "Multiplies the colour."},
    {"saturation", PROPERTY_NUMBER, {.x = 1}, 0, 1000, "Scales the distance from the original's luminance."},
    {"contrast", PROPERTY_NUMBER, {.x = 1}, 0, 1000, "Scales the distance from 0.5 in the working space."},
};

static void adjust_row(const void *context, int y)
{
    const struct post_call *call = context;
    const struct texture *image = &call->frame->color;
    for (int x = 0; x < image->width; x += LANES) {
        vcolor color = image_load(image, x, y);
        vfloat3 rgb = lerp3(gray3(luminance(color.rgb)), scale3(color.rgb, call->values[BRIGHTNESS].number),
                            call->values[SATURATION].number);
        rgb = lerp3(gray3(0.5f * color.a), rgb, call->values[CONTRAST].number);
        image_store(image, x, y, (vcolor){{positive(rgb.x), positive(rgb.y), positive(rgb.z)}, color.a});
    }
}

static bool apply(const struct post_call *call)
{
    return post_run_rows(call->work, call->frame->color.height, adjust_row, call);
}

EFFECT(color_adjust, apply, properties, .summary = "Brightness, then saturation, then contrast.");
