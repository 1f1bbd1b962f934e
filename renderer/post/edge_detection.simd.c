#include "renderer/post/edges.h"

static const struct property properties[] = {EDGE_PROPERTIES};

struct sobel {
    const struct post_call *call;
    struct plane luminances;
};

static void measure_row(const void *context, int y)
{
    const struct sobel *sobel = context;
    float *row = plane_row(&sobel->luminances, y);
    for (int x = 0; x < sobel->luminances.width; x += LANES)
        vstore(row + x, luminance(image_load(&sobel->call->frame->color, x, y).rgb));
    plane_extend_row(&sobel->luminances, y);
}

static void detect_row(const void *context, int y)
{
    const struct sobel *sobel = context;
    const float *above = plane_row(&sobel->luminances, y - 1), *row = plane_row(&sobel->luminances, y),
                *below = plane_row(&sobel->luminances, y + 1);
    for (int x = 0; x < sobel->luminances.width; x += LANES) {
        vfloat falling = vload(below + x + 1) - vload(above + x - 1);
        vfloat rising = vload(above + x + 1) - vload(below + x - 1);
        vfloat across = falling + rising + 2.0f * (vload(row + x + 1) - vload(row + x - 1));
        vfloat down = falling - rising + 2.0f * (vload(below + x) - vload(above + x));
        draw_edges(sobel->call, x, y, saturate(vabs(across) + vabs(down)));
    }
}

static bool apply(const struct post_call *call)
{
    struct sobel sobel = {.call = call};
    const struct texture *image = &call->frame->color;
    return plane_create(&sobel.luminances, image->width, image->height, 1, call->work) &&
           post_run_rows(call->work, image->height, measure_row, &sobel) &&
           post_run_rows(call->work, image->height, detect_row, &sobel);
}

EFFECT(edge_detection, apply, properties,
       .summary = "Draws the edges that a Sobel filter finds in luminance.");
