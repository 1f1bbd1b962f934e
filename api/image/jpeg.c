/* JPEG, baseline or progressive, grey, colour or CMYK. libjpeg paints grey over damage and only warns; here
 * that is an error. EXIF orientation is not applied, since texture coordinates address the pixels as stored.
 */
#include "api/image/format.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

/* Encoders write about ten scans; each costs a walk over the whole picture. */
enum { MAX_SCANS = 500, MAX_SCALE_DOWN = 8 };

struct jpeg_reader {
    struct jpeg_decompress_struct codec; /* first, so that callbacks find the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct decoding *decoding;
    bool many_scans;
    jmp_buf escape;
};

static bool recognize(struct bytes content)
{
    return bytes_start_with(content, "\xff\xd8\xff");
}

static void give_up(j_common_ptr codec, const char *reason)
{
    struct jpeg_reader *reader = (struct jpeg_reader *)codec;
    decoding_fail(reader->decoding, reason);
    longjmp(reader->escape, 1);
}

static void on_error(j_common_ptr codec)
{
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    give_up(codec, message);
}

static void on_message(j_common_ptr codec, int level)
{
    const struct jpeg_reader *reader = (struct jpeg_reader *)codec;
    int code = level < 0 ? codec->err->msg_code : JMSG_NOMESSAGE;
    /* One Huffman scan may lack just its end marker; if it lacks data too, the decoder hits that marker. */
    bool only_scan = reader->codec.output_height && !reader->many_scans && !reader->codec.arith_code;
    if (code == JWRN_JPEG_EOF && !only_scan)
        give_up(codec, IMAGE_CUT_SHORT);
    if (code == JWRN_HIT_MARKER)
        give_up(codec, IMAGE_CUT_SHORT " or damaged");
    if (code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
        on_error(codec);
}

static void on_progress(j_common_ptr codec)
{
    const struct jpeg_reader *reader = (struct jpeg_reader *)codec;
    if (workspace_stopped(reader->decoding->work))
        give_up(codec, "");
    if (reader->codec.input_scan_number > MAX_SCANS)
        give_up(codec, "it has more than 500 scans");
}

static void choose_output(struct jpeg_reader *reader)
{
    struct jpeg_decompress_struct *codec = &reader->codec;
    unsigned side = codec->image_width > codec->image_height ? codec->image_width : codec->image_height;
    unsigned max_side = (unsigned)reader->decoding->max_side;
    while (max_side && codec->scale_denom < MAX_SCALE_DOWN && side > max_side * codec->scale_denom)
        codec->scale_denom *= 2;
    codec->out_color_space = codec->num_components == 4 ? JCS_CMYK : JCS_EXT_RGBA;
    reader->many_scans = jpeg_has_multiple_scans(codec);
    jpeg_calc_output_dimensions(codec);
}

static void read_size(struct jpeg_reader *reader)
{
    const struct jpeg_decompress_struct *codec = &reader->codec;
    struct decoding *decoding = reader->decoding;
    decoding->file_width = (int)codec->image_width;
    decoding->file_height = (int)codec->image_height;
    decoding->bitmap = (struct bitmap){PIXELS_U8, (int)codec->output_width, (int)codec->output_height, NULL};
    if (reader->many_scans)
        decoding->scratch_bytes =
            sizeof(JCOEF) * codec->image_width * codec->image_height * codec->num_components;
}

/* Adobe's files, which are nearly all, store 255 for no ink. */
static void inks_to_rgba(uint8_t *pixel, size_t count, bool adobe)
{
    const int flip = adobe ? 0 : 255;
    for (; count--; pixel += 4) {
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = (uint8_t)(((pixel[channel] ^ flip) * (pixel[3] ^ flip) + 127) / 255);
        pixel[3] = 255;
    }
}

static void read_rows(struct jpeg_reader *reader)
{
    struct jpeg_decompress_struct *codec = &reader->codec;
    const struct bitmap *bitmap = &reader->decoding->bitmap;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < codec->output_height) {
        JSAMPROW row = (JSAMPROW)bitmap->pixels + codec->output_scanline * bitmap_row_bytes(bitmap);
        jpeg_read_scanlines(codec, &row, 1);
        if (codec->out_color_space == JCS_CMYK)
            inks_to_rgba(row, codec->output_width, codec->saw_Adobe_marker);
    }
}

typedef void jpeg_step(struct jpeg_reader *reader);

static bool read_guarded(struct jpeg_reader *reader, jpeg_step *step)
{
    if (setjmp(reader->escape))
        return false;
    jpeg_create_decompress(&reader->codec);
    reader->codec.progress = &reader->progress;
    jpeg_mem_src(&reader->codec, reader->decoding->content.data, reader->decoding->content.size);
    jpeg_read_header(&reader->codec, TRUE);
    choose_output(reader);
    step(reader);
    return true;
}

static bool read_file(struct decoding *decoding, jpeg_step *step)
{
    struct jpeg_reader reader = {.decoding = decoding, .progress.progress_monitor = on_progress};
    reader.codec.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool read = read_guarded(&reader, step);
    jpeg_destroy_decompress(&reader.codec);
    return read;
}

static bool measure(struct decoding *decoding)
{
    return read_file(decoding, read_size);
}

static bool decode(struct decoding *decoding)
{
    return read_file(decoding, read_rows);
}

const struct image_format format_jpeg = {"JPEG", recognize, measure, decode, false};
