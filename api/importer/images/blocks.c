/* BC1 to BC5, as Direct3D 10 defines them. */
#include "api/importer/images/decoder.h"

#include <string.h>

static uint64_t bits_of(const uint8_t *half)
{
    uint64_t bits;
    memcpy(&bits, half, sizeof bits);
    return bits;
}

/* Two 5:6:5 colours, and two bits for each pixel. Only BC1 has the mode with a clear fourth colour. */
static void decode_colors(uint64_t bits, bool may_be_clear, uint8_t pixels[16][4])
{
    static const int shifts[3] = {11, 5, 0}, fulls[3] = {31, 63, 31};
    bool three = may_be_clear && (uint16_t)bits <= (uint16_t)(bits >> 16);
    uint8_t colors[4][4] = {[0][3] = 255, [1][3] = 255, [2][3] = 255, [3][3] = three ? 0 : 255};
    for (int c = 0; c < 3; c++) {
        int full = fulls[c], first = (int)(bits >> shifts[c] & full),
            last = (int)(bits >> (16 + shifts[c]) & full);
        const int sixths[4] = {6 * first, 6 * last, three ? 3 * (first + last) : 4 * first + 2 * last,
                               three ? 0 : 2 * first + 4 * last};
        for (int i = 0; i < 4; i++)
            colors[i][c] = (uint8_t)((sixths[i] * 255 + 3 * full) / (6 * full));
    }
    for (int i = 0; i < 16; i++)
        memcpy(pixels[i], colors[bits >> (32 + 2 * i) & 3], 4);
}

/* Two values, and three bits for each pixel. */
static void decode_channel(uint64_t bits, bool is_signed, int channel, uint8_t pixels[16][4])
{
    int first = (uint8_t)bits, last = (uint8_t)(bits >> 8), full = is_signed ? 254 : 255;
    if (is_signed) {
        first = max_int((first ^ 128) - 1, 0);
        last = max_int((last ^ 128) - 1, 0);
    }
    int steps = first > last ? 7 : 5;
    uint8_t values[8] = {[6] = 0, [7] = 255};
    for (int i = 0; i <= steps; i++) {
        int step = i == 0 ? 0 : i == 1 ? steps : i - 1;
        values[i] =
            (uint8_t)(((first * (steps - step) + last * step) * 255 + steps * full / 2) / (steps * full));
    }
    for (int i = 0; i < 16; i++)
        pixels[i][channel] = values[bits >> (16 + 3 * i) & 7];
}

/* Two channels are a normal's x and y, so blue becomes the z that makes it a unit long. */
static uint8_t normal_z(uint8_t red, uint8_t green)
{
    float x = red / 127.5f - 1, y = green / 127.5f - 1;
    return (uint8_t)(sqrtf(max_float(1 - x * x - y * y, 0)) * 127.5f + 128);
}

void block_decode(enum block_kind kind, bool is_signed, const uint8_t *block, uint8_t pixels[16][4])
{
    uint64_t first = bits_of(block), last = bits_of(block + block_bytes(kind) - 8);
    if (kind <= BLOCK_BC3)
        decode_colors(last, kind == BLOCK_BC1, pixels);
    for (int i = 0; kind == BLOCK_BC2 && i < 16; i++)
        pixels[i][3] = (uint8_t)((first >> 4 * i & 15) * 17);
    if (kind == BLOCK_BC3)
        decode_channel(first, false, 3, pixels);
    if (kind < BLOCK_BC4)
        return;
    decode_channel(first, is_signed, 0, pixels);
    decode_channel(last, is_signed, 1, pixels);
    for (int i = 0; i < 16; i++) {
        pixels[i][2] = kind == BLOCK_BC4 ? pixels[i][0] : normal_z(pixels[i][0], pixels[i][1]);
        pixels[i][3] = 255;
    }
}
