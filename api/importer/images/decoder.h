/* What the decoders share. Each calls send_image_size as soon as it has read its header, since the daemon may
 * want no more, and returns the pixels. */
#pragma once

#include "api/importer/images/images.h"

typedef struct bitmap image_decoder(struct content file);

image_decoder tga_decode, bmp_decode, gif_decode, tiff_decode, dds_decode, psd_decode;

/* Gives a bitmap with no pixels yet. It returns only if the daemon finds the size within its limits. */
struct bitmap send_image_size(int64_t width, int64_t height, enum pixel_type type);
void bitmap_allocate(struct bitmap *bitmap);

static inline size_t bitmap_area(const struct bitmap *bitmap)
{
    return (size_t)bitmap->width * (size_t)bitmap->height;
}

/* Samples are counted through the whole bitmap, four to a pixel, and are 1 when full. */
float bitmap_get(const struct bitmap *bitmap, size_t sample);
void bitmap_set(struct bitmap *bitmap, size_t sample, float value);
/* Makes alpha straight, in a picture whose colours were mixed with a grey by their alpha. */
void bitmap_remove_matte(struct bitmap *bitmap, float grey);

/* These fail if the file ends too soon. */
const uint8_t *bytes_at(struct content file, uint64_t offset, uint64_t size);
uint64_t little_endian_at(struct content file, uint64_t offset, int size);
uint64_t big_endian_at(struct content file, uint64_t offset, int size);
_Noreturn void fail_cut_short(void);

/* Block compression. */
enum block_kind { BLOCK_NONE, BLOCK_BC1, BLOCK_BC2, BLOCK_BC3, BLOCK_BC4, BLOCK_BC5 };

static inline size_t block_bytes(enum block_kind kind)
{
    return kind == BLOCK_BC1 || kind == BLOCK_BC4 ? 8 : 16;
}

/* Gives 4 by 4 pixels, row by row. Signed values are moved to the range of unsigned ones. */
void block_decode(enum block_kind kind, bool is_signed, const uint8_t *block, uint8_t pixels[16][4]);
