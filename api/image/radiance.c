/* Radiance RGBE (.hdr): lines of text, a blank one, the size, and then scanlines that are flat or in either
 * run-length code. EXPOSURE lines are ignored, as 3D tools ignore them. */
#include "api/image/format.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Far above the sun, and low enough that sums over a whole panorama stay finite. */
#define MAX_RADIANCE 1e12f

enum { LINE_BYTES = 128, RUN_FLAG = 128, EXPONENT_BIAS = 128 + 8 };

struct axis {
    char sign, name;
    int count;
};

struct radiance {
    const uint8_t *at, *end;
    struct axis across, along; /* from one scanline to the next, and within one */
};

static bool recognize(struct bytes content)
{
    return bytes_start_with(content, "#?");
}

/* Keeps the start of a long line. */
static bool read_line(struct radiance *file, char line[LINE_BYTES])
{
    const uint8_t *newline = memchr(file->at, '\n', (size_t)(file->end - file->at));
    if (!newline)
        return false;
    size_t length = (size_t)(newline - file->at) < LINE_BYTES ? (size_t)(newline - file->at) : LINE_BYTES - 1;
    memcpy(line, file->at, length);
    line[length] = '\0';
    line[strcspn(line, "\r")] = '\0';
    file->at = newline + 1;
    return true;
}

/* Such as "-Y 512". */
static bool read_axis(char **text, struct axis *axis)
{
    char *at = *text + strspn(*text, " ");
    if ((at[0] != '+' && at[0] != '-') || (at[1] != 'X' && at[1] != 'Y'))
        return false;
    long count = strtol(at + 2, text, 10);
    *axis = (struct axis){at[0], at[1], (int)count};
    return count > 0 && count <= INT32_MAX;
}

static bool read_header(struct decoding *decoding, struct radiance *file)
{
    *file = (struct radiance){.at = decoding->content.data,
                              .end = decoding->content.data + decoding->content.size};
    char line[LINE_BYTES], *text = line;
    do {
        if (!read_line(file, line))
            return decoding_fail(decoding, IMAGE_CUT_SHORT);
        if (strncmp(line, "FORMAT=", 7) == 0 && !strstr(line, "rgbe"))
            return decoding_fail(decoding, "its FORMAT is not 32-bit_rle_rgbe");
    } while (*line);
    if (!read_line(file, line) || !read_axis(&text, &file->across) || !read_axis(&text, &file->along) ||
        file->across.name == file->along.name)
        return decoding_fail(decoding, "its header does not end with a size, such as \"-Y 512 +X 1024\"");
    return true;
}

static bool measure(struct decoding *decoding)
{
    struct radiance file;
    if (!read_header(decoding, &file))
        return false;
    bool rows = file.along.name == 'X';
    decoding_set_size(decoding, (rows ? file.along : file.across).count,
                      (rows ? file.across : file.along).count, PIXELS_FLOAT);
    return true;
}

/* The usual code: each channel on its own, as runs and literal spans. */
static bool read_channel(struct radiance *file, uint8_t (*pixels)[4], int channel)
{
    for (int x = 0; x < file->along.count;) {
        if (file->at == file->end)
            return false;
        int code = *file->at++;
        bool run = code > RUN_FLAG;
        int count = run ? code - RUN_FLAG : code, stored = run ? 1 : count;
        if (count == 0 || count > file->along.count - x || stored > file->end - file->at)
            return false;
        for (int i = 0; i < count; i++)
            pixels[x++][channel] = file->at[run ? 0 : i];
        file->at += stored;
    }
    return true;
}

/* Whole pixels, where (1, 1, 1, n) repeats the one before; several in a row are the digits of a longer count.
 */
static bool read_pixels(struct radiance *file, uint8_t (*pixels)[4])
{
    for (int x = 0, shift = 0; x < file->along.count; file->at += 4) {
        if (file->end - file->at < 4)
            return false;
        if (memcmp(file->at, "\1\1\1", 3) != 0 || x == 0) {
            memcpy(pixels[x++], file->at, 4);
            shift = 0;
            continue;
        }
        if (shift > 8 || file->at[3] << shift > file->along.count - x)
            return false;
        for (int count = file->at[3] << shift; count--; x++)
            memcpy(pixels[x], pixels[x - 1], 4);
        shift += 8;
    }
    return true;
}

static bool read_scanline(struct radiance *file, uint8_t (*pixels)[4])
{
    const uint8_t *mark = file->at;
    if (file->along.count < 8 || file->end - mark < 4 || mark[0] != 2 || mark[1] != 2 || mark[2] >= 128)
        return read_pixels(file, pixels);
    file->at += 4;
    bool read = (mark[2] << 8 | mark[3]) == file->along.count;
    for (int channel = 0; read && channel < 4; channel++)
        read = read_channel(file, pixels, channel);
    return read;
}

/* How far step `index` along an axis is into the bitmap, in pixels. The format's Y points up. */
static size_t offset_of(struct axis axis, int index, int width)
{
    bool forward = (axis.sign == '+') == (axis.name == 'X');
    return (size_t)(forward ? index : axis.count - 1 - index) * (axis.name == 'X' ? 1 : (size_t)width);
}

static bool decode(struct decoding *decoding)
{
    struct radiance file;
    if (!read_header(decoding, &file))
        return false;
    float scales[256] = {0}, (*bitmap)[4] = decoding->bitmap.pixels;
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = fminf(ldexpf(1, exponent - EXPONENT_BIAS), MAX_RADIANCE / 256);
    uint8_t pixels[TEXTURE_MAX_SIDE][4];
    for (int line = 0, width = decoding->bitmap.width; line < file.across.count; line++) {
        if (workspace_stopped(decoding->work))
            return false;
        if (!read_scanline(&file, pixels))
            return decoding_fail(decoding, IMAGE_CUT_SHORT " or damaged");
        for (int i = 0; i < file.along.count; i++) {
            float *to = bitmap[offset_of(file.across, line, width) + offset_of(file.along, i, width)];
            for (int channel = 0; channel < 3; channel++)
                to[channel] = (float)pixels[i][channel] * scales[pixels[i][3]];
            to[3] = 1;
        }
    }
    return true;
}

const struct image_format format_radiance = {"Radiance", recognize, measure, decode, false};
