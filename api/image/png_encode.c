/* Puts a PNG or an animated PNG together. libpng writes the file around the image data, whose chunks arrive
 * from the strips with their CRCs, so nothing but a copy is left for one thread to do. */
#include "api/image/png_strips.h"

#include <isa-l/crc.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum {
    FILE_ROOM = 256, /* the signature, IHDR, tEXt, acTL and IEND */
    FRAME_ROOM = 48, /* an fcTL and an Adler-32 */
    WORD_BYTES = 4,  /* a chunk's length, type or CRC */
};

struct png_file {
    png_structp png;
    png_infop info;
    uint8_t *at;
};

static void append(png_structp png, png_bytep bytes, size_t size)
{
    struct png_file *file = png_get_io_ptr(png);
    file->at = mempcpy(file->at, bytes, size);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void append_word(struct png_file *file, uint32_t word)
{
    png_save_uint_32(file->at, word);
    file->at += WORD_BYTES;
}

static void write_header(struct png_file *file, const struct png_order *order,
                         const struct png_strips *strips)
{
    int color_type = order->depth_step        ? PNG_COLOR_TYPE_GRAY
                     : order->picture->opaque ? PNG_COLOR_TYPE_RGB
                                              : PNG_COLOR_TYPE_RGB_ALPHA;
    png_set_IHDR(file->png, file->info, (uint32_t)order->picture->width, (uint32_t)strips->frame_height,
                 order->depth_step ? 16 : 8, color_type, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    if (order->depth_step) {
        char step[32];
        snprintf(step, sizeof step, DEPTH_STEP_FORMAT, order->depth_step);
        png_text text = {
            .compression = PNG_TEXT_COMPRESSION_NONE, .key = "Rasterd-Depth-Scale", .text = step};
        png_set_text(file->png, file->info, &text, 1);
    }
    png_write_info(file->png, file->info);
    if (strips->frame_count > 1) {
        uint8_t control[8] = {0}; /* the number of frames, and 0 plays for no end */
        png_save_uint_32(control, (uint32_t)strips->frame_count);
        png_write_chunk(file->png, (png_const_bytep) "acTL", control, sizeof control);
    }
}

/* The fields left at 0 put the frame at the origin and have it replace what was there, alpha included. */
static void write_frame_control(struct png_file *file, const struct png_order *order,
                                const struct png_strips *strips, int frame)
{
    uint8_t control[26] = {0};
    png_save_uint_32(control, png_frame_sequence(strips, frame));
    png_save_uint_32(control + 4, (uint32_t)order->picture->width);
    png_save_uint_32(control + 8, (uint32_t)strips->frame_height);
    /* The delay is a fraction of two 16-bit numbers. */
    unsigned ticks = order->frames_per_second < 600 ? 100 : 10;
    png_save_uint_16(control + 20, ticks);
    png_save_uint_16(control + 22,
                     (unsigned)fmin(fmax(round(order->frames_per_second * ticks), 1), UINT16_MAX));
    png_write_chunk(file->png, (png_const_bytep) "fcTL", control, sizeof control);
}

static bool write_frame_data(struct png_file *file, const struct png_strip *strips, int count,
                             const struct workspace *work)
{
    uLong adler = 1;
    for (int i = 0; i < count; i++) {
        const struct png_strip *strip = &strips[i];
        if (workspace_stopped(work))
            return false;
        bool last = i == count - 1;
        adler = adler32_combine(adler, strip->adler, (z_off_t)strip->line_bytes);
        append_word(file, (uint32_t)strip->chunk.size - WORD_BYTES + (last ? WORD_BYTES : 0));
        file->at = mempcpy(file->at, strip->chunk.data, strip->chunk.size);
        if (last)
            append_word(file, (uint32_t)adler);
        append_word(file, last ? crc32_gzip_refl(strip->crc, file->at - WORD_BYTES, WORD_BYTES) : strip->crc);
    }
    return true;
}

static bool write_chunks(struct png_file *file, const struct png_order *order,
                         const struct png_strips *strips, const struct workspace *work)
{
    png_set_write_fn(file->png, file, append, flush_nothing);
    png_set_user_limits(file->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    write_header(file, order, strips);
    for (int frame = 0, count = strips->strips_per_frame; frame < strips->frame_count; frame++) {
        if (strips->frame_count > 1)
            write_frame_control(file, order, strips, frame);
        if (!write_frame_data(file, strips->strips + frame * count, count, work))
            return false;
    }
    png_write_chunk(file->png, (png_const_bytep) "IEND", NULL, 0); /* png_write_end has seen no IDAT */
    return true;
}

static bool write_guarded(struct png_file *file, const struct png_order *order,
                          const struct png_strips *strips, const struct workspace *work)
{
    if (setjmp(png_jmpbuf(file->png)))
        return false;
    return write_chunks(file, order, strips, work);
}

bool png_encode(const struct png_order *order, const struct workspace *work, struct bytes *png)
{
    struct png_strips strips;
    if (!png_compress(order, work, &strips))
        return false;
    size_t frame_room = FRAME_ROOM + (size_t)strips.strips_per_frame * 2 * WORD_BYTES;
    uint8_t *start =
        arena_take_raw(work->arena, 1, FILE_ROOM + strips.frame_count * frame_room + strips.chunk_bytes);
    if (!start)
        return false;
    struct png_file file = {.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL),
                            .at = start};
    file.info = png_create_info_struct(file.png);
    bool written = file.info && write_guarded(&file, order, &strips, work);
    png_destroy_write_struct(&file.png, &file.info);
    *png = (struct bytes){start, (size_t)(file.at - start)};
    return written;
}
