/* Image files to textures, and pictures to image files. */
#pragma once

#include "api/base/load.h"
#include "renderer/render.h"

/* An encoded PNG, JPEG, WebP or Radiance image, known by its content. */
struct image_order {
    const char *name; /* for messages */
    struct bytes content;
    struct texture_options options;
    struct texture *texture; /* the result, for the caller to destroy */
};

/* Decodes in parallel, within the limits, and no finer than max_side needs where the codec allows. On
 * failure no texture is left. */
bool image_decode_textures(struct load *load, struct image_order *orders, size_t count);

/* A file's texture, through the cache; valid until the load ends. */
const struct texture *image_load_texture(struct load *load, const struct file *file,
                                         struct texture_options options);

enum compression { COMPRESSION_FAST, COMPRESSION_SMALL };

/* These write into the workspace's arena; false if it is full or the job was stopped. */

/* 8-bit RGB if the picture is opaque, else RGBA. */
bool png_encode(const struct picture *picture, enum compression compression, const struct workspace *work,
                struct bytes *png);
/* A BUFFER_DEPTH picture as 16-bit grey. A step is *units_per_step, which a text chunk states too. */
bool png_encode_depth(const struct picture *picture, enum compression compression,
                      const struct workspace *work, struct bytes *png, double *units_per_step);
/* Frames of one size, looping. */
bool png_encode_animation(const struct picture *frames, int count, double frames_per_second,
                          enum compression compression, const struct workspace *work, struct bytes *png);
