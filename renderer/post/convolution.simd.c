#include "renderer/post/effect.h"

enum { MATRIX };

static const struct property properties[] = {
    {"kernel",
     PROPERTY_KERNEL,
     {.x = 0},
     0,
     0,
     "Rows of weights, odd in size, laid over the picture as written."},
};

struct convolution {
    struct plane channel, copy;
    int width, height;
    const float *weights;
};

static void copy_row(const void *context, int y)
{
    const struct convolution *filter = context;
    memcpy(plane_row(&filter->copy, y), plane_row(&filter->channel, y), filter->copy.width * sizeof(float));
    plane_extend_row(&filter->copy, y);
}

static void convolve_row(const void *context, int y)
{
    const struct convolution *filter = context;
    float *out = plane_row(&filter->channel, y);
    int width = filter->channel.width;
    memset(out, 0, filter->channel.stride * sizeof *out);
    for (int row = 0; row < filter->height; row++) {
        const float *weights = filter->weights + row * filter->width;
        const float *in = plane_row(&filter->copy, y + row - filter->height / 2) - filter->width / 2;
        for (int x = 0; x < width; x += LANES) {
            vfloat sum = vload(out + x);
            for (int column = 0; column < filter->width; column++)
                sum += vload(in + x + column) * weights[column];
            vstore(out + x, sum);
        }
    }
}

/* Alpha's weights sum to 1, so an opaque picture stays opaque. A kernel that sums to nothing, as an edge
 * finder does, spreads alpha by its weights' sizes instead. */
static const float *alpha_weights(const float *weights, int count, struct arena *arena)
{
    float *scaled = arena_take(arena, count, sizeof(float));
    double sum = 0, size = 0;
    for (int i = 0; i < count; i++) {
        sum += weights[i];
        size += fabsf(weights[i]);
    }
    for (int i = 0; scaled && i < count; i++)
        scaled[i] = size == 0           ? (float)(i == count / 2)
                    : sum > 0.01 * size ? (float)(weights[i] / sum)
                                        : (float)(fabsf(weights[i]) / size);
    return scaled;
}

static void clamp_row(const void *context, int y)
{
    const struct plane *alphas = context;
    float *row = plane_row(alphas, y);
    for (int x = 0; x < alphas->width; x += LANES)
        vstore(row + x, saturate(vload(row + x)));
}

static bool apply(const struct post_call *call)
{
    const struct texture *image = &call->frame->color;
    const union value *given = &call->values[MATRIX];
    struct convolution filter = {.width = given->kernel.width, .height = given->kernel.height};
    const float *for_alpha =
        alpha_weights(given->kernel.weights, filter.width * filter.height, call->work->arena);
    bool done =
        for_alpha && plane_create(&filter.copy, image->width, image->height, filter.width / 2, call->work);
    for (int channel = 0; channel < 4 && done; channel++) {
        filter.channel = plane_of(image, channel);
        filter.weights = channel < 3 ? given->kernel.weights : for_alpha;
        done = post_run_rows(call->work, image->height, copy_row, &filter) &&
               post_run_rows(call->work, image->height, convolve_row, &filter);
    }
    return done && post_run_rows(call->work, image->height, clamp_row, &filter.channel);
}

EFFECT(convolution, apply, properties, .summary = "Replaces each pixel by a weighted sum of its neighbours.");
