/* A TIFF file's first picture, by libtiff. */
#include "api/importer/common/memory_file.h"
#include "api/importer/images/decoder.h"

#include <stdio.h>
#include <tiffio.h>

struct tiff_source {
    struct memory_file file; /* first, so that libtiff's handle points to both */
    bool ended_early;
    char error[160];
};

static tmsize_t read_file(thandle_t handle, void *bytes, tmsize_t size)
{
    struct tiff_source *source = handle;
    tmsize_t count = (tmsize_t)memory_file_read(&source->file, bytes, 1, (size_t)size);
    source->ended_early |= count < size;
    return count;
}

static toff_t seek_file(thandle_t handle, toff_t offset, int origin)
{
    struct tiff_source *source = handle;
    if (memory_file_seek(&source->file, offset, origin))
        return source->file.position;
    source->ended_early = true;
    return (toff_t)-1;
}

static toff_t size_of_file(thandle_t handle)
{
    return ((struct memory_file *)handle)->content.size;
}

static int close_file(thandle_t handle)
{
    (void)handle;
    return 0;
}

/* Keeps the latest error, since libtiff goes on after some. */
static int note_error(TIFF *tiff, void *handle, const char *module, const char *format, va_list arguments)
{
    (void)tiff, (void)module;
    struct tiff_source *source = handle;
    vsnprintf(source->error, sizeof source->error, format, arguments);
    return 1;
}

_Noreturn static void fail_for(const struct tiff_source *source)
{
    if (source->ended_early)
        fail_cut_short();
    fail("%s", *source->error ? source->error : "the file is damaged");
}

static int short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = UINT16_MAX;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

/* Rows of 16-bit or floating-point samples keep their depth. libtiff turns all other kinds into bytes. */
static enum pixel_type pixel_type_of(TIFF *tiff)
{
    int colors = short_field(tiff, TIFFTAG_PHOTOMETRIC),
        channels = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL);
    if (TIFFIsTiled(tiff) || short_field(tiff, TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG ||
        short_field(tiff, TIFFTAG_ORIENTATION) != ORIENTATION_TOPLEFT ||
        !(colors == PHOTOMETRIC_RGB ? channels >= 3 : colors == PHOTOMETRIC_MINISBLACK && channels <= 2))
        return PIXELS_U8;
    int bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE), kind = short_field(tiff, TIFFTAG_SAMPLEFORMAT);
    return bits == 16 && kind == SAMPLEFORMAT_UINT     ? PIXELS_U16
           : bits == 32 && kind == SAMPLEFORMAT_IEEEFP ? PIXELS_FLOAT
                                                       : PIXELS_U8;
}

static bool read_deep_rows(TIFF *tiff, struct bitmap *bitmap)
{
    size_t channels = (size_t)short_field(tiff, TIFFTAG_SAMPLESPERPIXEL), colors = channels >= 3 ? 3 : 1;
    struct bitmap row = {.type = bitmap->type,
                         .pixels = allocate((size_t)bitmap->width, channels * sizeof(float))};
    for (size_t y = 0, out = 0; y < (size_t)bitmap->height; y++) {
        if (TIFFReadScanline(tiff, row.pixels, (uint32_t)y, 0) < 0)
            return false;
        for (size_t in = 0; in < (size_t)bitmap->width * channels; in += channels) {
            for (size_t i = 0; i < 3; i++)
                bitmap_set(bitmap, out++, bitmap_get(&row, in + i % colors));
            bitmap_set(bitmap, out++, channels > colors ? bitmap_get(&row, in + colors) : 1);
        }
    }
    return true;
}

/* Returns whether the colours are multiplied by alpha. libtiff is then told that they are, or it would
 * multiply them itself, and lose those under an alpha that is a gloss map. */
static bool keep_samples_as_stored(TIFF *tiff)
{
    uint16_t count = 0, *kinds = NULL;
    if (!TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) || !count)
        return false;
    bool multiplied = kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    uint16_t *claimed = allocate(count, sizeof *claimed);
    claimed[0] = EXTRASAMPLE_ASSOCALPHA;
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, count, claimed);
    return multiplied;
}

struct bitmap tiff_decode(struct content file)
{
    struct tiff_source source = {.file.content = file};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        fail_for_memory();
    TIFFSetWarningHandler(NULL);
    TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, &source);
    /* It is opened to read, so nothing calls the function for writing. */
    TIFF *tiff = TIFFClientOpenExt("the file", "rm", &source, read_file, read_file, seek_file, close_file,
                                   size_of_file, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!tiff)
        fail_for(&source);
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    struct bitmap bitmap = send_image_size(width, height, pixel_type_of(tiff));
    bitmap_allocate(&bitmap);
    bool multiplied = keep_samples_as_stored(tiff);
    if (bitmap.type == PIXELS_U8
            ? !TIFFReadRGBAImageOriented(tiff, width, height, bitmap.pixels, ORIENTATION_TOPLEFT, true)
            : !read_deep_rows(tiff, &bitmap))
        fail_for(&source);
    TIFFClose(tiff);
    if (multiplied)
        bitmap_remove_matte(&bitmap, 0);
    return bitmap;
}
