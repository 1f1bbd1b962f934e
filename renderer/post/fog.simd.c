#include "renderer/post/effect.h"
#include "renderer/texture/sample.h"

enum { COLOR, DENSITY, START, END, NOISE, NOISE_AMOUNT, NOISE_SPEED_X, NOISE_SPEED_Y };

static const struct property properties[] = {
    {"color", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "The fog's colour; its alpha is the most that it hides."},
    {"density", PROPERTY_NUMBER, {.x = 1}, 0, 10000, "How much it hides at the height `start`."},
    {"start", PROPERTY_NUMBER, {.x = 0}, -1e15f, 1e15f, "The height of its base."},
    {"end", PROPERTY_NUMBER, {.x = 2}, -1e15f, 1e15f, "The height where it has thinned to nothing."},
    {"noise",
     PROPERTY_DATA_TEXTURE,
     {0.5f, 0.5f, 0.5f, 1},
     0,
     0,
     "Laid over the picture; red varies the density."},
    {"noise_amount",
     PROPERTY_NUMBER,
     {.x = 1},
     0,
     1000,
     "The density is scaled by 1 + this × (noise − 0.5)."},
    {"noise_speed_x", PROPERTY_NUMBER, {.x = 0.1f}, -1000, 1000, "Added to the noise's u each second."},
    {"noise_speed_y", PROPERTY_NUMBER, {.x = 0.1f}, -1000, 1000, "Added to the noise's v each second."},
};

KERNEL vfloat noise_at(const struct post_call *call, int x, int y)
{
    const struct sampler *noise = &call->values[NOISE].sampler;
    const struct post_frame *frame = call->frame;
    const float(*to)[3] = noise->transform;
    vfloat u =
        column_centres(x) / (float)frame->color.width + frame->time * call->values[NOISE_SPEED_X].number;
    float v =
        ((float)y + 0.5f) / (float)frame->color.height + frame->time * call->values[NOISE_SPEED_Y].number;
    return sample_base(noise, u * to[0][0] + (v * to[0][1] + to[0][2]),
                       u * to[1][0] + (v * to[1][1] + to[1][2]))
        .rgb.x;
}

static void fog_row(const void *context, int y)
{
    const struct post_call *call = context;
    const struct texture *image = &call->frame->color;
    const union value *values = call->values;
    vec4 fog = values[COLOR].vector;
    float top = values[END].number, thickness = top - values[START].number;
    float slope = values[DENSITY].number / (thickness == 0 ? 1e-20f : thickness);
    for (int x = 0; x < image->width; x += LANES) {
        vcolor color = image_load(image, x, y);
        vfloat variation = positive(1.0f + values[NOISE_AMOUNT].number * (noise_at(call, x, y) - 0.5f));
        vfloat share = saturate((top - frame_positions(call->frame, x, y).y) * slope * variation) * fog.w;
        /* A transparent background stays clear. */
        color.rgb = lerp3(color.rgb, scale3(splat3(vec4_xyz(fog)), color.a), share);
        image_store(image, x, y, color);
    }
}

static bool apply(const struct post_call *call)
{
    return post_run_rows(call->work, call->frame->color.height, fog_row, call);
}

EFFECT(fog, apply, properties, .needs_geometry = true,
       .summary = "Fog that thins with a surface's height, varied by a noise texture.");
