/* Image files to textures, and pictures to image files. */
#pragma once

#include "api/files/load.h"
#include "renderer/render.h"

/* An encoded image, known by its content. */
struct image_order {
    const char *name; /* for messages */
    struct bytes content;
    struct texture_options options;
    /* If not NULL, an image that the confined importer cannot read is no failure, but a warning here and a
     * NULL texture. Its formats have many variants, and one of those should not cost a whole model. */
    struct warnings *warnings;
    struct texture *texture; /* the result, for the caller to destroy */
    int width, height;       /* and its size in the file */
};

/* Decodes in parallel, within the limits, and no finer than max_side needs where the codec allows. On
 * failure no texture is left. */
bool image_decode_textures(struct load *load, struct image_order *orders, size_t count);

/* A file's texture, through the cache; valid until the load ends. */
const struct texture *image_load_texture(struct load *load, const struct file *file,
                                         struct texture_options options);

enum compression { COMPRESSION_FAST, COMPRESSION_SMALL };

struct png_order {
    /* Written as 8-bit RGB if it is opaque, else RGBA. An animation's frames stand one above the other. */
    const struct picture *picture;
    enum compression compression;
    double depth_step; /* if not 0, the picture is BUFFER_DEPTH: 16-bit grey, in steps of this many units */
    int frame_count;   /* above 1, an animation that loops */
    double frames_per_second;
};

/* Writes into the workspace's arena; false if it is full or the render was stopped. */
bool png_encode(const struct png_order *order, const struct workspace *work, struct bytes *png);

/* How a depth step is written, in a PNG's text chunk and in a header. */
#define DEPTH_STEP_FORMAT "%.9g"
/* The finest step that holds all of a BUFFER_DEPTH picture in 16 bits. */
double png_depth_step(const struct picture *picture);
