#include "api/importer/images/decoder.h"

static size_t pixel_bytes(enum pixel_type type)
{
    return type == PIXELS_U8 ? 4 : type == PIXELS_U16 ? 8 : 16;
}

struct bitmap send_image_size(int64_t width, int64_t height, enum pixel_type type)
{
    if (width < 1 || height < 1 || width > INT32_MAX || height > INT32_MAX)
        fail("its size is %lld by %lld", (long long)width, (long long)height);
    struct image_size_record size = {(int32_t)width, (int32_t)height, type};
    send_record(RECORD_IMAGE_SIZE, &size, sizeof size, 0);
    receive(&(char){0}, 1);
    return (struct bitmap){type, size.width, size.height, NULL};
}

void bitmap_allocate(struct bitmap *bitmap)
{
    bitmap->pixels = allocate(bitmap_area(bitmap), pixel_bytes(bitmap->type));
}

float bitmap_get(const struct bitmap *bitmap, size_t sample)
{
    return bitmap->type == PIXELS_U8    ? ((const uint8_t *)bitmap->pixels)[sample] / 255.0f
           : bitmap->type == PIXELS_U16 ? ((const uint16_t *)bitmap->pixels)[sample] / 65535.0f
                                        : ((const float *)bitmap->pixels)[sample];
}

void bitmap_set(struct bitmap *bitmap, size_t sample, float value)
{
    if (bitmap->type == PIXELS_U8)
        ((uint8_t *)bitmap->pixels)[sample] = (uint8_t)(clamp_float(value, 0, 1) * 255 + 0.5f);
    else if (bitmap->type == PIXELS_U16)
        ((uint16_t *)bitmap->pixels)[sample] = (uint16_t)(clamp_float(value, 0, 1) * 65535 + 0.5f);
    else
        ((float *)bitmap->pixels)[sample] = value;
}

void bitmap_remove_matte(struct bitmap *bitmap, float grey)
{
    for (size_t pixel = 0; pixel < 4 * bitmap_area(bitmap); pixel += 4) {
        float alpha = bitmap_get(bitmap, pixel + 3);
        for (size_t i = pixel; alpha > 0 && alpha < 1 && i < pixel + 3; i++)
            bitmap_set(bitmap, i, (bitmap_get(bitmap, i) - grey * (1 - alpha)) / alpha);
    }
}

void fail_cut_short(void)
{
    fail("the file is cut short");
}

const uint8_t *bytes_at(struct content file, uint64_t offset, uint64_t size)
{
    if (offset > file.size || size > file.size - offset)
        fail_cut_short();
    return (const uint8_t *)file.data + offset;
}

uint64_t little_endian_at(struct content file, uint64_t offset, int size)
{
    const uint8_t *bytes = bytes_at(file, offset, (uint64_t)size);
    uint64_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

uint64_t big_endian_at(struct content file, uint64_t offset, int size)
{
    return __builtin_bswap64(little_endian_at(file, offset, size)) >> (64 - 8 * size);
}

void image_read(uint32_t format, struct content file)
{
    static const struct {
        enum import_image format;
        image_decoder *decode;
    } decoders[] = {
        {IMAGE_TGA, tga_decode},   {IMAGE_BMP, bmp_decode}, {IMAGE_GIF, gif_decode},
        {IMAGE_TIFF, tiff_decode}, {IMAGE_DDS, dds_decode}, {IMAGE_PSD, psd_decode},
    };
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        if (decoders[i].format != format)
            continue;
        struct bitmap bitmap = decoders[i].decode(file);
        send_record(RECORD_PIXELS, bitmap.pixels, bitmap_area(&bitmap) * pixel_bytes(bitmap.type), 0);
    }
}
