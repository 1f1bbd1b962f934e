#include "api/image/lossy.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

/* Halved chroma smears a render's sharp edges, so the higher qualities keep it whole. */
enum { FULL_CHROMA_QUALITY = 90, LEAST_ROOM_BYTES = 16 << 10 };

struct jpeg_writer {
    struct jpeg_compress_struct codec; /* first, so that callbacks find the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct jpeg_destination_mgr destination;
    const struct workspace *work;
    uint8_t *file;
    size_t room;
    jmp_buf escape;
};

static void give_up(j_common_ptr codec)
{
    longjmp(((struct jpeg_writer *)codec)->escape, 1);
}

static void on_progress(j_common_ptr codec)
{
    if (workspace_stopped(((struct jpeg_writer *)codec)->work))
        give_up(codec);
}

static void do_nothing(j_compress_ptr codec)
{
    (void)codec;
}

static boolean grow(j_compress_ptr codec)
{
    struct jpeg_writer *writer = (struct jpeg_writer *)codec;
    size_t used = writer->room;
    writer->room = used ? 2 * used : LEAST_ROOM_BYTES + (size_t)codec->image_width * codec->image_height / 4;
    uint8_t *larger = arena_take_raw(writer->work->arena, writer->room, 1);
    if (!larger)
        give_up((j_common_ptr)codec);
    writer->file = used ? memcpy(larger, writer->file, used) : larger;
    writer->destination.next_output_byte = larger + used;
    writer->destination.free_in_buffer = writer->room - used;
    return TRUE;
}

/* On the encoded values, as a browser would show the PNG on a white page. */
static uint8_t *laid_on_white(const uint8_t *row, uint8_t *result, int width)
{
    for (int i = 0; i < 4 * width; i++)
        result[i] = (uint8_t)(255 - ((255 - row[i]) * row[i | 3] + 127) / 255);
    return result;
}

static void write_picture(struct jpeg_writer *writer, const struct lossy_order *order, uint8_t *spare_row)
{
    struct jpeg_compress_struct *codec = &writer->codec;
    const struct picture *picture = order->picture;
    jpeg_create_compress(codec);
    codec->progress = &writer->progress;
    codec->dest = &writer->destination;
    codec->image_width = (JDIMENSION)picture->width;
    codec->image_height = (JDIMENSION)picture->height;
    codec->input_components = 4;
    codec->in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, order->quality, TRUE);
    if (order->quality >= FULL_CHROMA_QUALITY)
        codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    if (order->compression == COMPRESSION_SMALL)
        jpeg_simple_progression(codec);
    grow(codec);
    jpeg_start_compress(codec, TRUE);
    for (size_t y = 0; y < (size_t)picture->height; y++) {
        JSAMPROW row = picture->pixels + y * 4 * (size_t)picture->width;
        row = picture->opaque ? row : laid_on_white(row, spare_row, picture->width);
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
}

static bool write_guarded(struct jpeg_writer *writer, const struct lossy_order *order, uint8_t *spare_row)
{
    if (setjmp(writer->escape))
        return false;
    write_picture(writer, order, spare_row);
    return true;
}

bool jpeg_encode(const struct lossy_order *order, const struct workspace *work, struct bytes *jpeg)
{
    size_t width = (size_t)order->picture->width;
    /* A progressive file is written from all of its coefficients. */
    size_t heap_bytes = order->compression == COMPRESSION_SMALL
                            ? 3 * sizeof(JCOEF) * width * (size_t)order->picture->height
                            : 0;
    uint8_t *spare_row = arena_take_raw(work->arena, width, 4);
    if (!spare_row || !arena_charge(work->arena, heap_bytes))
        return false;
    struct jpeg_writer writer = {.progress.progress_monitor = on_progress,
                                 .destination = {.init_destination = do_nothing,
                                                 .empty_output_buffer = grow,
                                                 .term_destination = do_nothing},
                                 .work = work};
    writer.codec.err = jpeg_std_error(&writer.errors);
    writer.errors.error_exit = give_up;
    bool written = write_guarded(&writer, order, spare_row);
    jpeg_destroy_compress(&writer.codec);
    arena_refund(work->arena, heap_bytes);
    *jpeg = (struct bytes){writer.file, writer.room - writer.destination.free_in_buffer};
    return written;
}
