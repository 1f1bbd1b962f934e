/* Finds where an earlier camera saw each pixel's surface, and averages the picture along that motion. */
#include "renderer/post/effect.h"

enum { PREVIOUS_CAMERA, SHUTTER, SAMPLES };

static const struct property properties[] = {
    {"previous_camera", PROPERTY_CAMERA, {.x = 0}, 0, 0, "The camera one frame earlier."},
    {"shutter", PROPERTY_NUMBER, {.x = 1}, 0, 100, "The share of that motion that is smeared."},
    {"samples", PROPERTY_INTEGER, {.x = 12}, 2, 64, "How many places along it are averaged."},
};

struct motion {
    const struct post_call *call;
    struct view previous;
    vec4 *pixels; /* the picture, interleaved, so that one load fetches a pixel */
};

static void interleave_row(const void *context, int y)
{
    const struct motion *motion = context;
    const struct texture *image = &motion->call->frame->color;
    float *const *planes = image->planes;
    vec4 *out = motion->pixels + (size_t)y * image->width;
    for (size_t x = 0, at = y * (size_t)texture_stride(TEXELS_PLANAR, image->width); x < (size_t)image->width;
         x++, at++)
        out[x] = (vec4){planes[0][at], planes[1][at], planes[2][at], planes[3][at]};
}

/* Adds a bilinear sample; whole coordinates are pixel centres. */
KERNEL void add_sample(const struct motion *motion, vfloat x, vfloat y, vfloat sum[4])
{
    int width = motion->previous.width, height = motion->previous.height;
    x = vclamp(x, 0.0f, (float)(width - 1));
    y = vclamp(y, 0.0f, (float)(height - 1));
    vint left = to_int(x), top = to_int(y), right = int_min(left + 1, width - 1);
    vint starts[2] = {top * width, int_min(top + 1, height - 1) * width};
    vfloat across = x - to_float(left), down = y - to_float(top), shares[2] = {1.0f - down, down};
    for (int row = 0; row < 2; row++) {
        vfloat first[4], second[4];
        gather4(motion->pixels, starts[row] + left, sizeof(vec4), first);
        gather4(motion->pixels, starts[row] + right, sizeof(vec4), second);
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++)
            sum[k] += lerp(first[k], second[k], across) * shares[row];
    }
}

static void blur_row(const void *context, int y)
{
    const struct motion *motion = context;
    const struct post_frame *frame = motion->call->frame;
    const float(*to_clip)[4] = motion->previous.world_to_clip.m;
    float samples = motion->call->values[SAMPLES].number;
    float step = motion->call->values[SHUTTER].number / (samples - 1);
    float middle_x = 0.5f * (float)(frame->color.width - 1),
          middle_y = 0.5f * (float)(frame->color.height - 1);
    for (int x = 0; x < frame->color.width; x += LANES) {
        vfloat3 position = frame_positions(frame, x, y);
        vfloat column = to_float(lane_numbers() + x), w = row_point(to_clip[3], position);
        /* What lay behind the earlier camera has no place in its picture, and stays sharp. */
        vmask seen = greater(w, 0.0f);
        vfloat step_x = pick(seen, (column - middle_x - row_point(to_clip[0], position) / w) * step, 0.0f);
        vfloat step_y = pick(seen, ((float)y - middle_y - row_point(to_clip[1], position) / w) * step, 0.0f);
        vfloat sum[4] = {{0}};
        for (int i = 0; i < (int)samples; i++)
            add_sample(motion, column + step_x * (float)i, (float)y + step_y * (float)i, sum);
        image_store(&frame->color, x, y,
                    (vcolor){{sum[0] / samples, sum[1] / samples, sum[2] / samples}, sum[3] / samples});
    }
}

static bool apply(const struct post_call *call)
{
    int width = call->frame->color.width, height = call->frame->color.height;
    struct motion motion = {call,
                            view_of_camera(call->values[PREVIOUS_CAMERA].camera, width, height, box_empty()),
                            arena_take_raw(call->work->arena, (size_t)width * height, sizeof(vec4))};
    return motion.pixels && post_run_rows(call->work, height, interleave_row, &motion) &&
           post_run_rows(call->work, height, blur_row, &motion);
}

EFFECT(motion_blur, apply, properties, .needs_geometry = true,
       .summary = "Smears the picture along the camera's motion since a previous one.");
