/* The formats that rasterd-import decodes. One process tells an image's size, and once that has passed the
 * limits another gives its pixels, so that no process waits while other images are measured. A file may have
 * taken the process over, so its answers are checked. */
#include "api/child/child.h"
#include "api/child/protocol.h"
#include "api/image/format.h"

#include <math.h>
#include <stdio.h>

static bool starts_with(struct bytes content, const char mark[4])
{
    return content.size >= 4 && memcmp(content.data, mark, 4) == 0;
}

static bool is_bmp(struct bytes content)
{
    return bytes_start_with(content, "BM");
}

static bool is_gif(struct bytes content)
{
    return starts_with(content, "GIF8");
}

static bool is_tiff(struct bytes content)
{
    return starts_with(content, "II*") || starts_with(content, "MM\0*") || starts_with(content, "II+") ||
           starts_with(content, "MM\0+");
}

static bool is_dds(struct bytes content)
{
    return starts_with(content, "DDS ");
}

static bool is_psd(struct bytes content)
{
    return starts_with(content, "8BPS");
}

/* By a header that makes sense: whether it has a palette, its type with or without runs, and its depth. */
static bool is_tga(struct bytes content)
{
    if (content.size < 18)
        return false;
    int type = content.data[2] & ~8, bits = content.data[16];
    return content.data[1] <= 1 && type >= 1 && type <= 3 &&
           (bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32);
}

static bool refuse_answer(struct decoding *decoding)
{
    return decoding_fail(decoding, "the importer's answer is not well formed; the file is probably damaged");
}

/* Receives a record of this kind and size, or else the reason why there is none. */
static bool receive(struct decoding *decoding, struct child *child, uint64_t kind, void *bytes, size_t size)
{
    struct record_header header;
    if (!child_receive(child, &header, sizeof header))
        return false;
    if (header.kind == kind && header.size_bytes == size)
        return child_receive(child, bytes, size);
    if (header.kind == RECORD_NO_MEMORY)
        return child_lacks_memory(child);
    char reason[IMPORT_NAME_BYTES] = "";
    if (header.kind != RECORD_FAILURE || !header.size_bytes || header.size_bytes >= sizeof reason)
        return refuse_answer(decoding);
    return child_receive(child, reason, header.size_bytes) &&
           (*reason ? decoding_fail(decoding, reason) : refuse_answer(decoding));
}

static bool take_size(struct decoding *decoding, struct image_size_record size)
{
    if (size.width < 1 || size.height < 1 || size.type > PIXELS_FLOAT)
        return refuse_answer(decoding);
    decoding_set_size(decoding, size.width, size.height, size.type);
    /* The process holds the file, and a library may hold the picture twice. Huge sides are refused next. */
    size_t rows = (size_t)min_int(size.height, TEXTURE_MAX_SIDE);
    decoding->scratch_bytes = decoding->content.size + 2 * bitmap_row_bytes(&decoding->bitmap) * rows;
    return true;
}

static bool take_pixels(struct decoding *decoding, struct child *child)
{
    const struct bitmap *bitmap = &decoding->bitmap;
    size_t size = bitmap_row_bytes(bitmap) * (size_t)bitmap->height;
    if (!child_send(child, "", 1) || !receive(decoding, child, RECORD_PIXELS, bitmap->pixels, size))
        return false;
    float *samples = bitmap->pixels;
    for (size_t i = 0; bitmap->type == PIXELS_FLOAT && i < size / sizeof(float); i++)
        samples[i] = samples[i] > 0 ? fminf(samples[i], i % 4 == 3 ? 1 : 1e30f) : 0;
    return true;
}

/* Measures the image or, once it has room for pixels, decodes it. */
static bool ask(struct decoding *decoding, enum import_image format, const char *name)
{
    struct problem problem = {0};
    struct child child = {.limits = decoding->limits,
                          .work = decoding->work,
                          .problem = &problem,
                          .format_name = name,
                          .reserved_bytes = decoding->scratch_bytes};
    struct image_size_record size;
    bool answered = child_start(&child, format, "", decoding->content) &&
                    receive(decoding, &child, RECORD_IMAGE_SIZE, &size, sizeof size) &&
                    (decoding->bitmap.pixels ? take_pixels(decoding, &child) : take_size(decoding, size));
    child_end(&child);
    if (problem.fault != FAULT_NONE && !workspace_stopped(decoding->work)) {
        decoding->fault = problem.fault;
        decoding_fail(decoding, problem.detail);
    }
    return answered;
}

#define CONFINED_FORMAT(suffix, NAME)                   \
    static bool ask_##suffix(struct decoding *decoding) \
    {                                                   \
        return ask(decoding, IMAGE_##NAME, #NAME);      \
    }                                                   \
    const struct image_format format_##suffix = {#NAME, is_##suffix, ask_##suffix, ask_##suffix, true}

CONFINED_FORMAT(tga, TGA);
CONFINED_FORMAT(bmp, BMP);
CONFINED_FORMAT(gif, GIF);
CONFINED_FORMAT(tiff, TIFF);
CONFINED_FORMAT(dds, DDS);
CONFINED_FORMAT(psd, PSD);
