/* A contact shadow from the heights of a subject's underside. What hangs at some height shades the floor
 * about that far around, so each of a few layers keeps what is below its height and blurs it in proportion.
 */
#include "renderer/post/effect.h"
#include "renderer/post/shading.h"

/* Heights and sigmas are shares of the contact's height and spread. */
static const struct layer {
    float height, sigma, darkness;
} layers[] = {{0.06f, 0.05f, 0.7f}, {0.25f, 0.16f, 0.42f}, {1, 0.46f, 0.36f}};

/* Two sigmas past an edge, a Gaussian leaves this much. Taking it off gives the shadow an end. */
#define TAIL 0.023f

struct layering {
    struct plane depths, shade, light;
    const struct layer *layer;
};

static void select_row(const void *context, int y)
{
    const struct layering *layering = context;
    for (int x = 0; x < layering->depths.width; x += LANES) {
        vfloat height = vload(plane_row(&layering->depths, y) + x) + 1.0f;
        vstore(plane_row(&layering->shade, y) + x,
               1.0f - smoothstep(vf(0.0f), vf(layering->layer->height), height));
    }
}

/* The last layer's result replaces the depths. */
static void darken_row(const void *context, int y)
{
    const struct layering *layering = context;
    const struct layer *layer = layering->layer;
    bool last = layer == layers + COUNT_OF(layers) - 1;
    float *light = plane_row(&layering->light, y);
    for (int x = 0; x < layering->depths.width; x += LANES) {
        vfloat shade = saturate((vload(plane_row(&layering->shade, y) + x) - TAIL) * (1 / (1 - TAIL)));
        vfloat left = (layer == layers ? vf(1.0f) : vload(light + x)) * (1.0f - shade * layer->darkness);
        vstore((last ? plane_row(&layering->depths, y) : light) + x, last ? 1.0f - left : left);
    }
}

bool SIMD_NAME(contact_from_depths)(struct texture *image, const struct contact_shadow *contact,
                                    const struct workspace *work)
{
    struct layering layering = {.depths = plane_of(image, 0)};
    float spread = contact->spread * (float)image->width / contact->width;
    bool made = plane_create(&layering.shade, image->width, image->height, 0, work) &&
                plane_create(&layering.light, image->width, image->height, 0, work);
    for (layering.layer = layers; made && layering.layer < layers + COUNT_OF(layers); layering.layer++)
        made = post_run_rows(work, image->height, select_row, &layering) &&
               plane_blur(&layering.shade, max_float(layering.layer->sigma * spread, 0.7f), work) &&
               post_run_rows(work, image->height, darken_row, &layering);
    return made;
}
