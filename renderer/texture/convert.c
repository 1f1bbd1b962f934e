/* Bitmaps to textures. Channels are decoded through tables, and a bitmap over the size limit is averaged
 * straight down to the first level that is kept. */
#include "renderer/texture/texels.h"

#include <stdatomic.h>

/* A 16-bit channel is interpolated between this many steps, which is exact to well under a texel's unit. */
enum { CURVE_STEPS = 1024 };

struct conversion {
    struct bitmap bitmap;
    bool alpha_is_coverage;
    float curve[CURVE_STEPS + 2]; /* by an 8-bit channel, or by step */
    int16_t colors[256], alphas[256];
    atomic_bool translucent;
};

static void fill_tables(struct conversion *conversion, bool decode_srgb)
{
    int steps = conversion->bitmap.type == PIXELS_U8 ? 255 : CURVE_STEPS;
    for (int i = 0; i <= steps; i++) {
        float value = (float)i / (float)steps;
        conversion->curve[i] = decode_srgb ? min_float(srgb_decode(value), 1) : value;
    }
    conversion->curve[steps + 1] = 1;
    for (int i = 0; i < 256; i++) {
        texel_shorts both = texel_quantize((texel){conversion->curve[i], (float)i / 255});
        conversion->colors[i] = both[0];
        conversion->alphas[i] = both[1];
    }
}

TEXEL_INLINE size_t channel_index(const struct conversion *conversion, int x, int y)
{
    return 4 * ((size_t)y * conversion->bitmap.width + x);
}

TEXEL_INLINE texel read_u8(const void *source, int x, int y)
{
    const struct conversion *conversion = source;
    const uint8_t *in = (const uint8_t *)conversion->bitmap.pixels + channel_index(conversion, x, y);
    const float *curve = conversion->curve;
    return (texel){curve[in[0]], curve[in[1]], curve[in[2]], (float)in[3] * (1.0f / 255)};
}

TEXEL_INLINE texel read_u16(const void *source, int x, int y)
{
    const struct conversion *conversion = source;
    const uint16_t *in = (const uint16_t *)conversion->bitmap.pixels + channel_index(conversion, x, y);
    texel value = {0, 0, 0, (float)in[3] / 65535};
    for (int k = 0; k < 3; k++) {
        float place = (float)in[k] * (CURVE_STEPS / 65535.0f);
        const float *step = conversion->curve + (int)place;
        value[k] = step[0] + (step[1] - step[0]) * (place - (float)(int)place);
    }
    return value;
}

/* NaN and negative values become 0. The upper limit keeps sums and products finite. */
TEXEL_INLINE texel read_float(const void *source, int x, int y)
{
    const struct conversion *conversion = source;
    const float *in = (const float *)conversion->bitmap.pixels + channel_index(conversion, x, y);
    return (texel){clamp_float(in[0], 0, 1e12f), clamp_float(in[1], 0, 1e12f), clamp_float(in[2], 0, 1e12f),
                   clamp_float(in[3], 0, 1)};
}

/* Each returns whether the row is opaque. */

static bool copy_u8_row(const struct conversion *conversion, const struct face *face, int y)
{
    const uint8_t *restrict in = (const uint8_t *)conversion->bitmap.pixels + channel_index(conversion, 0, y);
    int16_t *restrict out = face_at(face, 0, y);
    unsigned alpha = 255;
    for (int x = face->width; x > 0; x--, in += 4, out += 4) {
        out[0] = conversion->colors[in[0]];
        out[1] = conversion->colors[in[1]];
        out[2] = conversion->colors[in[2]];
        out[3] = conversion->alphas[in[3]];
        alpha &= in[3];
    }
    return alpha == 255;
}

TEXEL_INLINE bool convert_row(const struct conversion *conversion, struct face face, int y,
                              texel_reader *read)
{
    const struct bitmap *bitmap = &conversion->bitmap;
    if (face.width != bitmap->width || face.height != bitmap->height)
        face_reduce_row(&face, y, conversion, bitmap->width, bitmap->height, read,
                        conversion->alpha_is_coverage);
    else
        for (int x = 0; x < face.width; x++)
            face_store(&face, x, y, read(conversion, x, y));
    bool opaque = true;
    for (int x = 0; x < face.width; x++)
        opaque &= face_load(&face, x, y)[3] > 1 - 0.5f / TEXEL_ONE;
    return opaque;
}

static void fill_row(void *context, const struct face *face, int face_index, int y)
{
    (void)face_index;
    struct conversion *conversion = context;
    const struct bitmap *bitmap = &conversion->bitmap;
    bool same_size = face->width == bitmap->width && face->height == bitmap->height;
    bool opaque = bitmap->type == PIXELS_FLOAT ? convert_row(conversion, *face, y, read_float)
                  : bitmap->type == PIXELS_U16 ? convert_row(conversion, *face, y, read_u16)
                  : same_size                  ? copy_u8_row(conversion, face, y)
                                               : convert_row(conversion, *face, y, read_u8);
    if (!opaque)
        atomic_store_explicit(&conversion->translucent, true, memory_order_relaxed);
}

struct texture *texture_create(const struct bitmap *bitmap, struct texture_options options,
                               const struct workspace *work)
{
    int dropped = 0;
    while (options.max_side > 0 && max_int(bitmap->width, bitmap->height) >> dropped > options.max_side)
        dropped++;
    struct texture *texture = texture_allocate(
        bitmap->type == PIXELS_FLOAT ? TEXELS_FLOAT : TEXELS_Q15, max_int(bitmap->width >> dropped, 1),
        max_int(bitmap->height >> dropped, 1), 1, options.single_level, work);
    if (!texture)
        return NULL;
    texture->alpha_is_coverage = options.alpha_is_coverage;
    struct conversion conversion = {.bitmap = *bitmap, .alpha_is_coverage = options.alpha_is_coverage};
    if (bitmap->type != PIXELS_FLOAT)
        fill_tables(&conversion, options.decode_srgb);
    bool filled = texture_fill_level(texture, 0, (size_t)1 << 2 * dropped, fill_row, &conversion, work);
    texture->opaque = !atomic_load(&conversion.translucent);
    return texture_complete(texture, filled, work);
}
