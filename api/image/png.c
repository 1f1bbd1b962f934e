/* PNG of every kind, through libpng's classic interface. Samples are taken as they are: gamma and profile
 * chunks are skipped, as glTF asks, because converting would ruin normal maps and other data. */
#include "api/image/format.h"

#include <png.h>
#include <string.h>

struct png_source {
    struct decoding *decoding;
    size_t offset;
};

static bool recognize(struct bytes content)
{
    return bytes_start_with(content, "\x89PNG");
}

static void on_error(png_structp png, png_const_charp message)
{
    decoding_fail(png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void check_stopped(png_structp png, const struct decoding *decoding)
{
    if (workspace_stopped(decoding->work))
        png_longjmp(png, 1);
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    struct png_source *source = png_get_io_ptr(png);
    struct bytes content = source->decoding->content;
    check_stopped(png, source->decoding);
    if (size > content.size - source->offset)
        png_error(png, IMAGE_CUT_SHORT);
    memcpy(to, content.data + source->offset, size);
    source->offset += size;
}

static void read_size(png_structp png, png_infop info, struct decoding *decoding)
{
    decoding_set_size(decoding, (int)png_get_image_width(png, info), (int)png_get_image_height(png, info),
                      png_get_bit_depth(png, info) == 16 ? PIXELS_U16 : PIXELS_U8);
}

static void read_rows(png_structp png, png_infop info, struct decoding *decoding)
{
    const struct bitmap *bitmap = &decoding->bitmap;
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t row_bytes = bitmap_row_bytes(bitmap);
    if (png_get_rowbytes(png, info) != row_bytes)
        png_error(png, "its pixels do not expand to RGBA");
    for (int pass = 0; pass < passes; pass++) {
        for (int y = 0; y < bitmap->height; y++) {
            check_stopped(png, decoding);
            png_read_row(png, (png_bytep)bitmap->pixels + y * row_bytes, NULL);
        }
    }
}

typedef void png_step(png_structp png, png_infop info, struct decoding *decoding);

static bool read_guarded(png_structp png, png_infop info, struct png_source *source, png_step *step)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, source, read_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* all but the image and tRNS */
#ifdef PNG_IGNORE_ADLER32 /* which libpng 1.6.43 and later leave out by default */
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON); /* the CRCs cover the same bytes */
#endif
    png_read_info(png, info);
    step(png, info, source->decoding);
    return true;
}

static bool read_file(struct decoding *decoding, png_step *step)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, decoding, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool read = info && read_guarded(png, info, &(struct png_source){decoding, 0}, step);
    png_destroy_read_struct(&png, &info, NULL);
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

const struct image_format format_png = {"PNG", recognize, measure, decode, false};
