/* The merged picture of a Photoshop document, PSD or PSB. stb_image reads only RGB ones, and takes a saved
 * alpha channel, where artists keep gloss, for transparency, which spoils the colours under it. */
#include "api/importer/images/decoder.h"

#include <string.h>

enum color_mode { MODE_BITS, MODE_GREY, MODE_INDEXED, MODE_RGB, MODE_CMYK, MODE_DUOTONE = 8 };

struct document {
    struct content file;
    struct bitmap bitmap;
    size_t channels, colors; /* planes in all, and those of them that are colour */
    int depth, mode;
    bool large;             /* PSB, whose lengths are twice as wide */
    const uint8_t *palette; /* 256 reds, greens and blues */
    uint64_t clear_index;
    size_t at;
};

/* Returns the next section's content. */
static struct content take_section(struct document *document, int length_bytes)
{
    uint64_t size = big_endian_at(document->file, document->at, length_bytes);
    document->at += (size_t)length_bytes;
    struct content section = {(char *)bytes_at(document->file, document->at, size), size};
    document->at += size;
    return section;
}

static void read_resources(struct document *document, struct content section)
{
    enum { CLEAR_INDEX = 1047, VERSION_INFO = 1057 };
    for (uint64_t at = 0; at + 12 <= section.size;) {
        uint64_t kind = big_endian_at(section, at + 4, 2);
        at += 6 + (big_endian_at(section, at + 6, 1) + 2) / 2 * 2; /* past its name */
        uint64_t size = big_endian_at(section, at, 4);
        if (kind == CLEAR_INDEX && size >= 2)
            document->clear_index = big_endian_at(section, at + 4, 2);
        if (kind == VERSION_INFO && size >= 5 && !big_endian_at(section, at + 8, 1))
            fail("it has no merged picture; save it with \"Maximize Compatibility\"");
        at += 4 + size + size % 2;
    }
}

/* A negative count of layers says so. Deep documents keep their layers elsewhere, and have a block for it. */
static bool has_transparency(struct content layers, int length_bytes)
{
    if (layers.size < (size_t)length_bytes + 2)
        return false;
    if (big_endian_at(layers, 0, length_bytes))
        return big_endian_at(layers, (uint64_t)length_bytes, 1) >= 128;
    return memmem(layers.data, layers.size, "8BIMMt", 6) || memmem(layers.data, layers.size, "8B64Mt", 6);
}

/* PackBits. */
static void unpack_row(struct content packed, struct content row)
{
    size_t out = 0;
    for (size_t in = 0; out < row.size && in < packed.size;) {
        size_t code = (uint8_t)packed.data[in++];
        size_t count = code < 128 ? code + 1 : 257 - code, taken = code < 128 ? count : 1;
        if (code == 128)
            continue;
        if (count > row.size - out || taken > packed.size - in)
            break;
        if (code < 128)
            memcpy(row.data + out, packed.data + in, count);
        else
            memset(row.data + out, packed.data[in], count);
        in += taken;
        out += count;
    }
    if (out < row.size)
        fail("the file is damaged (a row has the wrong length)");
}

static float sample_of(const struct document *document, struct content row, size_t x)
{
    if (document->depth == 1)
        return !((uint8_t)row.data[x / 8] >> (7 - x % 8) & 1);
    if (document->depth == 8)
        return (uint8_t)row.data[x] / 255.0f;
    if (document->depth == 16)
        return (float)big_endian_at(row, 2 * x, 2) / 65535;
    float number;
    memcpy(&number, &(uint32_t){(uint32_t)big_endian_at(row, 4 * x, 4)}, sizeof number);
    return number;
}

static void store_row(struct document *document, struct content row, size_t plane, size_t y)
{
    struct bitmap *bitmap = &document->bitmap;
    for (size_t x = 0, pixel = 4 * y * (size_t)bitmap->width; x < (size_t)bitmap->width; x++, pixel += 4) {
        float value = sample_of(document, row, x);
        if (plane == 0)
            bitmap_set(bitmap, pixel + 3,
                       !document->palette || (uint8_t)row.data[x] != document->clear_index);
        if (plane == document->colors) {
            bitmap_set(bitmap, pixel + 3, value);
        } else if (document->colors > 1 && plane < 3) {
            bitmap_set(bitmap, pixel + plane, value);
        } else {
            /* Inks are stored as the light that they leave, so black scales the other three. */
            for (size_t c = 0; c < 3; c++)
                bitmap_set(bitmap, pixel + c,
                           document->palette ? document->palette[256 * c + (uint8_t)row.data[x]] / 255.0f
                           : plane == 3      ? value * bitmap_get(bitmap, pixel + c)
                                             : value);
        }
    }
}

static void read_planes(struct document *document)
{
    struct content file = document->file;
    uint64_t compression = big_endian_at(file, document->at, 2);
    if (compression > 1)
        fail("its merged picture has compression number %u; plain rows and runs are read",
             (unsigned)compression);
    size_t height = (size_t)document->bitmap.height, count_bytes = !compression ? 0 : document->large ? 4 : 2;
    size_t counts = document->at + 2, at = counts + count_bytes * height * document->channels;
    struct content row = {.size = ((size_t)document->bitmap.width * (size_t)document->depth + 7) / 8};
    row.data = allocate(row.size, 1);
    bitmap_allocate(&document->bitmap);
    for (size_t plane = 0; plane <= document->colors && plane < document->channels; plane++)
        for (size_t y = 0; y < height; y++, counts += count_bytes) {
            size_t size = compression ? big_endian_at(file, counts, (int)count_bytes) : row.size;
            struct content stored = {(char *)bytes_at(file, at, size), size};
            at += size;
            if (compression)
                unpack_row(stored, row);
            store_row(document, compression ? row : stored, plane, y);
        }
}

struct bitmap psd_decode(struct content file)
{
    struct document document = {
        .file = file,
        .large = big_endian_at(file, 4, 2) == 2,
        .channels = big_endian_at(file, 12, 2),
        .depth = (int)big_endian_at(file, 22, 2),
        .mode = (int)big_endian_at(file, 24, 2),
        .clear_index = UINT64_MAX,
        .at = 26,
    };
    int mode = document.mode, depth = document.depth, length_bytes = document.large ? 8 : 4;
    if (mode > MODE_CMYK && mode != MODE_DUOTONE)
        fail("its colours are %s; save it as RGB", mode == 9 ? "Lab" : "multichannel");
    document.colors = mode == MODE_CMYK ? 4 : mode == MODE_RGB ? 3 : 1;
    if (document.channels < document.colors ||
        !(mode == MODE_BITS ? depth == 1
                            : depth == 8 || (mode != MODE_INDEXED && (depth == 16 || depth == 32))))
        fail("the file is damaged (%zu channels of %d bits)", document.channels, depth);
    document.bitmap =
        send_image_size((int64_t)big_endian_at(file, 18, 4), (int64_t)big_endian_at(file, 14, 4),
                        depth == 32   ? PIXELS_FLOAT
                        : depth == 16 ? PIXELS_U16
                                      : PIXELS_U8);
    struct content palette = take_section(&document, 4);
    document.palette = mode == MODE_INDEXED ? bytes_at(palette, 0, 3 * 256) : NULL;
    read_resources(&document, take_section(&document, 4));
    bool transparent = has_transparency(take_section(&document, length_bytes), length_bytes);
    read_planes(&document);
    if (transparent)
        bitmap_remove_matte(&document.bitmap, depth == 32 ? 0 : 1);
    return document.bitmap;
}
