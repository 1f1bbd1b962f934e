/* The first face and finest level of a DDS texture. Debian's libraries that read DDS are general image
 * toolkits, too large for the container image. */
#include "api/importer/images/decoder.h"

#include <string.h>

enum { HEADER_BYTES = 128, DX10_HEADER_BYTES = 148, CODE_AT = 84 };
enum { HAS_ALPHA = 1, ONLY_ALPHA = 2, HAS_CODE = 4, IS_GREY = 0x20000 };

struct layout {
    enum block_kind blocks;
    bool is_signed, multiplied; /* by alpha */
    int bits;                   /* of a plain pixel */
    bool floats;
    uint64_t masks[4];
};

/* By the code of the old header, and by the range of DXGI formats in the newer one. */
static const struct {
    char code[5];
    uint32_t first, last;
    struct layout layout;
} layouts[] = {
    {"DXT1", 70, 72, {.blocks = BLOCK_BC1}},
    {"DXT2", 0, 0, {.blocks = BLOCK_BC2, .multiplied = true}},
    {"DXT3", 73, 75, {.blocks = BLOCK_BC2}},
    {"DXT4", 0, 0, {.blocks = BLOCK_BC3, .multiplied = true}},
    {"DXT5", 76, 78, {.blocks = BLOCK_BC3}},
    {"ATI1", 0, 0, {.blocks = BLOCK_BC4}},
    {"BC4U", 79, 80, {.blocks = BLOCK_BC4}},
    {"BC4S", 81, 81, {.blocks = BLOCK_BC4, .is_signed = true}},
    {"ATI2", 0, 0, {.blocks = BLOCK_BC5}},
    {"BC5U", 82, 83, {.blocks = BLOCK_BC5}},
    {"BC5S", 84, 84, {.blocks = BLOCK_BC5, .is_signed = true}},
    {{116}, 2, 2, {.bits = 128, .floats = true}},
    {{113}, 10, 10, {.bits = 64, .floats = true}},
    {{36}, 11, 11, {.bits = 64, .masks = {0xffff, 0xffffull << 16, 0xffffull << 32, 0xffffull << 48}}},
    {"", 23, 24, {.bits = 32, .masks = {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}}},
    {"", 27, 29, {.bits = 32, .masks = {0xff, 0xff00, 0xff0000, 0xff000000}}},
    {"", 48, 49, {.bits = 16, .masks = {0xff, 0xff00}}},
    {"", 56, 56, {.bits = 16, .masks = {0xffff, 0xffff, 0xffff}}},
    {"", 60, 61, {.bits = 8, .masks = {0xff, 0xff, 0xff}}},
    {"", 65, 65, {.bits = 8, .masks = {0, 0, 0, 0xff}}},
    {"", 85, 85, {.bits = 16, .masks = {0xf800, 0x7e0, 0x1f}}},
    {"", 86, 86, {.bits = 16, .masks = {0x7c00, 0x3e0, 0x1f, 0x8000}}},
    {"", 87, 87, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}},
    {"", 88, 88, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff}}},
    {"", 90, 91, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}},
    {"", 92, 93, {.bits = 32, .masks = {0xff0000, 0xff00, 0xff}}},
    {"", 115, 115, {.bits = 16, .masks = {0xf00, 0xf0, 0xf, 0xf000}}},
};

#define WHAT_IS_READ "plain pixels and BC1 to BC5 are read"

static struct layout layout_by_masks(struct content file, uint64_t flags)
{
    uint64_t bits = little_endian_at(file, 88, 4);
    struct layout layout = {.bits = (int)(bits & 63)};
    for (int i = 0; i < 3 && !(flags & ONLY_ALPHA); i++)
        layout.masks[i] = little_endian_at(file, flags & IS_GREY ? 92 : 92 + 4 * (uint64_t)i, 4);
    if (flags & (HAS_ALPHA | ONLY_ALPHA))
        layout.masks[3] = little_endian_at(file, 104, 4);
    if (!bits || bits > 32 || bits % 8 || !(layout.masks[0] | layout.masks[3]))
        fail("its pixels have %u bits and no known layout; " WHAT_IS_READ, (unsigned)bits);
    if (flags & IS_GREY && layout.masks[0] >> bits) {
        /* Some writers give grey pixels the masks of wider ones. */
        layout.masks[0] = layout.masks[1] = layout.masks[2] = 0xff;
        layout.masks[3] = layout.masks[3] ? 0xff00 : 0;
    }
    return layout;
}

static struct layout layout_of(struct content file, size_t *start)
{
    const char *code = (const char *)bytes_at(file, 0, HEADER_BYTES) + CODE_AT;
    uint64_t flags = little_endian_at(file, 80, 4);
    *start = HEADER_BYTES;
    if (!(flags & HAS_CODE))
        return layout_by_masks(file, flags);
    if (memcmp(code, "DX10", 4) != 0) {
        for (size_t i = 0; i < COUNT_OF(layouts); i++)
            if (*code && memcmp(code, layouts[i].code, 4) == 0)
                return layouts[i].layout;
        fail("its format is \"%.4s\"; " WHAT_IS_READ, code);
    }
    *start = DX10_HEADER_BYTES;
    uint64_t number = little_endian_at(file, HEADER_BYTES, 4);
    for (size_t i = 0; number && i < COUNT_OF(layouts); i++) {
        struct layout layout = layouts[i].layout;
        layout.multiplied = (little_endian_at(file, 144, 4) & 7) == 2;
        if (number >= layouts[i].first && number <= layouts[i].last)
            return layout;
    }
    if (number >= 94 && number <= 99)
        fail("it is compressed as %s; " WHAT_IS_READ, number <= 96 ? "BC6H" : "BC7");
    fail("its DXGI format is number %u; " WHAT_IS_READ, (unsigned)number);
}

static void read_blocks(struct content file, size_t start, const struct layout *layout, struct bitmap *bitmap)
{
    size_t width = (size_t)bitmap->width, height = (size_t)bitmap->height, size = block_bytes(layout->blocks);
    const uint8_t *block = bytes_at(file, start, (width + 3) / 4 * ((height + 3) / 4) * size);
    bitmap_allocate(bitmap);
    for (size_t y = 0; y < height; y += 4)
        for (size_t x = 0; x < width; x += 4, block += size) {
            uint8_t pixels[16][4];
            block_decode(layout->blocks, layout->is_signed, block, pixels);
            for (size_t row = 0; row < 4 && y + row < height; row++)
                memcpy((uint8_t *)bitmap->pixels + 4 * ((y + row) * width + x), pixels[4 * row],
                       4 * (width - x < 4 ? width - x : 4));
        }
}

static float float_of(uint32_t bits, bool is_half)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    if (!is_half)
        return number;
    int exponent = (int)(bits >> 10 & 31);
    number = ldexpf((float)((bits & 1023) | (exponent ? 1024 : 0)), max_int(exponent, 1) - 25);
    return bits >> 15 ? -number : number;
}

static void read_plain(struct content file, size_t start, const struct layout *layout, struct bitmap *bitmap)
{
    int size = layout->bits / 8;
    bytes_at(file, start, bitmap_area(bitmap) * (size_t)size);
    bitmap_allocate(bitmap);
    for (size_t i = 0; layout->floats && i < 4 * bitmap_area(bitmap); i++)
        bitmap_set(
            bitmap, i,
            float_of((uint32_t)little_endian_at(file, start + i * (size_t)size / 4, size / 4), size == 8));
    for (size_t i = 0; !layout->floats && i < bitmap_area(bitmap); i++) {
        uint64_t pixel = little_endian_at(file, start + i * (size_t)size, size);
        for (size_t c = 0; c < 4; c++) {
            uint64_t mask = layout->masks[c];
            bitmap_set(bitmap, 4 * i + c, mask ? (float)(pixel & mask) / (float)mask : c == 3);
        }
    }
}

struct bitmap dds_decode(struct content file)
{
    size_t start;
    struct layout layout = layout_of(file, &start);
    struct bitmap bitmap =
        send_image_size((int64_t)little_endian_at(file, 16, 4), (int64_t)little_endian_at(file, 12, 4),
                        layout.floats      ? PIXELS_FLOAT
                        : layout.bits > 32 ? PIXELS_U16
                                           : PIXELS_U8);
    (layout.blocks ? read_blocks : read_plain)(file, start, &layout, &bitmap);
    if (layout.multiplied)
        bitmap_remove_matte(&bitmap, 0);
    return bitmap;
}
