/* What an image format provides. A new one is a file and a row in decode.c. Its functions take hostile input,
 * and may run on any thread. */
#pragma once

#include "api/image/image.h"

struct decoding {
    struct bytes content;
    int max_side;
    const struct workspace *work;
    const struct limits *limits;
    int file_width, file_height;
    struct bitmap bitmap; /* smaller than the file's picture if the codec can scale */
    size_t scratch_bytes; /* what the codec allocates for itself */
    char error[200];      /* left empty if the render was stopped or memory ran out */
    enum fault fault;     /* if set, the error is not the file's fault, and is a whole sentence */
};

struct image_format {
    const char *name;
    bool (*recognize)(struct bytes content);
    /* Sets the sizes and the pixel type from the header, allocating little. */
    bool (*measure)(struct decoding *decoding);
    /* Fills bitmap.pixels, and gives up soon if the render is stopped. */
    bool (*decode)(struct decoding *decoding);
    bool confined;
};

extern const struct image_format format_png, format_jpeg, format_webp, format_radiance;
/* These are decoded by rasterd-import. */
extern const struct image_format format_tga, format_bmp, format_gif, format_tiff, format_dds, format_psd;

/* Records the reason and returns false. */
bool decoding_fail(struct decoding *decoding, const char *reason);
/* For a bitmap as large as the file's picture. */
void decoding_set_size(struct decoding *decoding, int width, int height, enum pixel_type type);
size_t bitmap_row_bytes(const struct bitmap *bitmap);

#define IMAGE_CUT_SHORT "the file is cut short"
