/* TGA, BMP and a GIF's first frame, by stb_image. It reads zeros past the end of a file, so it is given a
 * stream that fails there. */
#include "api/importer/common/memory_file.h"
#include "api/importer/images/decoder.h"

#include <stb/stb_image.h>
#include <stdlib.h>

static int read_stream(void *stream, char *bytes, int size)
{
    size_t count = memory_file_read(stream, bytes, 1, (size_t)size);
    if (size && !count)
        fail_cut_short();
    return (int)count;
}

static void skip_stream(void *stream, int size)
{
    if (!memory_file_seek(stream, (size_t)size, 1))
        memory_file_seek(stream, 0, 2); /* a last row may lack its padding */
}

static int stream_ended(void *stream)
{
    const struct memory_file *file = stream;
    return file->position == file->content.size;
}

static struct bitmap load(struct content file, struct bitmap bitmap)
{
    static const stbi_io_callbacks calls = {read_stream, skip_stream, stream_ended};
    struct memory_file stream = {.content = file};
    int width, height, channels;
    bitmap.pixels = stbi_load_from_callbacks(&calls, &stream, &width, &height, &channels, 4);
    const char *reason = bitmap.pixels ? NULL : stbi_failure_reason();
    if (reason && strcmp(reason, "outofmem") == 0)
        fail_for_memory();
    if (!bitmap.pixels || width != bitmap.width || height != bitmap.height)
        fail("the file is damaged (%s)", reason ? reason : "its header is not sound");
    return bitmap;
}

struct bitmap gif_decode(struct content file)
{
    return load(file, send_image_size((int64_t)little_endian_at(file, 6, 2),
                                      (int64_t)little_endian_at(file, 8, 2), PIXELS_U8));
}

static void mirror_rows(struct bitmap *bitmap)
{
    for (size_t y = 0; y < (size_t)bitmap->height; y++) {
        uint32_t *left = (uint32_t *)bitmap->pixels + y * (size_t)bitmap->width;
        for (uint32_t *right = left + bitmap->width - 1; left < right; left++, right--) {
            uint32_t pixel = *left;
            *left = *right;
            *right = pixel;
        }
    }
}

/* Writers that declare no alpha bits may still store alpha, or may leave the fourth byte empty. */
static void fill_empty_alpha(struct bitmap *bitmap)
{
    uint8_t *samples = bitmap->pixels;
    for (size_t i = 0; i < bitmap_area(bitmap); i++)
        if (samples[4 * i + 3])
            return;
    for (size_t i = 0; i < bitmap_area(bitmap); i++)
        samples[4 * i + 3] = 255;
}

struct bitmap tga_decode(struct content file)
{
    enum { HEADER_BYTES = 18, PALETTED = 1, RUNS = 8, ALPHA_BITS = 15, RIGHT_TO_LEFT = 16 };
    const uint8_t *header = bytes_at(file, 0, HEADER_BYTES);
    struct bitmap bitmap = send_image_size((int64_t)little_endian_at(file, 12, 2),
                                           (int64_t)little_endian_at(file, 14, 2), PIXELS_U8);
    size_t start = HEADER_BYTES + header[0];
    size_t palette_bytes = header[1] ? little_endian_at(file, 5, 2) * ((header[7] + 7u) / 8) : 0;
    size_t pixel_bytes = header[2] & RUNS ? 0 : bitmap_area(&bitmap) * ((header[16] + 7u) / 8);
    bytes_at(file, start, palette_bytes + pixel_bytes);
    if (header[1] && (header[2] & ~RUNS) != PALETTED) {
        /* A palette that the pixels do not use is allowed, but stb_image refuses it. */
        file.size -= palette_bytes;
        memmove(file.data + start, file.data + start + palette_bytes, file.size - start);
        file.data[1] = 0;
    }
    bitmap = load(file, bitmap);
    if (header[17] & RIGHT_TO_LEFT)
        mirror_rows(&bitmap);
    if (!(header[17] & ALPHA_BITS))
        fill_empty_alpha(&bitmap);
    return bitmap;
}

enum { BMP_START_AT = 10, BMP_HEADER_AT = 14, BMP_BITS_AT = 28, BMP_COMPRESSION_AT = 30 };
enum { BMP_PLAIN, BMP_RUNS_8, BMP_RUNS_4, BMP_MASKS };

/* The same BMP with a byte for each pixel, because stb_image reads no runs. Skipped pixels take colour 0. */
static struct content without_runs(struct content file, size_t start, const struct bitmap *bitmap,
                                   bool nibbles)
{
    enum { END_OF_ROW, END_OF_PICTURE, JUMP };
    size_t width = (size_t)bitmap->width, height = (size_t)bitmap->height, stride = (width + 3) / 4 * 4;
    struct content plain = {allocate(start + stride * height, 1), start + stride * height};
    memcpy(plain.data, bytes_at(file, 0, start), start);
    plain.data[BMP_BITS_AT] = 8;
    plain.data[BMP_COMPRESSION_AT] = BMP_PLAIN;
    for (size_t at = start, x = 0, y = 0; y < height;) {
        const uint8_t *code = bytes_at(file, at, 2);
        at += 2;
        if (!code[0] && code[1] <= JUMP) {
            x = code[1] == JUMP ? x + little_endian_at(file, at, 1) : 0;
            y += code[1] == JUMP ? little_endian_at(file, at + 1, 1) : code[1] == END_OF_ROW ? 1 : height;
            at += code[1] == JUMP ? 2 : 0;
            continue;
        }
        size_t count = code[0] ? code[0] : code[1], listed = code[0] ? 0 : nibbles ? (count + 1) / 2 : count;
        const uint8_t *list = bytes_at(file, at, listed);
        at += listed + listed % 2;
        for (size_t i = 0; i < count && x < width; i++, x++) {
            int byte = listed ? list[nibbles ? i / 2 : i] : code[1];
            plain.data[start + y * stride + x] = (char)(!nibbles ? byte : i % 2 ? byte & 15 : byte >> 4);
        }
    }
    return plain;
}

struct bitmap bmp_decode(struct content file)
{
    enum { OS2_HEADER_BYTES = 12, WINDOWS_HEADER_BYTES = 40 };
    size_t start = little_endian_at(file, BMP_START_AT, 4), header = little_endian_at(file, BMP_HEADER_AT, 4);
    if (header == OS2_HEADER_BYTES)
        return load(file, send_image_size((int64_t)little_endian_at(file, 18, 2),
                                          (int64_t)little_endian_at(file, 20, 2), PIXELS_U8));
    struct bitmap bitmap = send_image_size((int32_t)little_endian_at(file, 18, 4),
                                           llabs((int32_t)little_endian_at(file, 22, 4)), PIXELS_U8);
    uint64_t compression = little_endian_at(file, BMP_COMPRESSION_AT, 4);
    size_t end =
        BMP_HEADER_AT + header + (header == WINDOWS_HEADER_BYTES && compression == BMP_MASKS ? 12 : 0);
    if (header < WINDOWS_HEADER_BYTES || start < end)
        fail("the file is damaged (its header is not sound)");
    if (compression > BMP_MASKS)
        fail("its compression is number %u; plain pixels, runs and bit masks are read",
             (unsigned)compression);
    if (compression == BMP_RUNS_8 || compression == BMP_RUNS_4)
        return load(without_runs(file, start, &bitmap, compression == BMP_RUNS_4), bitmap);
    if (little_endian_at(file, BMP_BITS_AT, 2) > 8 && start > end) {
        /* stb_image wants full-colour pixels straight after the header. */
        memmove(file.data + end, bytes_at(file, start, 0), file.size - start);
        file.size -= start - end;
        for (int i = 0; i < 4; i++)
            file.data[BMP_START_AT + i] = (char)(end >> 8 * i);
    }
    return load(file, bitmap);
}
